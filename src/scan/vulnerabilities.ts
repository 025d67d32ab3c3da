/** What a snapshot knows of the flaws that a scan meets. */
import type { CveSummary, Dataset } from "../dataset/mod.ts";
import { isCveId, type Vulnerability } from "../model/mod.ts";

const NO_RECORD: CveSummary = {
  cvss: null,
  epss: 0,
  cisa_kev: false,
  has_exploit: false,
  severity: "NONE",
  rejected: false,
  published: NaN,
};

/** Describes vulnerabilities for one scan, and reads each CVE once. */
export class Vulnerabilities {
  readonly #summaries = new Map<string, CveSummary>();

  constructor(private readonly dataset: Dataset) {}

  /** A flaw with no score of its own takes that of `advisory`, the record that matched. */
  describe(id: string, { advisory = id, aliases = [] }: { advisory?: string; aliases?: string[] } = {}): Vulnerability {
    const isCve = isCveId(id);
    const record = isCve ? this.#summary(id) : NO_RECORD;
    const stored = record.cvss === null || advisory !== id
      ? this.dataset.products!.advisory(advisory) ?? this.dataset.products!.advisory(id)
      : undefined;
    const { cvss, severity } = record.cvss === null && stored ? stored : record;
    return {
      id,
      isCve,
      aliases,
      cvss,
      severity,
      isRatedByAdvisory: isCve && record.cvss === null && (cvss !== null || severity !== "NONE"),
      epss: record.epss,
      isInKev: record.cisa_kev,
      hasExploit: record.has_exploit,
      summary: isCve ? "" : stored?.summary ?? "",
      isMalicious: stored?.malicious,
      notice: stored?.notice,
    };
  }

  isInKev(id: string): boolean {
    return this.#summary(id).cisa_kev;
  }

  #summary(id: string): CveSummary {
    let summary = this.#summaries.get(id);
    if (!summary) this.#summaries.set(id, summary = this.dataset.cves?.summary(id) ?? NO_RECORD);
    return summary;
  }
}
