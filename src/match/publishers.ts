/** Joins what a product's own publisher says with what NVD and the CVE list do. */
import type { Package } from "../model/mod.ts";
import { type Candidate, isUnchecked, type MatchContext } from "./candidate.ts";
import type { Rule } from "./claims.ts";
import { matchCpe } from "./matchers/cpe.ts";
import { matchProduct } from "./matchers/product.ts";
import { type RankedRule, type RulesByFlaw, rulesOfProduct } from "./rules.ts";

/** The products that a package would be if no publisher named it. */
export function candidatesByVendor(pkg: Package, context: MatchContext): Candidate[] {
  const identity = matchCpe(pkg, context) ?? matchProduct(pkg, context);
  return isUnchecked(identity) ? [] : identity.candidates;
}

/** Each product once. */
export function distinct(candidates: Candidate[]): Candidate[] {
  return candidates.filter(({ key }, at) => candidates.findIndex((other) => other.key === key) === at);
}

/** `first`, and `others` for the flaws that those lack. */
export function besides(first: Candidate[], others: Candidate[]): Candidate[] {
  if (first.length === 0) return others;
  const known = first.map(rulesOfProduct);
  const narrow = (rules: Rule[]): Rule[] => known.some((flaws) => flaws.has((rules[0] as RankedRule).id)) ? [] : rules;
  return [...first, ...others.map((other) => ({ ...other, narrow }))];
}

/** The Microsoft update that brings a package to `version`. */
export function updateTo(version: string, flaws: RulesByFlaw): string | undefined {
  for (const rules of version === "" ? [] : flaws.values()) {
    const rule = rules.find(({ claim }) => claim.kb && claim.ranges?.some(({ fixed }) => fixed === version));
    if (rule) return rule.claim.kb;
  }
  return undefined;
}
