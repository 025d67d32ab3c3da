import type { Work } from "../../base/mod.ts";
import { elementsAt, textAt, type XmlElement, XmlReader } from "../../inventory/mod.ts";
import { invalidVex } from "./statement.ts";

const PIECE_LENGTH = 1 << 16;
/** Most of an SBOM, and nothing that a statement needs. */
const SKIPPED = new Set(["hashes", "licenses", "dependencies", "properties", "externalReferences", "evidence"]);

/** The members that VEX uses, as JSON spells them. */
export function* cycloneDxFromXml(text: string): Work<object> {
  const reader = new XmlReader({ keeps: (name) => !SKIPPED.has(name) });
  for (let at = 0; at < text.length; at += PIECE_LENGTH) yield reader.write(text.slice(at, at + PIECE_LENGTH));
  const bom = reader.end();
  if (bom.name !== "bom") throw invalidVex("It is XML, but not CycloneDX. Check that it is the right file.");
  return {
    serialNumber: bom.attributes.serialNumber,
    metadata: {
      timestamp: textAt(bom, "metadata/timestamp"),
      supplier: { name: textAt(bom, "metadata/supplier/name") },
      component: elementsAt(bom, "metadata/component").map(componentOf)[0],
    },
    components: elementsAt(bom, "components/component").map(componentOf),
    vulnerabilities: elementsAt(bom, "vulnerabilities/vulnerability").map(vulnerabilityOf),
  };
}

function membersOf(element: XmlElement, names: string): Record<string, string | undefined> {
  return Object.fromEntries(names.split(" ").map((name) => [name, textAt(element, name) || undefined]));
}

function componentOf(element: XmlElement): object {
  return {
    ...element.attributes,
    ...membersOf(element, "group name version purl cpe"),
    supplier: { name: textAt(element, "supplier/name") },
    components: elementsAt(element, "components/component").map(componentOf),
  };
}

function vulnerabilityOf(element: XmlElement): object {
  return {
    "bom-ref": element.attributes["bom-ref"],
    id: textAt(element, "id"),
    references: elementsAt(element, "references/reference").map((each) => membersOf(each, "id")),
    analysis: elementsAt(element, "analysis")
      .map((each) => membersOf(each, "state justification detail firstIssued lastUpdated"))[0],
    affects: elementsAt(element, "affects/target").map((target) => ({
      ref: textAt(target, "ref"),
      versions: elementsAt(target, "versions/version").map((each) => membersOf(each, "version range status")),
    })),
  };
}
