import { printable } from "../base/mod.ts";
import type { ScanOutcome } from "../model/mod.ts";
import type { CveRow, RowIdentity, UncheckedReason, UpgradeRow } from "../model/mod.ts";

export interface Report {
  /** The inventory's path as given, or `-`. */
  file: string;
  outcome: ScanOutcome;
  /** Why `--fail-on` was met; empty if it was not. */
  failed: string[];
  showUnchecked: boolean;
}

/** A finding of either kind, with the upgrade of its component. */
export interface Row extends RowIdentity, Pick<CveRow, "cvss" | "severity" | "patched_in" | "matched_by"> {
  id: string;
  /** These three are known only for a CVE. */
  epss?: number;
  cisa_kev?: boolean;
  has_exploit?: boolean;
  summary?: string;
  upgrade?: UpgradeRow;
}

export const REASON_WORDS: Record<UncheckedReason, string> = {
  unreadable_file: "unreadable file",
  no_data: "no data",
  version_not_comparable: "version not comparable",
  version_missing: "version missing",
  unknown_product: "in no advisory",
};

/** The CVEs by urgency, then the advisories that have no CVE id. */
export function rowsOf({ results, advisories, upgrades }: ScanOutcome): Row[] {
  const upgradeOf = new Map(upgrades.map((upgrade) => [componentKey(upgrade), upgrade]));
  return [...results, ...advisories].map((finding) => ({
    ...finding,
    id: "cve_id" in finding ? finding.cve_id : finding.advisory_id,
    upgrade: upgradeOf.get(componentKey(finding)),
  }));
}

export function componentKey({ slug, version, package: name }: RowIdentity): string {
  return JSON.stringify([slug, version, name]);
}

/** The API's severity is NONE both for a score of 0 and for no score, which are far from the same. */
export function severityOf({ cvss, severity }: Pick<Row, "cvss" | "severity">): Row["severity"] | "UNSCORED" {
  return cvss === null && severity === "NONE" ? "UNSCORED" : severity;
}

/** The one line that every format ends with. It always counts the unchecked. */
export function summaryLine(outcome: ScanOutcome): string {
  const { checked, unchecked, undecided = [], snapshot } = outcome;
  const findings = rowsOf(outcome);
  const inPart = undecided.length > 0 ? ` (${undecided.length} only in part)` : "";
  const kinds = tally(["CRITICAL", "HIGH", "MEDIUM", "LOW", "NONE", "UNSCORED"], findings.map(severityOf))
    .toLowerCase();
  const inKev = findings.filter((finding) => finding.cisa_kev).length;
  const affected = new Set(findings.map(componentKey)).size;
  const found = findings.length === 0
    ? "No findings"
    : `${count(findings.length, "finding")} in ${count(affected, "component")} (${kinds}; ${inKev} in KEV)`;
  const reasons = tally(Object.values(REASON_WORDS), unchecked.map((each) => REASON_WORDS[each.reason]));
  return printable(
    `${found}. ${checked} checked${inPart}, ${unchecked.length} unchecked${reasons && ` (${reasons})`}. ` +
      `Data built ${snapshot.built_at.slice(0, 10) || "on an unknown date"}${snapshot.stale ? ", and STALE" : ""}.`,
  );
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

function tally(kinds: string[], items: string[]): string {
  return kinds.flatMap((kind) => {
    const number = items.filter((item) => item === kind).length;
    return number > 0 ? `${number} ${kind}` : [];
  }).join(", ");
}

/** JSON that also escapes the controls that `JSON.stringify` lets through. It parses to the same value. */
export function terminalSafeJson(value: unknown): string {
  const escape = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Bidi_Control}\u2028\u2029]/gu, escape) + "\n";
}
