import { FORMATS } from "../../src/report/mod.ts";

export const matched_by = { source: "osv", name: "a", range: "< 2.0" };
export const finding = (more = {}) => ({
  slug: "a",
  version: "1.0",
  cve_id: "CVE-2024-0001",
  cvss: 7.5,
  severity: "HIGH",
  patched_in: "2.0",
  epss: 0.5,
  cisa_kev: false,
  has_exploit: false,
  matched_by,
  ...more,
});
export const ADVISORY = {
  slug: "b",
  version: "3",
  advisory_id: "GHSA-1",
  summary: "Bad",
  cvss: null,
  severity: "LOW",
  patched_in: "",
  matched_by,
};
export const UNCHECKED = {
  slug: "c",
  version: "dev",
  vendor: "npm",
  product: "c",
  reason: "version_not_comparable",
  message: "No version.",
};
export const RATED_BY_ADVISORY = finding({
  cvss: 7.3,
  severity: "HIGH",
  advisory_rating: { cvss: 7.3, severity: "HIGH" },
});
export const UNDECIDED = { slug: "a", version: "1.0", ids: ["CVE-2024-0009"], cisa_kev: true };
export const SNAPSHOT = { id: "main-1", built_at: "2026-01-02T03:04:05Z", stale: false, lacks: [] };
export const outcome = (more = {}) => ({
  matched_cves: 0,
  checked: 2,
  results: [],
  advisories: [],
  unchecked: [],
  upgrades: [],
  warnings: [],
  snapshot: SNAPSHOT,
  ...more,
});
export const print = (format, result, more = {}) =>
  FORMATS[format]({ file: "my dir/bom.json", outcome: result, failed: [], showUnchecked: false, ...more });

export const FULL = outcome({
  results: [
    finding({ cisa_kev: true, cvss: 5, severity: "MEDIUM" }),
    finding({
      cve_id: "CVE-2024-0002",
      cvss: null,
      severity: "NONE",
      epss: 0,
      patched_in: "",
      matched_by: { ...matched_by, guesses: ["no bounds"] },
    }),
  ],
  advisories: [ADVISORY],
  unchecked: [UNCHECKED],
  upgrades: [{ slug: "a", version: "1.0", upgrade_to: "2.0", unfixed: 1 }, {
    slug: "b",
    version: "3",
    upgrade_to: "",
    unfixed: 1,
  }],
  warnings: ["Mind this."],
});

export const MALICIOUS = { ...ADVISORY, advisory_id: "MAL-1", severity: "NONE", malicious: true };
