/** An inventory as CycloneDX 1.6 JSON. Scanning the document gives the findings that scanning the inventory does. */
import type { Inventory, InventorySubject, ListedComponent, Package } from "../model/mod.ts";
import { isDistroPurl, parsePurl } from "../naming/mod.ts";
import { VERSION } from "../platform/mod.ts";
import { propertiesOf, unreadProperties } from "./cyclonedx_properties.ts";

const SUBJECT_TYPES = new Set(
  "application framework library container platform operating-system device device-driver firmware file data".split(
    " ",
  ),
);

/** With no `time`, one inventory always gives the same document. */
export function cycloneDxOf(inventory: Inventory, time?: Date): object {
  const { packages, owned = [], os, subject, unread } = inventory;
  const refs = new References();
  const described = subject && subjectOf(subject, refs);
  const isSystem = ({ listed }: Package): boolean => listed.product === os?.name && listed.version === os.version;
  const components: object[] = [...packages, ...owned].map((pkg) =>
    componentOf(
      pkg.listed,
      isSystem(pkg) ? "operating-system" : pkg.namedBy === "purl" ? "library" : "application",
      refs,
    )
  );
  // A reader scans the system itself, unless it is a distribution whose packages are listed.
  if (os && !packages.some(isSystem) && packages.some(isDistroPackage)) {
    components.unshift({
      "bom-ref": refs.claim("os"),
      type: "operating-system",
      ...os,
      version: os.version || undefined,
    });
  }
  return {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    serialNumber: subject?.serial && `urn:uuid:${subject.serial}`,
    version: 1,
    metadata: {
      timestamp: time?.toISOString(),
      tools: { components: [{ type: "application", name: "redoubt", version: VERSION }] },
      component: described,
      properties: unlessEmpty(unreadProperties(unread)),
    },
    components,
  };
}

function subjectOf({ type, name, version, purl, bomRef }: InventorySubject, refs: References): object {
  return {
    "bom-ref": refs.claim(bomRef ?? "subject"),
    type: SUBJECT_TYPES.has(type) ? type : "application",
    name,
    version,
    purl,
  };
}

function componentOf(listed: ListedComponent, type: string, refs: References): object {
  const { vendor, product, version, purl, cpe, locations = [], bom_refs: given = [] } = listed;
  const parsed = parsePurl(purl ?? "");
  const isMaven = parsed?.type === "maven" && product === `${parsed.namespace}:${parsed.name}`;
  const ref = refs.claim(given[0] || purl || [product, version].filter(Boolean).join("@"));
  const isWholeRef = given.length === 0 || (given.length === 1 && given[0] === ref);
  return {
    "bom-ref": ref,
    type,
    // A purl's type is no supplier.
    supplier: vendor && vendor !== parsed?.type ? { name: vendor } : undefined,
    group: isMaven ? parsed.namespace : undefined,
    name: isMaven ? parsed.name : product,
    version: version || undefined,
    purl,
    cpe,
    properties: unlessEmpty(propertiesOf({ ...listed, bom_refs: isWholeRef ? [] : given })),
    evidence: locations.length > 0 ? { occurrences: locations.map((location) => ({ location })) } : undefined,
  };
}

function isDistroPackage({ listed }: Package): boolean {
  const purl = parsePurl(listed.purl ?? "");
  return purl !== undefined && isDistroPurl(purl);
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** No two parts of a document may have one `bom-ref`. */
class References {
  readonly #uses = new Map<string, number>();

  claim(wanted: string): string {
    const count = (this.#uses.get(wanted) ?? 0) + 1;
    this.#uses.set(wanted, count);
    return count === 1 && wanted ? wanted : this.claim(`${wanted} (${count})`);
  }
}
