/** The vendor's product that a distribution's package holds. */
import type { ProductIndex, ProductRows } from "../dataset/mod.ts";
import { type Claim, type Package, WORDPRESS } from "../model/mod.ts";
import { squash } from "../naming/mod.ts";
import type { Candidate } from "./candidate.ts";
import { flawsIn } from "./rows.ts";
import { candidatesOf } from "./vendor_version.ts";

/** What a distribution adds to a name: `python3`, `postgresql-16`, `py3-django`. */
const SERIES = /-?\d+(?:\.\d+)?$/;
const LANGUAGE = /^(?:py3?|python3?|perl|ruby)-/;

/** The products that have the source package's name and one of its CVEs, at the version of the code in the package. */
export function upstreamProducts(
  index: ProductIndex,
  { name, version, rows }: { name: string; version: string; rows: ProductRows },
  pkg: Package,
): Candidate[] {
  const flaws = flawsIn(rows);
  const names = new Set([name, name.replace(SERIES, ""), name.replace(LANGUAGE, "")].map(squash));
  const keys = new Set([...names].flatMap((each) => index.named(each)).map(({ key }) => key));
  const sharing = [...keys].filter((key) =>
    !key.startsWith(WORDPRESS) && index.rows(key)?.some(([id]) => flaws.has(id))
  );
  // Alpine writes OpenSSH's `9.7p1` as `9.7_p1`.
  const own = version.replace(/^\d+:|-[^-]*$/g, "").replace(/_(?=p\d)/, "");
  return candidatesOf(index, sharing, { ...pkg, product: name, version: own });
}

/** Without the claims that would accuse every version, or that need another platform. */
export function onlyBounded(candidate: Candidate): Candidate {
  const isBounded = ({ ranges = [], by_default, platforms }: Claim): boolean =>
    !by_default && ranges.every(({ fixed, through }) => fixed ?? through) && (platforms?.some(isLinux) ?? true);
  return {
    ...candidate,
    narrow: (rules, flaw) => (candidate.narrow?.(rules, flaw) ?? rules).filter(({ claim }) => isBounded(claim)),
  };
}

function isLinux(platform: string): boolean {
  return /linux|unix/i.test(platform);
}
