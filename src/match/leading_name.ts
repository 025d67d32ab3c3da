/** A name such as `Chrome Enterprise Bundle` may be the product that it starts with, or a sibling of it. */
import type { ProductIndex } from "../dataset/mod.ts";
import type { Package } from "../model/mod.ts";
import { isMicrosofts } from "../naming/mod.ts";
import { isVendorScheme } from "../versions/mod.ts";
import type { Candidate } from "./candidate.ts";
import { plainWords } from "./display_name.ts";
import { sharedParts } from "./installed.ts";
import { rulesOfProduct } from "./rules.ts";
import { endOf } from "./spans.ts";
import { vendorNames } from "./vendor_products.ts";

const MAX_WORDS = 5;
const LEAST_FLAWS = 20;
/** So many flaws that end on a branch show that the product has it. */
const LEAST_ON_BRANCH = 3;

/** The large product that the name starts with, if it has the version's first `parts` numbers. */
export function leadingProduct(
  index: ProductIndex,
  pkg: Package,
  { named, parts }: { named(name: string): Candidate[]; parts: number },
): Candidate[] {
  // Microsoft names hundreds of tools and parts after its products, and numbers them alike.
  if (isMicrosofts(pkg.vendor, pkg.product)) return [];
  if (![...vendorNames(index, pkg.vendor)].some((vendor) => index.largeProducts(vendor).length > 0)) return [];
  const words = plainWords(pkg.product);
  for (let count = Math.min(words.length - 1, MAX_WORDS); count > 0; count--) {
    const found = named(words.slice(0, count).join(" "));
    if (found.some(({ rows }) => rows.length >= LEAST_FLAWS)) return isLargeOnBranch(found, parts) ? found : [];
  }
  return [];
}

/** Whether it is a product that the sources follow, and they name the version's branch. */
export function isLargeOnBranch(candidates: Candidate[], parts = 2): boolean {
  return candidates.some(({ rows }) => rows.length >= LEAST_FLAWS) && candidates.some((each) => hasBranch(each, parts));
}

function hasBranch(candidate: Candidate, parts: number): boolean {
  const { scheme, version } = candidate;
  if (!isVendorScheme(scheme)) return false;
  const own = scheme.parts(version);
  const isOnBranch = (text: string): boolean => sharedParts(own, scheme.parts(text)) >= parts;
  let count = 0;
  for (const rules of rulesOfProduct(candidate).values()) {
    const isNamed = rules.some(({ spans, singles }) =>
      spans.some((span) => isOnBranch(endOf(span))) || singles.some(({ text }) => isOnBranch(text))
    );
    if (isNamed && ++count === LEAST_ON_BRANCH) return true;
  }
  return false;
}
