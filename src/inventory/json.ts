import { finish, messageOf, paced, type Work } from "../base/mod.ts";
import type { Inventory } from "../model/mod.ts";
import { readCycloneDx } from "./cyclonedx.ts";
import { invalid } from "./errors.ts";
import { inventoryOf, type Listing } from "./listing.ts";
import { readRequestBody } from "./request_body.ts";
import { readSpdx } from "./spdx.ts";

/** Well above what one scan takes, since files and repeats are entries too. */
const MAX_UPLOADED_ENTRIES = 100_000;

/** Reads parsed CycloneDX or SPDX JSON without holding up a server. Anything else is a RedoubtError that names the cause. */
export async function readSbom(document: unknown): Promise<Inventory> {
  const reading = readAnySbom(document, MAX_UPLOADED_ENTRIES);
  if (reading) return paced(inventoryOf(await paced(reading)));
  throw invalid('The document is neither CycloneDX (it has no "bomFormat") nor SPDX 2 (it has no "spdxVersion").');
}

/** Reads JSON text that is an SBOM, a `POST /scan` body, or just that body's array. */
export function readJson(text: string): Listing {
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch (error) {
    throw invalid(`It is not valid JSON (${messageOf(error)}). Check that the file is whole.`);
  }
  const sbom = readAnySbom(document, Infinity);
  if (sbom) return finish(sbom);
  const components = Array.isArray(document) ? document : member(document, "components");
  if (components) return readRequestBody(components);
  throw invalid(
    'It is JSON, but has no "bomFormat" (CycloneDX), "spdxVersion" (SPDX 2) or "components" (a scan request).',
  );
}

function readAnySbom(outer: unknown, maxEntries: number): Work<Listing> | undefined {
  // GitHub's export and in-toto attestations wrap the document.
  const document = member(outer, "sbom") ?? member(outer, "predicate") ?? outer;
  if (/^cyclonedx$/i.test(textOf(member(document, "bomFormat")))) return readCycloneDx(document, maxEntries);
  if (member(document, "@graph") || /^SPDX-[3-9]/.test(textOf(member(document, "spdxVersion")))) {
    throw invalid("SPDX 3 is not supported. Export the SBOM as SPDX 2 or CycloneDX JSON.");
  }
  return member(document, "spdxVersion") ? readSpdx(document, maxEntries) : undefined;
}

function member(value: unknown, name: string): unknown {
  return (value as Record<string, unknown> | null | undefined)?.[name];
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
