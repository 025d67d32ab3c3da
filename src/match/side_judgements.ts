/** What other products than a package's own add to its judgement. They can never clear a flaw. */
import type { Affected, Verdict } from "../model/mod.ts";
import type { Advice } from "./advice.ts";
import type { Candidate, Identified } from "./candidate.ts";
import { judge, type Judgement } from "./judge.ts";
import { codeVersion } from "./upstream.ts";

const NOT_FIXED = "no fix listed";

export function withSideJudgements(own: Judgement, { upstream = [], doubtful = [] }: Identified): Judgement {
  if (upstream.length === 0) return doubtful.reduce((all, each) => withDoubts(all, each), own);
  const other = judge(upstream);
  const isSettled = (flaw: string): boolean => other.rules.has(flaw) && other.verdictOn(flaw).kind === "clear";
  return doubtful.reduce((all, each) => withDoubts(all, each, isSettled), withUpstream(own, other, upstream));
}

/** Upstream's fix is no version of the distribution's, so these findings name none. */
function withUpstream(own: Judgement, other: Judgement, upstream: Candidate[]): Judgement {
  const added = [...other.affected].filter(([flaw]) => !own.rules.has(flaw)).map((
    [flaw, found],
  ): [string, Affected] => [
    flaw,
    { ...found, fixedIn: "", evidence: { ...found.evidence, fixState: NOT_FIXED } },
  ]);
  const affected = new Map([...own.affected, ...added]);
  return {
    ...own,
    affected,
    decided: own.decided + added.length,
    advise(isInKev): Advice {
      const advice = own.advise(isInKev);
      if (advice.to === "") return advice;
      const version = codeVersion(advice.to);
      const left = judge(upstream.map((each) => ({ ...each, version, listedVersion: version }))).affected.keys();
      return { ...advice, leaves: [...advice.leaves, ...[...left].filter((flaw) => !own.rules.has(flaw))] };
    },
    rules: new Map([...own.rules, ...added.map(([flaw]) => [flaw, other.rules.get(flaw)!] as const)]),
    verdictOn: (flaw) => affected.get(flaw) ?? own.verdictOn(flaw),
  };
}

function withDoubts(own: Judgement, candidate: Candidate, isSettled?: (flaw: string) => boolean): Judgement {
  const other = judge([candidate]);
  const known = new Set(own.undecided);
  const added = [...other.affected.keys(), ...other.undecided]
    .filter((flaw) => !own.affected.has(flaw) && !known.has(flaw) && !isSettled?.(flaw));
  if (added.length === 0) return own;
  return {
    ...own,
    undecided: [...own.undecided, ...added],
    decided: own.decided - added.filter((flaw) => own.rules.has(flaw)).length,
    isComparable: own.isComparable || other.isComparable,
    rules: new Map([...added.map((flaw) => [flaw, other.rules.get(flaw)!] as const), ...own.rules]),
    verdictOn(flaw): Verdict {
      if (!added.includes(flaw)) return own.verdictOn(flaw);
      return { kind: "undecided", evidence: [other.verdictOn(flaw).evidence].flat() };
    },
  };
}
