/** The wrappings that an SBOM comes in. Their signatures are not checked. */
import { Buffer } from "node:buffer";
import { decodeText } from "../../io/mod.ts";
import type { InventorySubject } from "../../model/mod.ts";
import { member, parseJsonFile } from "../syntax.ts";

export interface Unwrapped {
  document: unknown;
  /** What an in-toto statement is about, and what it says of that. */
  subject?: InventorySubject;
  predicateType?: string;
}

/** Takes off a Sigstore bundle, a DSSE envelope, an in-toto statement and GitHub's `{"sbom": …}`, where there is one. */
export function unwrap(outer: unknown): Unwrapped {
  const payload = member(member(outer, "dsseEnvelope") ?? outer, "payload");
  const statement = typeof payload === "string" ? parseJsonFile(decodeText(Buffer.from(payload, "base64"))) : outer;
  const predicate = member(statement, "predicate");
  const [name, predicateType] = [
    member(member(member(statement, "subject"), "0"), "name"),
    member(statement, "predicateType"),
  ];
  return {
    // Older versions of cosign put the document one level further down.
    document: member(statement, "sbom") ?? member(predicate, "Data") ?? predicate ?? statement,
    subject: name && typeof name === "string" ? { type: "container", name } : undefined,
    predicateType: typeof predicateType === "string" ? predicateType : undefined,
  };
}
