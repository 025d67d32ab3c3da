/** Which source has the last word on one flaw. */
import { type Hit, type Installed, isUnbounded, judgeClaim, type Rule } from "./claims.ts";
import type { RankedRule } from "./rules.ts";

/** The version to judge, as the rule's product counts them. */
export type VersionOf = (rule: RankedRule) => Installed;

export type Decision = "clear" | "undecided" | { rule: RankedRule; hit: Hit };

/** The highest source that can tell decides, "not affected" included. Within one source, any claim can convict. */
export function decide(rules: RankedRule[], versionOf: VersionOf): Decision {
  for (let index = 0; index < rules.length;) {
    let best: Decision = "clear";
    const { rank, claim } = rules[index]!;
    for (; rules[index]?.rank === rank; index++) {
      const rule = rules[index]!;
      const hit = judgeClaim(rule, versionOf(rule));
      if (hit === "clear") continue;
      if (hit === "undecided") best = best === "clear" ? hit : best;
      else if (typeof best === "string" || doubt(rule, hit) < doubt(best.rule, best.hit)) best = { rule, hit };
    }
    // A claim from a newer builder might outrank any source but the site's own overlay.
    if (best === "clear" && claim.source !== "site" && !rules.every(isUnderstood)) return "undecided";
    if (best !== "undecided") return best;
  }
  return "undecided";
}

function isUnderstood(rule: Rule): boolean {
  return rule.isUnderstood;
}

/** Of several claims that convict, the one shown is that which assumes least, and names a fix. */
function doubt({ claim }: Rule, { range, assumption }: Hit): number {
  const assumptions = [assumption, claim.platforms, claim.edition, range && isUnbounded(range)].filter(Boolean).length;
  return 2 * assumptions + (range?.fixed ? 0 : 1);
}
