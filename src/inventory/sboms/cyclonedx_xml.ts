import { requireFewComponents } from "../limits.ts";
import type { Listing } from "../listing.ts";
import { elementsAt, parseXml, textAt, type XmlElement } from "../xml.ts";
import { readCycloneDx } from "./cyclonedx.ts";

const FIELDS = ["group", "name", "version", "purl", "cpe", "publisher"];
const ORGANISATIONS = ["manufacturer", "supplier"];
/** Hashes, licences and the dependency graph are most of a document. */
const NEEDED = new Set([
  ...FIELDS,
  ...ORGANISATIONS,
  ..."metadata components component properties property evidence occurrences occurrence location".split(" "),
]);

/** Reads CycloneDX XML of any version, by spelling it as JSON does. */
export function readCycloneDxXml(bytes: Uint8Array): Listing {
  let count = 0;
  const keeps = (name: string): boolean => {
    if (name === "component") requireFewComponents(++count);
    return NEEDED.has(name);
  };
  const bom = parseXml(bytes, "bom", { keeps });
  const [metadata] = elementsAt(bom, "metadata");
  return readCycloneDx({
    serialNumber: bom.attributes.serialNumber,
    metadata: { component: elementsAt(metadata, "component").map(componentOf)[0], properties: propertiesOf(metadata) },
    components: elementsAt(bom, "components/component").map(componentOf),
  });
}

function componentOf(element: XmlElement): Record<string, unknown> {
  const occurrences = elementsAt(element, "evidence/occurrences/occurrence");
  return {
    "bom-ref": element.attributes["bom-ref"],
    type: element.attributes.type,
    ...Object.fromEntries(FIELDS.map((name) => [name, textAt(element, name)])),
    ...Object.fromEntries(ORGANISATIONS.map((name) => [name, { name: textAt(element, `${name}/name`) }])),
    properties: propertiesOf(element),
    evidence: { occurrences: occurrences.map((each) => ({ location: textAt(each, "location") })) },
    components: elementsAt(element, "components/component").map(componentOf),
  };
}

function propertiesOf(element: XmlElement | undefined): { name?: string; value: string }[] {
  return elementsAt(element, "properties/property").map(({ attributes, text }) => ({
    name: attributes.name,
    value: text.trim(),
  }));
}
