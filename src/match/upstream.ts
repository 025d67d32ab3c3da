/** The vendor's product that a distribution's package holds. */
import type { ProductIndex, ProductRows } from "../dataset/mod.ts";
import { type Claim, type Package, WORDPRESS } from "../model/mod.ts";
import { squash } from "../naming/mod.ts";
import type { Candidate } from "./candidate.ts";
import { flawsIn } from "./rows.ts";
import { productsOfOwner } from "./vendor_products.ts";
import { candidatesOf } from "./vendor_version.ts";

/** What a distribution adds to a name: `python3`, `postgresql-16`, `py3-django`. */
const SERIES = /-?\d+(?:\.\d+)?$/;
/** What vendors add to the names of their own packages. */
const EDITION = /(?:-(?:ce|ee|oss|org|stable|enterprise|server))+$/;
const PRODUCTS = new Map([
  ["chromium", "chrome"],
  ["google-chrome", "chrome"],
  ["microsoft-edge", "edge chromium"],
  ["kernel-lt", "linux kernel"],
  ["kernel-ml", "linux kernel"],
]);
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
  return candidatesOf(index, sharing, { ...pkg, product: name, version: codeVersion(version) });
}

/** For a package that no advisory names: the product of its name, by whoever owns that name. */
export function productsOfName(index: ProductIndex, pkg: Package, { anySeries = false } = {}): Candidate[] {
  const stem = (pkg.source || pkg.product).toLowerCase().replace(EDITION, "");
  const product = PRODUCTS.get(stem) ?? (anySeries ? stem.replace(SERIES, "") : stem);
  return productsOfOwner(index, { ...pkg, product, version: codeVersion(pkg.version) });
}

/** Without the package's epoch and revision. Alpine writes OpenSSH's `9.7p1` as `9.7_p1`. */
export function codeVersion(version: string): string {
  return version.replace(/^\d+:|-[^-]*$/g, "").replace(/\+(?!really).*/, "").replace(/_(?=p\d)/, "");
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
