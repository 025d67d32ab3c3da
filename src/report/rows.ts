/** A scan's findings as the formats for people and files see them. */
import type { AdvisoryRow, CveRow, RowIdentity, ScanResponse, Severity, Triage, UpgradeRow } from "../model/mod.ts";

/** A finding of either kind, with the upgrade of its component. What only one kind has is optional. */
export type Row = (CveRow | AdvisoryRow) & Partial<CveRow & AdvisoryRow> & Triage & {
  id: string;
  upgrade?: UpgradeRow;
};

export type RatedAs = Severity | "UNSCORED";

/** The worst first. An unscored flaw could be of any severity. */
export const RATINGS: RatedAs[] = ["CRITICAL", "HIGH", "MEDIUM", "LOW", "NONE", "UNSCORED"];

/** Malicious packages, then the CVEs by urgency, then the other advisories that have no CVE id. */
export function rowsOf({ results, advisories, upgrades }: ScanResponse): Row[] {
  const upgradeOf = new Map(upgrades.map((upgrade) => [componentKey(upgrade), upgrade]));
  const [malicious, others] = [true, false].map((is) => advisories.filter(({ malicious = false }) => malicious === is));
  return [...malicious!, ...results, ...others!].map((finding) => ({
    ...finding,
    id: "cve_id" in finding ? finding.cve_id : finding.advisory_id,
    upgrade: upgradeOf.get(componentKey(finding)),
  }));
}

export function isTriaged({ state }: Triage): boolean {
  return state === "triaged";
}

export function componentKey({ slug, version, package: name }: RowIdentity): string {
  return JSON.stringify([slug, version, name]);
}

/** The API's severity is NONE both for a score of 0 and for no score, which are far from the same. */
export function severityOf({ cvss, severity }: Pick<CveRow, "cvss" | "severity">): RatedAs {
  return cvss === null && severity === "NONE" ? "UNSCORED" : severity;
}

/** Whether a rating is, or may turn out to be, the threshold or worse. */
export function mayReach(rating: string, threshold: Severity): boolean {
  return rating === "UNSCORED" || RATINGS.indexOf(rating as RatedAs) <= RATINGS.indexOf(threshold);
}

/** One word for how bad a finding is. */
export function ratingWord(row: Row): string {
  return row.malicious ? "MALICIOUS" : row.notice ? "NOTICE" : severityOf(row);
}

/** What the source says of a finding besides its rating. */
export function remarksOf(
  { notice, distro_rating, fix_state, remediation }: Pick<
    Row,
    "notice" | "distro_rating" | "fix_state" | "remediation"
  >,
): string[] {
  return [notice, distro_rating, fix_state, remediation].filter((remark): remark is string => !!remark);
}
