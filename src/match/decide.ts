/** Which source has the last word on one flaw. */
import { type Hit, isUnbounded, judgeClaim, type Rule } from "./claims.ts";
import { disputes } from "./disputes.ts";
import type { Installed } from "./installed.ts";
import type { RankedRule } from "./rules.ts";

/** The version to judge, as the rule's product counts them. */
export type VersionOf = (rule: RankedRule) => Installed;

export type Decision = "clear" | "undecided" | { rule: RankedRule; hit: Hit };

/**
 * The highest source that can tell decides, "not affected" included. Within one source, any claim can convict. A CVE
 * record's "every version" yields to a bound that another part of the record gives.
 */
export function decide(rules: RankedRule[], versionOf: VersionOf): Decision {
  const decision = decideByRank(rules, versionOf);
  if (rules.length === 1 || typeof decision === "string") return decision;
  const { rule, hit } = decision;
  if (!rule.isRecord || !hit.range || !isUnbounded(hit.range)) return decision;
  const bounded = rules.filter((other) => other !== rule && isBounded(other) && other.claim.source !== "kev");
  const other = decideByRank(bounded, versionOf);
  return other === "undecided" ? decision : other;
}

function decideByRank(rules: RankedRule[], versionOf: VersionOf): Decision {
  for (let index = 0; index < rules.length;) {
    let best: Decision = "clear";
    const first = index;
    const { rank, claim, isRecord, isBroader } = rules[index]!;
    const isCopy = isRecord || claim.source === "osv" || claim.source === "csaf";
    for (; rules[index]?.rank === rank; index++) {
      const rule = rules[index]!;
      const hit = judgeClaim(rule, versionOf(rule));
      if (hit === "clear") continue;
      if (hit === "undecided") best = best === "clear" ? hit : best;
      else if (typeof best === "string" || doubt(rule, hit) < doubt(best.rule, best.hit)) best = { rule, hit };
    }
    // A claim from a newer builder might outrank any source but the site's own overlay.
    if (best === "clear" && claim.source !== "site" && !rules.every(isUnderstood)) return "undecided";
    for (let lower = index; best === "clear" && isCopy && lower < rules.length; lower++) {
      const rule = rules[lower]!;
      if (rule.isBroader && !isBroader) break;
      if (disputes(rule, versionOf(rule), () => rules.slice(first, index))) return "undecided";
    }
    if (best !== "undecided") return best;
  }
  return "undecided";
}

function isUnderstood(rule: Rule): boolean {
  return rule.isUnderstood;
}

function isBounded({ spans, except, claim }: Rule): boolean {
  return claim.by_default ? except.some(({ low }) => low) : spans.some(({ high }) => high);
}

/** Of several claims that convict, the one shown is that which assumes least, and names a fix. */
function doubt({ claim }: Rule, { range, assumption }: Hit): number {
  const assumptions = [assumption, claim.platforms, claim.edition, range && isUnbounded(range)].filter(Boolean).length;
  return 2 * assumptions + (range?.fixed ? 0 : 1);
}
