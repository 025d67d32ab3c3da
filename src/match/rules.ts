/** The claims about a package's products, parsed once and grouped by flaw. */
import type { ProductRows } from "../dataset/mod.ts";
import { type Claim, rankOfSource } from "../model/mod.ts";
import { isVendorScheme, type Scheme, SCHEMES } from "../versions/mod.ts";
import type { Candidate } from "./candidate.ts";
import { compileClaim, type Rule } from "./claims.ts";
import { joinedClaims } from "./record_reading.ts";

/** A rule, with its place in the order of precedence and the product key of the row that it came from. */
export interface RankedRule extends Rule {
  rank: number;
  product: string;
  /** It is about a broader product than the package's own. */
  isBroader?: boolean;
}

/** Rules by the id of the CVE, or of the advisory where there is no CVE, highest source first. */
export type RulesByFlaw = Map<string, RankedRule[]>;

const compiled = new WeakMap<ProductRows, Map<Scheme, RulesByFlaw>>();

/** The last merge that began with these rows. A product's names are read together, and so leave the cache together. */
const merges = new WeakMap<ProductRows, { keys: string; flaws: RulesByFlaw }>();

export function rulesOf(candidates: Candidate[]): RulesByFlaw {
  const [first] = candidates;
  if (!first || candidates.some(({ narrow }) => narrow)) return merge(candidates);
  if (candidates.length === 1) return rulesOfProduct(first);
  const keys = candidates.map(({ key, scheme, isBroader }) => `${key}\n${scheme.name}${isBroader ? "+" : ""}`).join(
    "\n",
  );
  if (merges.get(first.rows)?.keys !== keys) merges.set(first.rows, { keys, flaws: merge(candidates) });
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
    for (const claim of isVendorScheme(scheme) ? joinedClaims(claims) : claims) {
      const own = isVendorScheme(scheme) ? ownScheme(claim) : undefined;
      const parsedClaim = compileClaim(claim, { id, scheme: own ?? scheme, parse: own?.parse ?? parse });
      const rule = Object.assign(parsedClaim, { rank: rankOfSource(claim.source), product });
      for (const flaw of claim.cves ?? [id]) flaws.get(flaw)?.push(rule) ?? flaws.set(flaw, [rule]);
    }
  }
  for (const rules of flaws.values()) if (rules.length > 1) rules.sort(byRank);
  return flaws;
}

/** The order that a CNA names. Plain numbers are alike in all orders, and the vendors' own knows more of branches. */
function ownScheme({ scheme, ranges = [], except = [], versions = [] }: Claim): Scheme | undefined {
  if (!scheme) return undefined;
  const texts = [...versions, ...[...ranges, ...except].flatMap((range) => Object.values(range) as string[])];
  const special = texts.filter((text) => /[^\d.*]/.test(text));
  const own = SCHEMES[scheme];
  return special.length > 0 && special.every((text) => own?.parse(text) !== undefined) ? own : undefined;
}

function merge(candidates: Candidate[]): RulesByFlaw {
  const merged: RulesByFlaw = new Map();
  for (const candidate of candidates) {
    for (const [flaw, all] of rulesOfProduct(candidate)) {
      const own = candidate.narrow?.(all, flaw) as RankedRule[] ?? all;
      const rules = candidate.isBroader ? own.map(asBroader) : own;
      const earlier = merged.get(flaw);
      if (rules.length > 0) merged.set(flaw, earlier ? earlier.concat(rules).sort(byRank) : rules);
    }
  }
  return merged;
}

/** It comes after all that is said under the package's own name, but for KEV's word, which gives no versions. */
function asBroader(rule: RankedRule): RankedRule {
  const last = rankOfSource("kev");
  if (rule.claim.source === "site") return rule;
  return { ...rule, isBroader: true, rank: rule.rank < last ? last - 1 + rule.rank / last : rule.rank + 0.5 };
}

function byRank(a: RankedRule, b: RankedRule): number {
  return a.rank - b.rank;
}
