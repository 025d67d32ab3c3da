import { z } from "zod";
import type { Work } from "../../base/mod.ts";
import { check } from "../../inventory/mod.ts";
import { VEX_STATUSES } from "../../model/mod.ts";
import {
  list,
  type Product,
  sentences,
  type Statement,
  type Subject,
  subjectCounter,
  text,
  timeOf,
  type VexDocument,
} from "./statement.ts";
import { detailsIn, scopeIn } from "./urns.ts";

/** Before version 0.2, a flaw or a product was only its name. */
function orText<T>(member: string, schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => typeof value === "string" ? { [member]: value } : value, schema);
}

const named = z.object({ "@id": text, identifiers: z.object({ purl: text, cpe23: text, cpe22: text }).nullish() });
const subcomponents = list(orText("@id", named));
const header = z.object({ author: text, timestamp: text });
/** Canonical puts the header under `metadata`. */
const documentSchema = header.extend({ metadata: header.nullish(), statements: list(z.unknown()) });

const statementSchema = z.object({
  "@id": text,
  vulnerability: orText("name", z.object({ "@id": text, name: text, aliases: list(text) })),
  products: list(orText("@id", named.extend({ subcomponents }))),
  subcomponents,
  status: z.enum(VEX_STATUSES),
  justification: text,
  impact_statement: text,
  action_statement: text,
  status_notes: text,
  timestamp: text,
  last_updated: text,
});

export function* readOpenVex(json: unknown): Work<VexDocument> {
  const document = check(documentSchema, json, "");
  const count = subjectCounter();
  const statements: Statement[] = [];
  for (const [index, value] of document.statements.entries()) {
    const stated = check(statementSchema, value, `statements[${index}]`);
    const { vulnerability, status } = stated;
    if (stated.products.length === 0) count(1);
    statements.push({
      ids: [vulnerability.name || vulnerability["@id"], ...vulnerability.aliases],
      status,
      justification: stated.justification,
      reason: sentences(stated.impact_statement, stated.action_statement, stated.status_notes),
      time: timeOf(stated.last_updated, stated.timestamp, document.timestamp, document.metadata?.timestamp),
      details: detailsIn(stated["@id"], status),
      subjects: stated.products.flatMap((each): Subject[] => {
        count(each.subcomponents.length + stated.subcomponents.length);
        const [product, inside] = [productOf(each), [...each.subcomponents, ...stated.subcomponents]];
        if (inside.length === 0) return [{ product, scope: scopeIn(each["@id"]) }];
        return inside.map((part) => ({ product, component: productOf(part), scope: scopeIn(part["@id"]) }));
      }),
    });
    yield;
  }
  return { format: "openvex", author: document.author || document.metadata?.author, statements };
}

function productOf({ "@id": id, identifiers }: z.infer<typeof named>): Product {
  const [isPurl, isCpe] = [id.startsWith("pkg:"), id.startsWith("cpe:")];
  return {
    purl: isPurl ? id : identifiers?.purl,
    cpe: isCpe ? id : identifiers?.cpe23 || identifiers?.cpe22,
    name: isPurl || isCpe ? undefined : id,
  };
}
