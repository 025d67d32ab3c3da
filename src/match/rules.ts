/** The claims about a package's products, parsed once and grouped by flaw. */
import type { ProductRows } from "../dataset/mod.ts";
import { rankOfSource } from "../model/mod.ts";
import type { Scheme } from "../versions/mod.ts";
import type { Candidate } from "./candidate.ts";
import { compileClaim, type Rule } from "./claims.ts";

/** A rule, with its place in the order of precedence and the product key and id of the row that it came from. */
export interface RankedRule extends Rule {
  rank: number;
  product: string;
  id: string;
}

/** Rules by the id of the CVE, or of the advisory where there is no CVE, highest source first. */
export type RulesByFlaw = Map<string, RankedRule[]>;

const compiled = new WeakMap<ProductRows, Map<Scheme, RulesByFlaw>>();

/** The last merge, since an inventory often has many versions of one product. It goes when its rows do. */
let merges = new WeakMap<ProductRows, { keys: string; flaws: RulesByFlaw }>();

export function rulesOf(candidates: Candidate[]): RulesByFlaw {
  const [first] = candidates;
  if (!first || candidates.some(({ narrow }) => narrow)) return merge(candidates);
  if (candidates.length === 1) return rulesOfProduct(first);
  const keys = candidates.map(({ key, scheme }) => `${key}\n${scheme.name}`).join("\n");
  if (merges.get(first.rows)?.keys !== keys) merges = new WeakMap([[first.rows, { keys, flaws: merge(candidates) }]]);
  return merges.get(first.rows)!.flaws;
}

/** All of one product's rules, whatever the candidate narrows them to. */
export function rulesOfProduct(candidate: Candidate): RulesByFlaw {
  const { rows, scheme } = candidate;
  const byScheme = compiled.get(rows) ?? new Map<Scheme, RulesByFlaw>();
  let flaws = byScheme.get(scheme);
  if (!flaws) compiled.set(rows, byScheme.set(scheme, flaws = compileRows(candidate)));
  return flaws;
}

function compileRows({ key: product, rows, scheme }: Candidate): RulesByFlaw {
  const parsed = new Map<string, unknown>();
  const parse = (text: string): unknown => parsed.get(text) ?? parsed.set(text, scheme.parse(text)).get(text);
  const flaws: RulesByFlaw = new Map();
  for (const [id, claims] of rows) {
    for (const claim of claims) {
      const { spans, except, unsure, singles, isUnderstood } = compileClaim(claim, scheme, parse);
      const rank = rankOfSource(claim.source);
      const rule = { claim, scheme, spans, except, unsure, singles, isUnderstood, rank, product, id };
      for (const flaw of claim.cves ?? [id]) flaws.get(flaw)?.push(rule) ?? flaws.set(flaw, [rule]);
    }
  }
  for (const rules of flaws.values()) if (rules.length > 1) rules.sort(byRank);
  return flaws;
}

function merge(candidates: Candidate[]): RulesByFlaw {
  const merged: RulesByFlaw = new Map();
  for (const candidate of candidates) {
    for (const [flaw, all] of rulesOfProduct(candidate)) {
      const rules = candidate.narrow?.(all) as RankedRule[] ?? all;
      const earlier = merged.get(flaw);
      if (rules.length > 0) merged.set(flaw, earlier ? earlier.concat(rules).sort(byRank) : rules);
    }
  }
  return merged;
}

function byRank(a: RankedRule, b: RankedRule): number {
  return a.rank - b.rank;
}
