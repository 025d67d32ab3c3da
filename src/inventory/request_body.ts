import { z } from "zod";
import { compact, type Listing } from "./listing.ts";
import { itemsOf } from "./syntax.ts";

const text = z.string().nullish().transform((value) => value ?? "");

const texts = z.array(z.string()).nullish().transform((value) => value ?? []);

const listedSchema = z.object({
  vendor: text,
  product: text,
  version: z.string("Expected text in quotes, because as a number 1.10 would be 1.1").nullish()
    .transform((value) => value ?? ""),
  slug: text,
  distro: text,
  purl: text,
  cpe: text,
  source: text,
  source_version: text,
  module: text,
  purls: texts,
  cpes: texts,
  bom_refs: texts,
  locations: texts,
  hosts: texts,
}).refine((listed) => listed.product || listed.purl || listed.cpe, 'Expected a "product", a "purl" or a "cpe"');

/** Reads the `components` of a `POST /scan` body. Those that have a name are left as the API would get them. */
export function readRequestBody(components: unknown): Listing {
  return { components: Array.from(itemsOf({ components }, "components", listedSchema), compact), isRequest: true };
}
