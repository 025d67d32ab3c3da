/** Judges one version of a package against every flaw of the products that it is. */
import type { Affected, Verdict } from "../model/mod.ts";
import { type Advice, advise, type Flaws, isNewer } from "./advice.ts";
import type { Candidate } from "./candidate.ts";
import type { Rule } from "./claims.ts";
import type { VersionOf } from "./decide.ts";
import { evidenceOf, searched } from "./evidence.ts";
import { fixOf } from "./fixes.ts";
import { installedVersion } from "./installed.ts";
import { decideInTime } from "./later_releases.ts";
import type { PublishedAt } from "./timeline.ts";
import { type RankedRule, type RulesByFlaw, rulesOf, rulesOfProduct } from "./rules.ts";

export interface Judgement {
  /** By the id of the CVE, or of the advisory where there is no CVE. */
  affected: Map<string, Affected>;
  /** The flaws on which no source could be compared with the version. */
  undecided: string[];
  /** The flaws in KEV that have no versions, and count as clear only because the release is much later. */
  clearByDate: string[];
  /** How many are affected or clear. */
  decided: number;
  advise(isInKev: (flaw: string) => boolean): Advice;
  /** Whether some scheme could read the version. */
  isComparable: boolean;
  /** Every flaw of the products. */
  rules: RulesByFlaw;
  /** Evidence for the flaws that are not in `affected` is put together only when this asks for it. */
  verdictOn(flaw: string): Verdict;
}

export function judge(candidates: Candidate[], publishedAt?: PublishedAt): Judgement {
  const installed = candidates.map(({ version, scheme }) => installedVersion(version, scheme));
  const places = new Map(candidates.map(({ key }, place) => [key, place]));
  const placeOf = (rule: RankedRule): number => candidates.length === 1 ? 0 : places.get(rule.product)!;
  const candidateOf = (rule: RankedRule): Candidate => candidates[placeOf(rule)]!;
  const versionOf: VersionOf = (rule) => {
    const place = placeOf(rule);
    const { scheme, version, listedVersion = version } = candidates[place]!;
    return rule.scheme === scheme ? installed[place]! : installedVersion(listedVersion, rule.scheme);
  };
  const flaws = rulesOf(candidates);
  const affected = new Map<string, Affected>();
  const found: Flaws = new Map();
  const undecided: string[] = [], clearByDate: string[] = [];
  const timeline = { flaws, publishedAt };

  for (const [flaw, rules] of flaws) {
    const decision = decideInTime(rules, versionOf, timeline);
    if (decision === "undecided") undecided.push(flaw);
    if (decision === "clear_by_date") clearByDate.push(flaw);
    if (typeof decision === "string") continue;
    const { rule, hit } = decision;
    const fix = fixOf(rules, decision, versionOf);
    found.set(flaw, { rule, hit, fix });
    const evidence = evidenceOf(flaw, { rule, hit, candidate: candidateOf(rule) });
    affected.set(flaw, { kind: "affected", evidence, fixedIn: fix });
  }
  return {
    affected,
    undecided,
    clearByDate,
    decided: flaws.size - undecided.length,
    advise: (isInKev) => advise({ timeline, installed: candidates[0]?.version ?? "", found, isInKev }),
    isComparable: installed.some(({ value }) => value !== undefined),
    rules: flaws,
    verdictOn(flaw): Verdict {
      const evidence = flaws.get(flaw)?.map((rule) => evidenceOf(flaw, { rule, candidate: candidateOf(rule) }));
      return affected.get(flaw) ??
        { kind: undecided.includes(flaw) ? "undecided" : "clear", evidence: evidence ?? candidates.map(searched) };
    },
  };
}

/** The flaws that affect `others` and of which `candidates` say nothing. */
export function flawsOnlyIn(others: Candidate[], candidates: Candidate[]): string[] {
  const known = candidates.map(rulesOfProduct);
  const narrow = (rules: Rule[]): Rule[] => known.some((flaws) => flaws.has((rules[0] as RankedRule).id)) ? [] : rules;
  return [...judge(others.map((other) => ({ ...other, narrow }))).affected.keys()];
}

/** A package that may be at either version has the flaws of both. */
export function eitherOf(first: Judgement, second: Judgement): Judgement {
  if (!first.isComparable || !second.isComparable) return second.isComparable ? second : first;
  const affected = new Map([...second.affected, ...first.affected]);
  const rules = new Map([...second.rules, ...first.rules]);
  const undecided = [...new Set([...first.undecided, ...second.undecided])].filter((flaw) => !affected.has(flaw));
  return {
    affected,
    undecided,
    clearByDate: [...new Set([...first.clearByDate, ...second.clearByDate])],
    decided: rules.size - undecided.length,
    advise(isInKev): Advice {
      const [a, b] = [first.advise(isInKev), second.advise(isInKev)];
      const [scheme] = [...rules.values()].map(([rule]) => rule!.scheme);
      return b.to !== "" && (a.to === "" || isNewer(b.to, a.to, scheme!)) ? b : a;
    },
    isComparable: true,
    rules,
    verdictOn(flaw): Verdict {
      const verdicts = [first.verdictOn(flaw), second.verdictOn(flaw)];
      return affected.get(flaw) ?? verdicts.find(({ kind }) => kind === "undecided") ?? verdicts[0]!;
    },
  };
}
