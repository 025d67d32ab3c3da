import type { Component, InventorySubject, Warning } from "../model/mod.ts";
import { isDistroPurl, parsePurl } from "../naming/mod.ts";
import { invalid } from "./errors.ts";
import type { Listing } from "./listing.ts";

/** One entry of an SBOM of any format, as the document words it. */
export interface Entry {
  kind: "package" | "operating-system" | "file";
  component: Component;
}

export function requireFewEntries(count: number, limit: number): void {
  if (count <= limit) return;
  throw invalid(`The SBOM has more than ${limit} entries. Split it, or use "redoubt scan", which sends batches.`);
}

/** Turns an SBOM's entries into components. Its operating system becomes the release of its distribution's packages. */
export function listingOf(entries: Entry[], subject?: InventorySubject): Listing {
  const names = entries.filter(isBareFile).map(({ component }) => component.product);
  const warnings: Warning[] = names.length > 0 ? [{ code: "bare_files", names }] : [];
  const listed = entries.filter((entry) => !isBareFile(entry));
  const systems = new Set(listed.filter((entry) => entry.kind === "operating-system" && !isDistroPackage(entry)));
  const releases = new Map([...systems].map(({ component: { product: name, version = "" } }) => [
    `${name}-${version}`,
    { name, version },
  ]));
  const os = releases.size === 1 ? [...releases.values()][0] : undefined;
  // The packages stand for the system. Its own CPE would match every flaw that any of them ever had.
  const scanned = os && listed.some(isDistroPackage) ? listed.filter((entry) => !systems.has(entry)) : listed;
  return { components: scanned.map(({ component }) => named(component)), os, subject, warnings };
}

function isDistroPackage({ component }: Entry): boolean {
  const purl = parsePurl(component.purl ?? "");
  return purl !== undefined && isDistroPurl(purl);
}

function isBareFile({ kind, component }: Entry): boolean {
  return kind === "file" && !component.version && !component.purl && !component.cpe;
}

/** An entry with no name still counts, and comes back as unchecked. */
function named(component: Component): Component {
  return component.product || component.purl || component.cpe ? component : { ...component, product: "(no name)" };
}
