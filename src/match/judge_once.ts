/** A scan takes the binaries of a source package one after another, and most of them get the same judgement. */
import type { Candidate, MatchContext } from "./candidate.ts";
import { judge, type Judgement } from "./judge.ts";

const latest = new WeakMap<MatchContext, { candidate: Candidate; judgement: Judgement }>();

/** What {@link judge} gives, which may be the same object as for the package before. */
export function judgeOnce(candidates: Candidate[], context: MatchContext): Judgement {
  const candidate = candidates.length === 1 ? candidates[0] : undefined;
  const last = latest.get(context);
  if (candidate && candidate.rows === last?.candidate.rows && isSame(candidate, last.candidate)) return last.judgement;
  const judgement = judge(candidates, context.publishedAt);
  if (candidate?.sourcePackage) latest.set(context, { candidate, judgement });
  return judgement;
}

function isSame(a: Candidate, b: Candidate): boolean {
  const members = Object.keys({ ...a, ...b }) as (keyof Candidate)[];
  return members.every((member) =>
    member === "assumptions" ? JSON.stringify(a[member]) === JSON.stringify(b[member]) : a[member] === b[member]
  );
}
