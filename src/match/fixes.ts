/** The version that clears one flaw, and the one that clears them all. */
import type { Scheme } from "../versions/mod.ts";
import type { Installed } from "./claims.ts";
import { decide, type Decision, type VersionOf } from "./decide.ts";
import type { RankedRule } from "./rules.ts";

/** No real chain of overlapping ranges is longer. */
const MAX_STEPS = 50;

type VersionReader = (text: string) => VersionOf;

/** Judges every rule at one version, parsing each version once. */
export function versionReader(): VersionReader {
  const readers = new Map<string, VersionOf>();
  return (text) => {
    let reader = readers.get(text);
    if (reader) return reader;
    let last: { scheme: Scheme; installed: Installed } | undefined;
    reader = ({ scheme }) => {
      if (last?.scheme !== scheme) last = { scheme, installed: { text, value: scheme.parse(text) } };
      return last.installed;
    };
    readers.set(text, reader);
    return reader;
  };
}

/** A range's fix may itself lie in another range of the same flaw. `""` if there is no fix. */
export function nextClear(rules: RankedRule[], start: Decision, at: VersionReader): string {
  let [decision, fix] = [start, ""];
  for (let step = 0; typeof decision !== "string"; step++) {
    fix = decision.hit.range?.fixed ?? "";
    if (fix === "" || step === MAX_STEPS) return "";
    const { spans, claim } = decision.rule;
    if (rules.length === 1 && spans.length === 1 && !claim.versions && !claim.by_default) break;
    decision = decide(rules, at(fix));
  }
  return fix;
}

/** Each fix can land in the next branch of a flaw that was cleared before, so this goes round until none moves it. */
export function upgradeFor(flaws: RankedRule[][], start: VersionOf, at: VersionReader): string {
  let [upgrade, versionOf] = ["", start];
  for (let step = 0, before: string | undefined; upgrade !== before && step < MAX_STEPS; step++) {
    before = upgrade;
    for (const rules of flaws) {
      const fix = nextClear(rules, decide(rules, versionOf), at);
      if (fix !== "") [upgrade, versionOf] = [fix, at(fix)];
    }
  }
  return upgrade;
}
