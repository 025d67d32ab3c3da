/** Software bills of materials. */
import { quote } from "../../base/mod.ts";
import { invalid } from "../errors.ts";
import { requireFewComponents } from "../limits.ts";
import type { Listing } from "../listing.ts";
import { member, parseYaml } from "../syntax.ts";
import { unwrap } from "./attestation.ts";
import { readCycloneDx } from "./cyclonedx.ts";
import { readSpdx } from "./spdx.ts";
import { readSpdx3 } from "./spdx3.ts";
import { isSpdxTagValue, readSpdxTagValue } from "./spdx_tag_value.ts";
import { readSyft } from "./syft.ts";

export { readCycloneDxXml } from "./cyclonedx_xml.ts";

/** Reads an SBOM that is neither JSON nor XML. Undefined if the text is none. */
export function readSbomText(text: string, start: string): Listing | undefined {
  if (isSpdxTagValue(start)) return readSpdxTagValue(text);
  // With its keys in order, a document has its version last.
  return /^["']?spdxVersion["']?:/m.test(text) ? readSboms(parseYaml(text)) : undefined;
}

/** Reads the SBOMs among a file's parsed documents as one. Undefined if it has neither SBOMs nor attestations. */
export function readSboms(documents: Iterable<unknown>): Listing | undefined {
  const listings: Listing[] = [];
  let otherPredicate: string | undefined;
  let [count, hasOthers] = [0, false];
  for (const outer of documents) {
    const { document, subject, predicateType } = unwrap(outer);
    const listing = readerOf(document)?.(document);
    if (listing) {
      listings.push({ ...listing, subject: listing.subject ?? subject });
      requireFewComponents(count += listing.components.length);
    } else if (predicateType) otherPredicate = predicateType;
    else hasOthers = true;
  }
  if (listings.length === 0 && otherPredicate) {
    throw invalid(`It is an attestation of ${quote(otherPredicate)}, and holds no SBOM. Give the SBOM's attestation.`);
  }
  if (listings.length > 0 && hasOthers) throw invalid("Only some of its documents are SBOMs. Scan each by itself.");
  return listings.length > 1 ? joined(listings) : listings[0];
}

function readerOf(document: unknown): ((document: unknown) => Listing) | undefined {
  const format = member(document, "bomFormat");
  if (typeof format === "string" && format.toLowerCase() === "cyclonedx") return readCycloneDx;
  if (member(document, "@graph")) return readSpdx3;
  if (member(document, "spdxVersion")) return readSpdx;
  return member(document, "artifacts") && member(document, "descriptor") ? readSyft : undefined;
}

/** Each may be of another system, so their packages take their releases with them. */
function joined(listings: Listing[]): Listing {
  const isDistros = (purl = ""): boolean => /^pkg:(?:deb|rpm|apk|alpine)\//.test(purl) && !/[?&]distro=/.test(purl);
  return {
    components: listings.flatMap(({ components, os }) =>
      components.map((each) =>
        os && isDistros(each.purl) ? { ...each, distro: each.distro || `${os.name}-${os.version}` } : each
      )
    ),
    subject: listings[0]!.subject,
    unread: listings.flatMap(({ unread = [] }) => unread),
    warnings: listings.flatMap(({ warnings = [] }) => warnings),
  };
}
