import { blankCve, type CommonCveFields, MAX_LISTED_PRODUCTS, type RuleTier, type StoredCve } from "../../model/mod.ts";

/**
 * An answer is kept as the start of a JSON object in four parts, each for a wider audience than the one before, so
 * that what any caller may see is one prefix of it.
 */
export const PART_COUNT = 4;

/** The last part that a tier sees. Only a whole record, not a list item, takes in `poc_code`. */
export function lastPart(tier: RuleTier, isWhole: boolean): number {
  return tier === "none" ? 0 : tier === "standard" ? 1 : isWhole ? 3 : 2;
}

export interface CveRow {
  id: string;
  record: StoredCve;
  epss?: number;
}

export function hasExploit(record: StoredCve): boolean {
  return record.poc_status === "Public" || record.nuclei_template !== "";
}

export function hasPatch(record: StoredCve): boolean {
  return record.patch_status === "PATCHED / FIX AVAILABLE";
}

function commonFields({ id, record, epss }: CveRow): CommonCveFields {
  return {
    cve_id: id,
    vendor: record.vendor,
    description: record.description,
    cvss_score: record.cvss_score,
    cvss: record.cvss_score,
    cvss_vector: record.cvss_vector,
    cvss_version: record.cvss_version,
    severity: record.severity,
    epss: epss ?? 0,
    cisa_kev: record.cisa_kev,
    kev_date_added: record.kev_date_added ?? "",
    kev_due_date: record.kev_due_date ?? "",
    kev_ransomware: record.kev_ransomware ?? false,
    aliases: record.aliases ?? [],
    products: record.products?.slice(0, MAX_LISTED_PRODUCTS) ?? [],
    references: record.references ?? [],
    cwe_id: record.cwe_id,
    mitre_tactic: record.mitre_tactic,
    affected_version: record.affected_version,
    patch_status: record.patch_status,
    patch_details: record.patch_details,
    poc_status: record.poc_status,
    poc_url: record.poc_url,
    has_exploit: hasExploit(record),
    has_patch: hasPatch(record),
    nuclei_template: record.nuclei_template,
    shodan_dorks: record.shodan_dorks,
    website: record.website,
    origin_country: record.origin_country,
    publish_date: record.published.slice(0, 10),
    last_modified: record.last_modified,
    pending_fields: epss === undefined ? [...record.pending_fields, "epss"] : record.pending_fields,
    backfilled_fields: record.backfilled_fields,
    rejected: record.rejected,
    removed: false,
  };
}

/** A member to append to an open JSON object; nothing if it has no value. */
function member(name: string, value: string | undefined): string {
  return value ? `,"${name}":${JSON.stringify(value)}` : "";
}

export function answerParts(row: CveRow): string[] {
  const { yara_rule, wazuh_rule, elastic_rule, sigma_rule, poc_code } = row.record;
  return [
    JSON.stringify(commonFields(row)).slice(0, -1),
    member("yara_rule", yara_rule) + member("wazuh_rule", wazuh_rule) + member("elastic_rule", elastic_rule),
    member("sigma_rule", sigma_rule),
    member("poc_code", poc_code),
  ];
}

export function logoMember(dataUri: string): string {
  return `,"logo_base64":${JSON.stringify(dataUri)}`;
}

/** What ends every answer. It is ASCII, and of one length for every time. */
export function closing(changedAt: string): string {
  return `,"changed_at":"${changedAt}"}`;
}

export const CLOSING_SIZE = closing(new Date(0).toISOString()).length;

/** The list item of a record that a swap removed. */
export function removedItem(id: string, changedAt: string): string {
  return JSON.stringify({ ...commonFields({ id, record: blankCve(), epss: 0 }), removed: true, changed_at: changedAt });
}
