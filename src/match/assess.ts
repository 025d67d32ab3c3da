import type { Package, UncheckedCause, Verdict, Warning } from "../model/mod.ts";
import { aliasesOf } from "./aliases.ts";
import { assuming, isUnchecked, type MatchContext } from "./candidate.ts";
import { identify } from "./identify.ts";
import { eitherOf, flawsOnlyIn, type Judgement } from "./judge.ts";
import { judgeOnce } from "./judge_once.ts";
import { malwareAtAnyVersion } from "./malware.ts";
import { leavesOwnFixes } from "./rpm_streams.ts";
import { withSideJudgements } from "./side_judgements.ts";
import { withVersionInName } from "./vendor_version.ts";

/** No source's name is longer, and the cap bounds the time that the patterns for names can take. */
const MAX_NAME_LENGTH = 500;

export interface Judged extends Judgement {
  /** Flaws of a product that it probably is too, on too weak a tie for findings. */
  unconfirmed: string[];
  /** Why it does not count as checked, whatever was found. */
  incomplete?: UncheckedCause;
  warnings: Warning[];
}

/** All that can be said of one package, or why nothing can. */
export type Assessment = Judged | UncheckedCause;

export function assess(pkg: Package, context: MatchContext): Assessment {
  if ([pkg.vendor, pkg.product, pkg.distro, pkg.source].some((name) => name && name.length > MAX_NAME_LENGTH)) {
    return { reason: "unknown_product", code: "long_name", limit: MAX_NAME_LENGTH };
  }
  let assessment = assessVersion(withVersionInName(pkg), context);
  for (const version of pkg.otherVersions) {
    const other = assessVersion({ ...pkg, version, sourceVersion: undefined }, context, { isOther: true });
    if ("reason" in other) continue;
    assessment = "reason" in assessment ? other : { ...assessment, ...eitherOf(assessment, other) };
  }
  return assessment;
}

function assessVersion(pkg: Package, context: MatchContext, { isOther = false } = {}): Assessment {
  const { version } = pkg;
  if (version.length > MAX_NAME_LENGTH) return { reason: "version_not_comparable", code: "long_version" };
  const identity = identify(pkg, context);
  if (isUnchecked(identity)) return identity;
  const { candidates, unconfirmed = [], warnings = [] } = identity;
  const ifMalware = (incomplete: UncheckedCause): Judged | undefined => {
    const found = malwareAtAnyVersion(candidates);
    return found && { ...found, unconfirmed: [], incomplete, warnings };
  };
  const missing: UncheckedCause = { reason: "version_missing", code: "version" };
  if (version.trim() === "") return ifMalware(missing) ?? missing;
  const judged = isOther ? candidates.map((each) => assuming(each, { code: "other_version", version })) : candidates;
  const judgement = withSideJudgements(judgeOnce(judged, context), identity);
  const malware = !judgement.isComparable &&
    ifMalware({ reason: "version_not_comparable", code: "unreadable", version });
  return malware || {
    ...judgement,
    advise(isInKev): ReturnType<Judgement["advise"]> {
      const advice = judgement.advise(isInKev);
      if (!leavesOwnFixes(version, advice.to, judgement.rules)) return advice;
      const next = assessVersion({ ...pkg, version: advice.to, sourceVersion: undefined }, context);
      return "reason" in next ? advice : { ...advice, to: next.advise(isInKev).to || advice.to };
    },
    unconfirmed: unconfirmed.length > 0 ? flawsOnlyIn(unconfirmed, candidates) : [],
    incomplete: identity.incomplete,
    warnings,
  };
}

/** The verdict on one package and one vulnerability, which may be given by any of its ids. */
export function verdictOn(pkg: Package, id: string, context: MatchContext): Verdict {
  const assessment = assess(pkg, context);
  if ("reason" in assessment) return { kind: "undecided", evidence: [], cause: assessment };
  const flaws = assessment.rules.has(id)
    ? [id]
    : [...assessment.rules.keys()].filter((flaw) => aliasesOf(context.index, assessment, flaw).includes(id));
  const verdict = assessment.verdictOn(flaws.find((flaw) => assessment.affected.has(flaw)) ?? flaws[0] ?? id);
  if (verdict.kind !== "clear") return verdict;
  const cause = assessment.rules.has(id) ? undefined : assessment.incomplete;
  return cause || assessment.unconfirmed.includes(id) ? { ...verdict, kind: "undecided", cause } : verdict;
}
