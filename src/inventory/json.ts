import { invalid } from "./errors.ts";
import { requireAtMost } from "./limits.ts";
import type { Listing } from "./listing.ts";
import { readJsonList } from "./listings/mod.ts";
import { readRequestBody } from "./request_body.ts";
import { readSboms } from "./sboms/mod.ts";
import { linesOf, member, parseJsonFile } from "./syntax.ts";

const MAX_DOCUMENTS = 1000;

/** Reads an SBOM, attestations, a package manager's list, or a `POST /scan` body. Undefined for any other JSON. */
export function readJson(text: string): Listing | undefined {
  // In JSON lines, a line that is a whole object is followed by the start of the next.
  if (/^\s*\{/.test(text) && /\}[ \t\r]*\n\s*\{/.test(text)) return readJsonLines(text);
  const document = parseJsonFile(text);
  const components = Array.isArray(document) ? document : member(document, "components");
  return readSboms([document]) ?? readJsonList(document) ?? (components ? readRequestBody(components) : undefined);
}

function readJsonLines(text: string): Listing {
  function* documents(): Generator<unknown> {
    let count = 0;
    for (const line of linesOf(text)) {
      requireAtMost(++count, MAX_DOCUMENTS, "JSON documents");
      yield parseJsonFile(line.text);
    }
  }
  const listing = readSboms(documents());
  if (!listing) throw invalid("It holds several JSON documents, and none is an SBOM. Check the command that made it.");
  return listing;
}
