/** Turns one package's verdicts into findings, advice and warnings. */
import { aliasesOf, assess, isFoundUnderAlias, type Judged, type MatchContext, updateTo } from "../match/mod.ts";
import {
  byUrgency,
  echoOf,
  type Finding,
  isCveId,
  type Package,
  type UncheckedCause,
  type Vulnerability,
  type Warning,
} from "../model/mod.ts";
import { parseCpe, parsePurl } from "../naming/mod.ts";
import type { Upgrade } from "./result.ts";
import type { Vulnerabilities } from "./vulnerabilities.ts";

export interface PackageResult {
  findings: Finding[];
  undecided: Vulnerability[];
  /** Why it does not count as checked. It may have findings all the same. */
  unchecked?: UncheckedCause;
  upgrade: Pick<Upgrade, "to" | "kb" | "leaves">;
  warnings: Warning[];
  /** About how many comparisons of versions it took. */
  cost: number;
}

export interface ScanContext extends MatchContext {
  vulnerabilities: Vulnerabilities;
}

export function scanPackage(pkg: Package, context: ScanContext): PackageResult {
  const assessment = assess(pkg, context);
  const warnings = warningsAboutNames(pkg);
  if ("reason" in assessment) {
    return { findings: [], undecided: [], unchecked: assessment, upgrade: { to: "", leaves: [] }, warnings, cost: 0 };
  }
  const { affected, decided } = assessment;
  const described = (ids: string[]): Vulnerability[] =>
    ids.map((id) => context.vulnerabilities.describe(id, { advisory: assessment.rules.get(id)?.[0]?.id }))
      .sort(byUrgency);
  const { to, leaves, beyond } = assessment.advise((id) => context.vulnerabilities.isInKev(id));
  if (beyond) warnings.push({ code: "upgrade_beyond", ...echoOf(pkg), flaw: beyond.flaw, last: beyond.version });
  const result: PackageResult = {
    findings: findingsOf(pkg, assessment, context),
    undecided: [],
    unchecked: assessment.incomplete,
    upgrade: { to, kb: updateTo(to, assessment.rules), leaves: described(leaves).map(({ id }) => id) },
    warnings: [...warnings, ...assessment.warnings],
    // Working out a finding's fix takes several comparisons.
    cost: decided + 2 * assessment.undecided.length + 5 * affected.size,
  };
  if (assessment.unconfirmed.length > 0) {
    result.warnings.push({ code: "unconfirmed_flaws", ...echoOf(pkg), flaws: described(assessment.unconfirmed) });
  }
  const dated = assessment.clearByDate.filter((id) => !affected.has(id) && !assessment.undecided.includes(id));
  if (dated.length > 0) result.warnings.push({ code: "clear_by_date", ...echoOf(pkg), flaws: described(dated) });
  if (assessment.undecided.length === 0) return result;
  if (!assessment.isComparable) {
    return { ...result, unchecked: { reason: "version_not_comparable", code: "unreadable", version: pkg.version } };
  }

  // It counts as checked unless most of its product's flaws could not be judged.
  const flaws = result.undecided = described(assessment.undecided);
  const total = flaws.length + decided;
  if (flaws.length > decided) {
    result.unchecked ??= { reason: "version_not_comparable", code: "mostly_undecided", flaws, total };
  } else result.warnings.push({ code: "partly_judged", ...echoOf(pkg), flaws, total });
  return result;
}

function findingsOf(pkg: Package, judged: Judged, { index, vulnerabilities }: ScanContext): Finding[] {
  const findings: Finding[] = [];
  for (const [id, { evidence, fixedIn }] of judged.affected) {
    if (!isCveId(id) && isFoundUnderAlias(index, judged, id)) continue;
    const aliases = aliasesOf(index, judged, id);
    const vulnerability = vulnerabilities.describe(id, { advisory: evidence.advisory, aliases });
    findings.push({ package: pkg, vulnerability, evidence, fixedIn });
  }
  return findings;
}

function warningsAboutNames(pkg: Package): Warning[] {
  const invalid = pkg.namedBy === "purl"
    ? []
    : [...pkg.purls.filter((purl) => !parsePurl(purl)), ...pkg.cpes.filter((cpe) => !parseCpe(cpe.trim()))];
  const warnings: Warning[] = invalid.map((text) => ({ code: "invalid_name", slug: echoOf(pkg).slug, text }));
  if (pkg.otherVersions.length > 0) {
    warnings.push({ code: "versions_disagree", ...echoOf(pkg), others: pkg.otherVersions });
  }
  return warnings;
}
