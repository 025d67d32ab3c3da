import { z } from "zod";

export const SEVERITIES = ["CRITICAL", "HIGH", "MEDIUM", "LOW", "NONE"] as const;
export type Severity = typeof SEVERITIES[number];

export const PATCH_STATUSES = ["PATCHED / FIX AVAILABLE", "PATCH UNDER REVIEW", "UNKNOWN / UNPATCHED"] as const;

const score = z.number().min(0).max(10).nullable();

/** A chip maker's CVE may name thousands. */
export const MAX_LISTED_PRODUCTS = 20;

/** A CVE as `GET /cve/{id}` answers it. */
export const cveRecordSchema = z.object({
  cve_id: z.string(),
  vendor: z.string(),
  description: z.string(),
  cvss_score: score,
  cvss: score,
  cvss_vector: z.string().nullable(),
  cvss_version: z.string(),
  severity: z.enum(SEVERITIES),
  epss: z.number().min(0).max(1),
  cisa_kev: z.boolean(),
  kev_date_added: z.string().describe("The day that CISA added it to KEV, as YYYY-MM-DD"),
  kev_due_date: z.string().describe("The day by which CISA requires action"),
  kev_ransomware: z.boolean().describe("CISA knows of its use in ransomware campaigns"),
  aliases: z.array(z.string()).describe("Other databases' ids for the same flaw"),
  products: z.array(z.string()).describe(`The first ${MAX_LISTED_PRODUCTS}; product= and q= search them all`),
  references: z.array(z.string()).describe("The main links, the vendor's advisories first"),
  cwe_id: z.string(),
  mitre_tactic: z.string(),
  affected_version: z.string(),
  patch_status: z.enum(PATCH_STATUSES),
  patch_details: z.string(),
  poc_status: z.enum(["Public", "None"]),
  poc_url: z.string(),
  has_exploit: z.boolean(),
  has_patch: z.boolean(),
  nuclei_template: z.string(),
  shodan_dorks: z.array(z.string()),
  logo_base64: z.string(),
  website: z.string(),
  origin_country: z.string(),
  publish_date: z.string(),
  last_modified: z.string(),
  changed_at: z.string(),
  pending_fields: z.array(z.string()),
  backfilled_fields: z.array(z.string()),
  rejected: z.boolean(),
  removed: z.boolean(),
  yara_rule: z.string().optional(),
  wazuh_rule: z.string().optional(),
  elastic_rule: z.string().optional(),
  sigma_rule: z.string().optional(),
  poc_code: z.string().optional(),
});
export type CveRecord = z.infer<typeof cveRecordSchema>;

/** A CVE as `GET /cve` lists it. */
export const cveListItemSchema = cveRecordSchema.omit({ logo_base64: true, poc_code: true });

/** The fields that are the same for every plan and on every appliance, less the logo. */
export const commonCveFieldsSchema = cveListItemSchema
  .omit({ changed_at: true, yara_rule: true, wazuh_rule: true, elastic_rule: true, sigma_rule: true });
export type CommonCveFields = z.infer<typeof commonCveFieldsSchema>;

/** An advisory that has no CVE, as `GET /advisory/{id}` answers it. */
export const advisoryRecordSchema = z.object({
  advisory_id: z.string(),
  summary: z.string(),
  cvss: score,
  severity: z.enum(SEVERITIES),
  aliases: z.array(z.string()),
  malicious: z.boolean(),
});
export type AdvisoryRecord = z.infer<typeof advisoryRecordSchema>;

/** Which gated fields a caller sees: none; YARA, Wazuh and Elastic; or those, Sigma and `poc_code`. */
export type RuleTier = "none" | "standard" | "pro";

/** The fields that came with snapshot format 2. A row leaves out those that are empty. */
export interface CveDetails
  extends
    Pick<CveRecord, "kev_date_added" | "kev_due_date" | "kev_ransomware" | "aliases" | "products" | "references"> {
  /** The errata, bulletins and updates that name it, which `q=` finds it under. */
  advisory_ids: string[];
}

/**
 * A row of the `cve` table. What follows from other fields is left out, and so is EPSS, which moves daily and would
 * put every row into every delta.
 */
export interface StoredCve extends
  Partial<CveDetails>,
  Omit<
    CveRecord,
    | keyof CveDetails
    | "cve_id"
    | "cvss"
    | "epss"
    | "has_exploit"
    | "has_patch"
    | "logo_base64"
    | "publish_date"
    | "changed_at"
    | "removed"
  > {
  /** The moment of publication, UTC ISO 8601, or `""`. */
  published: string;
  /** Every name that `vendor=` finds this record under, besides `vendor`. */
  vendors: string[];
  /** Every weakness that `cwe_id=` finds this record under, besides `cwe_id`. */
  cwe_ids: string[];
  /** A key of the `logo` table, or `""`. */
  logo: string;
  /** A digest of the record's match ranges, so that a change to them is a change to the record. */
  ranges_digest: string;
}

/** A record of which nothing is known. */
export function blankCve(): StoredCve {
  return {
    vendor: "",
    description: "",
    cvss_score: null,
    cvss_vector: null,
    cvss_version: "",
    severity: "NONE",
    cisa_kev: false,
    cwe_id: "",
    mitre_tactic: "",
    affected_version: "",
    patch_status: "UNKNOWN / UNPATCHED",
    patch_details: "",
    poc_status: "None",
    poc_url: "",
    nuclei_template: "",
    shodan_dorks: [],
    website: "",
    origin_country: "",
    published: "",
    last_modified: "",
    pending_fields: [],
    backfilled_fields: [],
    rejected: false,
    vendors: [],
    cwe_ids: [],
    logo: "",
    ranges_digest: "",
  };
}

/** The filters of `GET /cve`, all of which must hold. Times are milliseconds, and mean strictly after. */
export interface CveFilter {
  /** Words, all of which a record must have, or one id. */
  text?: string;
  product?: string;
  kevAddedAfter?: number;
  vendor?: string;
  severity?: Severity;
  cvssMin?: number;
  cvssMax?: number;
  epssMin?: number;
  hasExploit?: boolean;
  hasPatch?: boolean;
  cisaKev?: boolean;
  cweId?: string;
  changedAfter?: number;
  publishedAfter?: number;
}

/** The form in which vendor names are compared: letter case is ignored, and spaces, `_` and `-` are alike. */
export function vendorKey(name: string): string {
  // Most are CPE's names, which are in this form already.
  if (/^[a-z0-9]+(?:_[a-z0-9]+)*$/.test(name)) return name;
  return name.trim().toLowerCase().replace(/[\s_-]+/g, "_");
}

/** The band of a score. CVSS 2 has no CRITICAL and no NONE. */
export function severityOf(score: number | null, version: string): Severity {
  if (score === null) return "NONE";
  const isV2 = version.startsWith("2");
  if (score >= 9 && !isV2) return "CRITICAL";
  if (score >= 7) return "HIGH";
  if (score >= 4) return "MEDIUM";
  return score > 0 || isV2 ? "LOW" : "NONE";
}
