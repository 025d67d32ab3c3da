import { invalid } from "../errors.ts";
import { requireFewComponents } from "../limits.ts";
import type { Listing } from "../listing.ts";
import { member } from "../syntax.ts";
import { readSpdx } from "./spdx.ts";

const REFERENCE_TYPES = new Map([
  ["packageUrl", "purl"],
  ["purl", "purl"],
  ["cpe23", "cpe23Type"],
  ["cpe22", "cpe22Type"],
]);
const PURPOSES = new Map([["operatingSystem", "OPERATING-SYSTEM"], ["container", "CONTAINER"], ["file", "FILE"]]);

/** Reads SPDX 3 in JSON-LD, by spelling its packages as SPDX 2 does. */
export function readSpdx3(document: unknown): Listing {
  const graph = member(document, "@graph");
  if (!Array.isArray(graph)) throw invalid('"@graph": expected a list. Correct it, or export the file again.');
  const ofType = (type: RegExp): unknown[] => graph.filter((element) => type.test(typeOf(element)));
  const packages = ofType(/^(?:\w+_)?(?:AI|Dataset)?Package$/);
  requireFewComponents(packages.length);
  const byId = new Map(graph.map((element) => [idOf(element), element]));
  // An element is either written in its place or referred to by its id.
  const linked = (element: unknown, name: string): unknown[] =>
    [member(element, name) ?? []].flat().map((each) => typeof each === "string" ? byId.get(each) : each);

  const sboms = ofType(/^(?:SpdxDocument|software_Sbom)$/);
  const isPackage = new Set(packages);
  const describing = ofType(/^Relationship$/).filter((each) => /^describes$/i.test(textOf(each, "relationshipType")));
  const described = [
    ...sboms.flatMap((each) => linked(each, "rootElement")),
    ...describing.flatMap((each) => linked(each, "to")),
  ];
  return readSpdx({
    name: sboms.map((each) => textOf(each, "name")).find(Boolean),
    documentDescribes: described.filter((each) => isPackage.has(each)).map(idOf),
    packages: packages.map((element) => ({
      SPDXID: idOf(element),
      name: member(element, "name"),
      versionInfo: member(element, "software_packageVersion"),
      supplier: actorOf(linked(element, "suppliedBy")[0]),
      originator: actorOf(linked(element, "originatedBy")[0]),
      sourceInfo: member(element, "software_sourceInfo"),
      primaryPackagePurpose: PURPOSES.get(textOf(element, "software_primaryPurpose")),
      externalRefs: [
        { referenceType: "purl", referenceLocator: member(element, "software_packageUrl") },
        ...linked(element, "externalIdentifier").map((each) => ({
          referenceType: REFERENCE_TYPES.get(textOf(each, "externalIdentifierType")),
          referenceLocator: member(each, "identifier"),
        })),
      ].filter(({ referenceLocator }) => referenceLocator),
    })),
  });
}

function textOf(element: unknown, name: string): string {
  const value = member(element, name);
  return typeof value === "string" ? value : "";
}

function typeOf(element: unknown): string {
  return textOf(element, "type") || textOf(element, "@type");
}

function idOf(element: unknown): string {
  return textOf(element, "spdxId") || textOf(element, "@id");
}

/** Some tools keep SPDX 2's prefix in the name. */
function actorOf(agent: unknown): string {
  const name = textOf(agent, "name").replace(/^Organization: |^NOASSERTION$/, "");
  return typeOf(agent) === "Organization" ? `Organization: ${name}` : "";
}
