/** The sandbox key's records. They are made up, under a year that no real CVE has, so none can pass for live data. */
import { type Changes, type CveIndex, fixedCves } from "../dataset/mod.ts";
import { blankCve, type StoredCve } from "../model/mod.ts";
import type { Provenance } from "./route.ts";

const AS_OF = "2025-01-01T00:00:00.000Z";

export const SANDBOX_PROVENANCE: Provenance = { id: "sandbox", builtAt: AS_OF, staleAt: Infinity };

const ONE_PIXEL_PNG =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

const RULES = {
  yara_rule: `rule Sandbox_Demo { strings: $marker = "sandbox-demo-marker" condition: $marker }`,
  wazuh_rule: `<rule id="100001" level="3"><match>sandbox-demo-marker</match><description>Demo</description></rule>`,
  elastic_rule: `[rule]\nname = "Sandbox demo"\ntype = "query"\nquery = 'message:"sandbox-demo-marker"'\n`,
  sigma_rule: "title: Sandbox demo\nlogsource:\n  category: webserver\ndetection:\n  keywords:\n" +
    "    - sandbox-demo-marker\n  condition: keywords\n",
  poc_code: "# Sandbox demo: there is nothing to exploit.\n",
};

function demo(description: string, published: string, fields: Partial<StoredCve>): StoredCve {
  const time = `${published}T12:00:00.000Z`;
  return {
    ...blankCve(),
    description: `Sandbox demo record, not a real flaw. ${description}`,
    published: time,
    last_modified: time,
    ...fields,
  };
}

function scored(cvss_score: number, severity: StoredCve["severity"], metrics: string): Partial<StoredCve> {
  return { cvss_score, severity, cvss_version: "3.1", cvss_vector: `CVSS:3.1/${metrics}` };
}

function fixedIn(product: string, version: string): Partial<StoredCve> {
  return {
    products: [product],
    affected_version: `${product} < ${version}`,
    patch_status: "PATCHED / FIX AVAILABLE",
    patch_details: `Upgrade ${product} to ${version}.`,
  };
}

const RECORDS: Parameters<typeof fixedCves>[0] = [{
  id: "CVE-0000-0001",
  epss: 0.94,
  logo: ONE_PIXEL_PNG,
  record: demo("A gateway runs commands for anyone who can reach it.", "2024-01-10", {
    ...scored(9.8, "CRITICAL", "AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"),
    ...fixedIn("gateway", "2.4.1"),
    ...RULES,
    vendor: "Example Corp",
    cisa_kev: true,
    kev_date_added: "2024-01-15",
    kev_due_date: "2024-02-05",
    kev_ransomware: true,
    aliases: ["DEMO-2024-1"],
    references: ["https://example.com/advisory"],
    cwe_id: "CWE-78",
    mitre_tactic: "T1190",
    poc_status: "Public",
    poc_url: "https://example.com/poc",
    nuclei_template: "CVE-0000-0001",
    shodan_dorks: [`http.title:"Example Gateway"`],
    logo: "example",
    website: "https://example.com",
    origin_country: "US",
  }),
}, {
  id: "CVE-0000-0002",
  epss: 0.12,
  record: demo("A shop's search passes its text to the database as SQL.", "2024-03-05", {
    ...scored(8.8, "HIGH", "AV:N/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H"),
    ...fixedIn("shop", "5.0.3"),
    vendor: "Example Corp",
    cwe_id: "CWE-89",
    poc_status: "Public",
    poc_url: "https://example.com/poc-2",
  }),
}, {
  id: "CVE-0000-0003",
  epss: 0.0031,
  record: demo("A wiki shows a page's title as markup.", "2024-06-18", {
    ...scored(6.1, "MEDIUM", "AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N"),
    vendor: "Sample Project",
    cwe_id: "CWE-79",
    products: ["wiki"],
    affected_version: "wiki <= 1.9",
    patch_status: "PATCH UNDER REVIEW",
    backfilled_fields: ["cvss_score", "cvss_vector"],
  }),
}, {
  id: "CVE-0000-0004",
  epss: 0.0004,
  record: demo("An agent's log can be read by local users.", "2024-09-02", {
    ...scored(3.3, "LOW", "AV:L/AC:L/PR:L/UI:N/S:U/C:L/I:N/A:N"),
    ...fixedIn("agent", "0.7.2"),
    vendor: "Sample Project",
    cwe_id: "CWE-532",
  }),
}, {
  id: "CVE-0000-0005",
  record: demo("A report that nobody has scored yet.", "2024-12-20", {
    vendor: "Example Corp",
    pending_fields: ["cvss_score", "cvss_vector", "cwe_id"],
  }),
}];

let data: { cves: CveIndex; changes: Changes } | undefined;

export function sandboxData(): { cves: CveIndex; changes: Changes } {
  return data ??= fixedCves(RECORDS, AS_OF);
}
