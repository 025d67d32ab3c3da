import { z } from "zod";
import { PATCH_STATUSES, SEVERITIES, severityOf, type SiteFields, type SiteProduct } from "../../../model/mod.ts";
import { overlayTable } from "./table.ts";
import { clearable, code, cveId, date, flag, line, link, list, name, numberUpTo, oneOf, text } from "./values.ts";

const CVSS_VECTOR = /^(CVSS:(3\.[01]|4\.0)\/)?AV:[A-Z](\/[A-Za-z]+:[A-Za-z]+){5,}$/;

const vector = line.refine(
  (value) => CVSS_VECTOR.test(value) && value.startsWith("AV:") === value.includes("/Au:"),
  "must be a CVSS vector such as CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H",
);
/** A spreadsheet saves 4.0 as 4. */
const cvssVersion = z.preprocess(
  (value) => String(value).replace(",", ".").replace(/^\d$/, "$&.0"),
  oneOf(["2.0", "3.0", "3.1", "4.0"]),
);
const version = line.refine((value) => /^[^\s<>=*,;]+$/.test(value), "must be one version, such as 2.4.1");

function follows(source: string): z.ZodNever {
  return z.never(`follows from ${source}. Set that instead`);
}

const productShape = {
  vendor: clearable(line, ""),
  product: name,
  from: version,
  after: version,
  fixed: version,
  through: version,
  versions: list(/[\n;,]/),
};
const productSchema = z.strictObject(productShape, "must be an object").partial();
type ProductEntry = z.output<typeof productSchema>;

const recordSchema = z.strictObject({
  ...productShape,
  affected: z.array(productSchema.required({ product: true }).superRefine(checkProduct), "must be a list"),
  description: clearable(line, ""),
  cvss_score: clearable(numberUpTo(10), null),
  cvss_vector: clearable(vector, null),
  cvss_version: clearable(cvssVersion, ""),
  severity: oneOf(SEVERITIES),
  epss: numberUpTo(1),
  cisa_kev: flag,
  cwe_id: clearable(code(/^CWE-\d+$/i, "CWE-89"), ""),
  mitre_tactic: clearable(code(/^T\d{4}(\.\d{3})?$/i, "T1190"), ""),
  affected_version: clearable(line, ""),
  patch_status: oneOf(PATCH_STATUSES),
  patch_details: clearable(line, ""),
  poc_status: oneOf(["Public", "None"]),
  poc_url: clearable(link, ""),
  nuclei_template: clearable(line, ""),
  shodan_dorks: clearable(list(/\n/), []),
  website: clearable(link, ""),
  origin_country: clearable(line, ""),
  publish_date: clearable(date, ""),
  last_modified: clearable(date, ""),
  rejected: flag,
  yara_rule: clearable(text, ""),
  wazuh_rule: clearable(text, ""),
  elastic_rule: clearable(text, ""),
  sigma_rule: clearable(text, ""),
  poc_code: clearable(text, ""),
  cvss: follows("cvss_score"),
  has_exploit: follows("poc_status and nuclei_template"),
  has_patch: follows("patch_status"),
  logo_base64: follows("the vendor's profile"),
}).partial().extend({ cve_id: cveId });
type RecordEntry = z.output<typeof recordSchema>;

type Refuse = (field: string, message: string) => void;

function refuser(context: z.RefinementCtx): Refuse {
  return (field, message) => context.addIssue({ code: "custom", path: [field], message });
}

function checkProduct(entry: ProductEntry, context: z.RefinementCtx): void {
  const refuse = refuser(context);
  const given = (["from", "after", "fixed", "through", "versions"] as const).filter((field) => entry[field]?.length);
  if (entry.product === undefined) return given[0] && refuse(given[0], "needs a product beside it");
  if (!entry.vendor) {
    refuse("product", "needs a vendor beside it: a company or project, an ecosystem or a distribution");
  }
  if (given.length === 0) refuse("product", 'needs from, after, fixed, through or versions ("all" and "none" will do)');
  if (entry.from && entry.after) refuse("after", "can't be given together with from");
  if (entry.fixed && entry.through) refuse("through", "can't be given together with fixed");
  const versions = entry.versions ?? [];
  if (versions.some((each) => /^(all|none)$/i.test(each)) && given.length + versions.length > 2) {
    refuse("versions", '"all" and "none" must stand alone');
  }
  if (versions.some((each) => /[<>=*\s]/.test(each))) refuse("versions", "must list single versions, separated by ;");
}

function cvssVersionOf({ cvss_vector, cvss_version }: RecordEntry): string {
  return cvss_vector ? /^CVSS:([\d.]+)/.exec(cvss_vector)?.[1] ?? "2.0" : cvss_version ?? "";
}

function checkRecord(entry: RecordEntry, context: z.RefinementCtx): void {
  const refuse = refuser(context);
  const { cvss_score, cvss_version, severity, poc_status, poc_url } = entry;
  for (const field of ["cvss_vector", "cvss_version"] as const) {
    if (entry[field] && typeof cvss_score !== "number") refuse(field, "needs a cvss_score beside it");
  }
  if (cvss_version && cvss_version !== cvssVersionOf(entry)) refuse("cvss_version", "is not the vector's version");
  if (severity && cvss_score === undefined) refuse("severity", "follows from cvss_score. Set that instead");
  const band = severityOf(cvss_score ?? null, cvssVersionOf(entry));
  if (severity && severity !== band) refuse("severity", `a score of ${cvss_score} is ${band}`);
  if (poc_status === "None" && poc_url) refuse("poc_url", 'poc_status is "None"');
  checkProduct(entry, context);
}

function siteProduct(
  { vendor = "", product = "", from, after, fixed, through, versions = [] }: ProductEntry,
): SiteProduct {
  const word = versions[0]?.toLowerCase();
  if (word === "all" || word === "none") return { vendor, product, ranges: word === "all" ? [{}] : [], versions: [] };
  const ranges = from || after || fixed || through ? [{ from, after, fixed, through }] : [];
  return { vendor, product, ranges, versions };
}

function siteFields(entry: RecordEntry): SiteFields {
  const ownNames = ["cve_id", "severity", "affected", "cvss_vector", "cvss_version", ...Object.keys(productShape)];
  const fields: SiteFields = Object.fromEntries(Object.entries(entry).filter(([field]) => !ownNames.includes(field)));
  // Beside a product, the vendor is that product's, and may be an ecosystem.
  if (entry.vendor !== undefined && entry.product === undefined) fields.vendor = entry.vendor;
  if (entry.cvss_score === undefined) return fields;
  // The upstream's vector would not give the site's score, so the three change together.
  return { ...fields, cvss_vector: entry.cvss_vector ?? null, cvss_version: cvssVersionOf(entry) };
}

/** New records, corrections to records, and the versions that scans match. */
export const recordsTable = overlayTable(
  { member: "records", keys: ["cve_id"], schema: recordSchema.superRefine(checkRecord) },
  (entry, at, sink) => {
    const fact = { modified: "", cves: [entry.cve_id], createsRecord: true };
    const fields = siteFields(entry);
    const products = [...entry.product ? [entry] : [], ...entry.affected ?? []].map(siteProduct);
    if (Object.keys(fields).length > 0 || products.length === 0) {
      sink.add({
        ...fact,
        kind: "site_record",
        id: `${entry.cve_id} ${at} ${JSON.stringify(fields)}`,
        data: { at, fields },
      });
    }
    if (products.length > 0) {
      sink.add({ ...fact, kind: "site_affected", id: JSON.stringify([entry.cve_id, products]), data: { products } });
    }
  },
);
