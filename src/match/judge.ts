/** Judges one version of a package against every flaw of the products that it is. */
import type { Affected, Verdict } from "../model/mod.ts";
import type { Candidate } from "./candidate.ts";
import { installedVersion, type Rule } from "./claims.ts";
import { decide, type VersionOf } from "./decide.ts";
import { evidenceOf, searched } from "./evidence.ts";
import { nextClear, upgradeFor, versionReader } from "./fixes.ts";
import { type RankedRule, type RulesByFlaw, rulesOf, rulesOfProduct } from "./rules.ts";

export interface Judgement {
  /** By the id of the CVE, or of the advisory where there is no CVE. */
  affected: Map<string, Affected>;
  /** The flaws on which no source could be compared with the version. */
  undecided: string[];
  /** How many are affected or clear. */
  decided: number;
  /** The lowest version that is clear of every flaw that has a fix, or `""`. */
  upgrade: string;
  /** Whether some scheme could read the version. */
  isComparable: boolean;
  /** Every flaw of the products. */
  rules: RulesByFlaw;
  /** Evidence for the flaws that are not in `affected` is put together only when this asks for it. */
  verdictOn(flaw: string): Verdict;
}

export function judge(candidates: Candidate[]): Judgement {
  const installed = candidates.map(({ version, scheme }) => installedVersion(version, scheme));
  const places = new Map(candidates.map(({ key }, place) => [key, place]));
  const candidateOf = (rule: RankedRule): Candidate => candidates[places.get(rule.product)!]!;
  const versionOf: VersionOf = candidates.length === 1
    ? () => installed[0]!
    : (rule) => installed[places.get(rule.product)!]!;
  const flaws = rulesOf(candidates);
  const affected = new Map<string, Affected>();
  const undecided: string[] = [];
  const fixable: RankedRule[][] = [];
  const at = versionReader();
  let firstFix = "";

  for (const [flaw, rules] of flaws) {
    const decision = decide(rules, versionOf);
    if (decision === "undecided") undecided.push(flaw);
    if (typeof decision === "string") continue;
    const { rule, hit } = decision;
    const deciding = rules.length === 1 ? rules : rules.filter(({ rank }) => rank === rule.rank);
    const fixedIn = nextClear(deciding, decision, at);
    if (fixedIn !== "") fixable.push(deciding);
    firstFix ||= fixedIn;
    const evidence = evidenceOf(flaw, { rule, hit, candidate: candidateOf(rule) });
    affected.set(flaw, { kind: "affected", evidence, fixedIn });
  }
  return {
    affected,
    undecided,
    decided: flaws.size - undecided.length,
    upgrade: fixable.length > 1 ? upgradeFor(fixable, versionOf, at) : firstFix,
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
  const [scheme] = [...first.rules.values()].flatMap(([rule]) => rule!.scheme);
  const [a, b] = [first, second].map(({ upgrade }) => upgrade ? scheme?.parse(upgrade) : undefined);
  const isSecondHigher = a === undefined || (b !== undefined && scheme!.compare(b, a) > 0);
  return {
    affected,
    undecided,
    decided: rules.size - undecided.length,
    upgrade: (isSecondHigher && second.upgrade) || first.upgrade,
    isComparable: true,
    rules,
    verdictOn(flaw): Verdict {
      const verdicts = [first.verdictOn(flaw), second.verdictOn(flaw)];
      return affected.get(flaw) ?? verdicts.find(({ kind }) => kind === "undecided") ?? verdicts[0]!;
    },
  };
}
