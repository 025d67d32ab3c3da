import { RedoubtError } from "../../base/mod.ts";
import { RULE_FIELDS, severityOf, type SiteEntry, type SiteFields, type StoredCve } from "../../model/mod.ts";
import { shorten } from "./affected_version.ts";

/** The fields that `pending_fields` names while they are unknown. */
const AWAITED = ["description", "cvss_score", "cvss_vector", "cwe_id", "publish_date", "vendor", "affected_version"];
/** Absent when empty, and never named in `backfilled_fields`, which every plan can read. */
const GATED = [...RULE_FIELDS, "poc_code"] as const;

/** The fields of all the entries. Two that disagree are an error, since the order of files must never decide. */
export function mergeEntries<Fields extends object>(entries: SiteEntry<Fields>[], subject: string): Partial<Fields> {
  const given = new Map<string, { json: string; at: string }>();
  for (const { at, fields } of entries) {
    for (const [field, value] of Object.entries(fields)) {
      const [json, other] = [JSON.stringify(value), given.get(field)];
      if (other && other.json !== json) {
        const values = `${shorten(other.json, 60)} in ${other.at} and ${shorten(json, 60)} in ${at}`;
        throw new RedoubtError("overlay_conflict", `The overlay gives ${field} of ${subject} as ${values}. Keep one.`);
      }
      given.set(field, { json, at });
    }
  }
  return Object.assign({}, ...entries.map(({ fields }) => fields));
}

/** Sets the site's fields, and brings those that depend on them into line. */
export function applyOverlay(record: StoredCve, site: SiteFields): void {
  const { publish_date, epss: _epss, vendor: _vendor, ...stored } = site;
  // The upstream's guidance was written for the status that the site has overruled.
  if (site.patch_status && site.patch_status !== record.patch_status) record.patch_details = "";
  Object.assign(record, stored);
  record.published = publish_date ?? record.published;
  record.severity = severityOf(record.cvss_score, record.cvss_version);
  if (site.cwe_id !== undefined) record.cwe_ids = [];
  if (site.poc_status === "None") record.poc_url = "";
  else if (site.poc_url !== undefined && !site.poc_status) record.poc_status = site.poc_url ? "Public" : "None";
  for (const field of GATED) if (record[field] === "") delete record[field];

  for (const [field, value] of Object.entries(site).sort()) {
    if (field === "cvss_version" || GATED.some((gated) => gated === field)) continue;
    const isEmpty = value === null || value === "" || (Array.isArray(value) && value.length === 0);
    record.pending_fields = record.pending_fields.filter((name) => name !== field);
    record.backfilled_fields = record.backfilled_fields.filter((name) => name !== field);
    if (!isEmpty) record.backfilled_fields.push(field);
    else if (AWAITED.includes(field)) record.pending_fields.push(field);
  }
}
