/** A component has a version beside its purl, and one inside it. They mostly agree, in different spellings. */
import type { Package } from "../model/mod.ts";

/** What tools write when they found no version. */
const PLACEHOLDER = /^\s*(?:|unknown|none|noassertion|unspecified|\(devel\))\s*$/i;

/** Where they agree, the purl's spelling is used, with an epoch from either. Where they don't, all are kept. */
export function reconcileVersions(listed = "", inPurls: string[]): Pick<Package, "version" | "otherVersions"> {
  const named = inPurls.filter((version) => !PLACEHOLDER.test(version));
  if (named.length === 0) return { version: listed, otherVersions: [] };
  const own = PLACEHOLDER.test(listed) ? named[0]! : listed;
  const same = named.find((version) => sameVersion(version, own));
  const version = same === undefined || (hasEpoch(own) && !hasEpoch(same)) ? own : same;
  return { version, otherVersions: [...new Set(named.filter((other) => !sameVersion(other, own)))] };
}

/** Whether two texts are spellings of one version. */
export function sameVersion(a: string, b: string): boolean {
  return a === b || (essence(a) === essence(b) && (!hasEpoch(a) || !hasEpoch(b) || parseInt(a) === parseInt(b)));
}

function hasEpoch(version: string): boolean {
  return /^\s*\d+:/.test(version);
}

/** A version without its epoch, its prefix, Go's mark and final zeros. */
function essence(version: string): string {
  return version.trim().toLowerCase().replace(/^\d+:|\+incompatible$/g, "").replace(/^(?:v|go|==?)(?=\d)/, "")
    .replace(/(?<=^[\d.]{1,100}?)(?:\.0){1,3}$/, "");
}
