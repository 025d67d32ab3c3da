/** The version that clears one flaw. */
import { judgeClaim } from "./claims.ts";
import { decide, type Decision, type VersionOf } from "./decide.ts";
import { type Installed, installedVersion } from "./installed.ts";
import type { RankedRule } from "./rules.ts";

/** No real chain of overlapping ranges is longer. */
export const MAX_STEPS = 50;

export type Conviction = Exclude<Decision, string>;

/** Judges every rule at one version. */
export function atVersion(text: string): VersionOf {
  let last: { scheme: RankedRule["scheme"]; installed: Installed } | undefined;
  return ({ scheme }) => {
    if (last?.scheme !== scheme) last = { scheme, installed: installedVersion(text, scheme) };
    return last.installed;
  };
}

/** `""` if there is no fix. Where the deciding source only says how far the flaw goes, a lower one may name it. */
export function fixOf(rules: RankedRule[], conviction: Conviction, versionOf: VersionOf): string {
  if (rules.length === 1) return nextClear(rules, conviction);
  const { rule: { rank }, hit: { range } } = conviction;
  const deciding = rules.filter((rule) => rule.rank === rank);
  if (range && !range.through) return nextClear(deciding, conviction);
  for (const rule of rules) {
    const hit = rule.rank > rank ? judgeClaim(rule, versionOf(rule)) : "clear";
    const fix = typeof hit === "string" ? undefined : hit.range?.fixed;
    if (fix && typeof decide(deciding, atVersion(fix)) === "string") return fix;
  }
  return "";
}

/** A range's fix may itself lie in another range of the same flaw. */
function nextClear(rules: RankedRule[], start: Conviction): string {
  let [decision, fix]: [Decision, string] = [start, ""];
  for (let step = 0; typeof decision !== "string"; step++) {
    fix = decision.hit.range?.fixed ?? "";
    if (fix === "" || step === MAX_STEPS) return "";
    const { spans, claim } = decision.rule;
    if (rules.length === 1 && spans.length === 1 && !claim.versions && !claim.by_default) break;
    decision = decide(rules, atVersion(fix));
  }
  return fix;
}
