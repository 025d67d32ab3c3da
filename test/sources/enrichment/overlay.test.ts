import { Buffer } from "node:buffer";
import { describe, expect, test } from "vitest";
import { scanComponents } from "../../../scripts/accuracy/scan.ts";
import { FETCHED_FILE } from "../../../src/model/mod.ts";
import { cpeMatch, epssFile, nvdCve, nvdFeed, VECTOR } from "../../support/fixtures.ts";
import { A, B, buildOver, C, exploitDb } from "./support.ts";

const NEW = "CVE-2024-7777";
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);

const upstream = {
  "nvd.json": nvdFeed([
    nvdCve(A, { score: 9.8, cwe: "CWE-89", matches: [cpeMatch("acme:widget", { versionEndExcluding: "2.0" })] }),
    nvdCve(B, { matches: [cpeMatch("apache:tomcat:9.0.1")] }),
    nvdCve(C),
  ]),
  "epss.csv": epssFile({ [A]: 0.25 }),
  "exploits.csv": exploitDb([1, 1, A]),
};

const overlay = (tables: object) => JSON.stringify({ redoubt_overlay: 1, ...tables }, null, 1);
const withRecords = (...records: object[]) => buildOver({ ...upstream, "site.json": overlay({ records }) });

describe("a correction", () => {
  test.each([
    [{ cvss_score: 3.1 }, { cvss: 3.1, severity: "LOW", cvss_vector: null, cvss_version: "" }],
    [{ cvss_score: 10, cvss_vector: "AV:N/AC:L/Au:N/C:C/I:C/A:C" }, { severity: "HIGH", cvss_version: "2.0" }],
    [{ cvss_score: null }, { cvss_vector: null, severity: "NONE", pending_fields: ["cvss_score", "cvss_vector"] }],
    [{ epss: 0.75 }, { epss: 0.75 }],
    [{ rejected: true, cisa_kev: true }, { rejected: true, cisa_kev: true }],
    [{ cwe_id: "cwe-78" }, { cwe_id: "CWE-78", mitre_tactic: "T1059", backfilled_fields: ["cwe_id", "mitre_tactic"] }],
    [{ mitre_tactic: "" }, { mitre_tactic: "", backfilled_fields: [] }],
    [{ poc_status: "none" }, { poc_status: "None", poc_url: "", has_exploit: false }],
    [{ patch_status: "patch under review" }, { has_patch: false, patch_details: "" }],
    [{ vendor: "Red Hat" }, { vendor: "Red Hat", website: "https://www.redhat.com/" }],
    [{ vendor: "<clear>" }, { vendor: "", pending_fields: ["vendor"] }],
    [{ publish_date: "2020/02/29" }, { publish_date: expect.stringMatching(/^2020-02-29/) }],
    [{ yara_rule: "rule a {\n}\n" }, { yara_rule: "rule a {\n}\n", backfilled_fields: ["mitre_tactic"] }],
  ])("of %j keeps the record consistent", async (fields, expected) => {
    expect((await withRecords({ cve_id: A, ...fields })).cve(A)).toMatchObject(expected);
  });

  test("that scores a record moves the score from pending to backfilled", async () => {
    const record = (await withRecords({ cve_id: B, cvss_score: 9.8, cvss_vector: VECTOR })).cve(B);
    expect(record).toMatchObject({ severity: "CRITICAL", backfilled_fields: ["cvss_score", "cvss_vector"] });
    expect(record.pending_fields).not.toContain("cvss_score");
  });

  test("that rejects a CVE, or takes a rejection back, decides whether scans match it", async () => {
    const matches = [cpeMatch("acme:widget:1.0")];
    const { dataset } = await buildOver({
      "nvd.json": nvdFeed([nvdCve(A, { matches }), nvdCve(B, { matches, vulnStatus: "Rejected" })]),
      "site.csv": `cve_id,rejected\n${A},true\n${B},false\n`,
    });
    const { results } = await scanComponents(dataset, [{ vendor: "acme", product: "widget", version: "1.0" }]);
    expect(results.map(({ cve_id }) => cve_id)).toEqual([B]);
  });

  test("to ranges outranks the upstream's, in the record and in a scan", async () => {
    const { cve, dataset } = await withRecords(
      { cve_id: A, vendor: "acme", product: "widget", from: "1.5", fixed: "2.2" },
      { cve_id: NEW, description: "Ours.", affected: [{ vendor: "npm", product: "intranet-ui", versions: "all" }] },
    );
    expect(cve(A)).toMatchObject({ affected_version: "widget >= 1.5, < 2.2", patch_details: "Fixed in widget 2.2." });
    expect(cve(NEW)).toMatchObject({ vendor: "intranet-ui", affected_version: "intranet-ui all versions" });
    const { results } = await scanComponents(dataset, [
      { vendor: "acme", product: "widget", version: "1.0" },
      { vendor: "acme", product: "widget", version: "2.1" },
      { vendor: "npm", product: "intranet-ui", version: "3.0.0" },
    ]);
    expect(results.map(({ version, cve_id }) => `${version} ${cve_id}`).sort()).toEqual([`2.1 ${A}`, `3.0.0 ${NEW}`]);
  });
});

test("a spreadsheet's files add records, profiles and aliases", async () => {
  const { cve, dataset, list, report } = await buildOver({
    ...upstream,
    "records.csv": `\uFEFFOur findings\r\n\r\nCVE ID;Description;CVSS Score;EPSS;CISA KEV;Notes;\r\n` +
      `${NEW.toLowerCase()}; "Two;\r\nlines";7,5;12,5 %;yes;ask Ops;\r\n;;;;;;\r\n${A};;n/a;;;;\r\n`,
    "vendors.csv": "vendor\tname\torigin_country\nACME, Inc.\tAcme Works\tCôte d’Ivoire\napache\t\t<clear>\n",
    "aliases.csv": "vendor,product,to_vendor,to_product\nours,gadget,acme,widget\n",
  });
  expect(cve(NEW)).toMatchObject({ description: "Two; lines", cvss_score: 7.5, epss: 0.125, cisa_kev: true });
  expect(cve(A)).toMatchObject({ cvss_score: 9.8, vendor: "Acme Works", origin_country: "Côte d’Ivoire" });
  expect(cve(B)).toMatchObject({ website: "https://www.apache.org/", origin_country: "" });
  expect(["acme", "acme works"].map((vendor) => list({ vendor }).total)).toEqual([1, 1]);
  expect((await scanComponents(dataset, [{ vendor: "ours", product: "gadget", version: "1.0" }])).matched_cves).toBe(1);
  expect(report.warnings).toEqual([]);
});

test("files in the named folders become code, rules and logos, byte for byte", async () => {
  const page = "<html><body>Is this version 1?</body></html>\n";
  const { cve } = await buildOver({
    ...upstream,
    [`site/poc_code/${A}.html`]: page,
    [`site/sigma_rule/${A}-ours.yml`]: "title: Ours\n",
    "site/vendor_logos/Acme.png": PNG,
  });
  const logo_base64 = `data:image/png;base64,${PNG.toString("base64")}`;
  expect(cve(A)).toMatchObject({ poc_code: page, sigma_rule: "title: Ours\n", logo_base64 });
});

test("an entry that reaches nothing is warned of", async () => {
  const { report } = await buildOver({
    "site.json": overlay({ records: [{ cve_id: NEW, rejected: true }], vendors: [{ vendor: "acmee", name: "Acme" }] }),
    "poc_code/CVE-2024-8888.sh": "true\n",
  });
  expect(report.warnings).toEqual([
    expect.stringContaining(`${NEW}, which no other source describes`),
    expect.stringMatching(/vendor "acmee" .*site\.json", line \d+/),
    expect.stringContaining("CVE-2024-8888 has no record"),
  ]);
});

test("a downloaded file is never an overlay", async () => {
  const { cve, report } = await buildOver({
    "rules.json": overlay({ records: [{ cve_id: A, rejected: true }] }),
    [FETCHED_FILE]: { format: 1, files: { "rules.json": { source: "sigma", fetched_at: "2024-01-01T00:00:00Z" } } },
  });
  expect(cve(A).rejected).toBe(false);
  expect(report.sources.map(({ id }) => id)).not.toContain("overlay");
});

describe("a mistake fails the build, and is named", () => {
  test.each([
    [`cve_id,cvss_score\n${A},7\n\n${B},75\n`, 'line 4: cvss_score is "75", but must be a number from 0 to 10'],
    ["cve_id,rejected\nCVE-24-1,true\n", 'line 2: cve_id is "CVE-24-1"'],
    [`cve_id,rejected,CVSS Scor\n${A},no,7\n`, 'line 1: the column "CVSS Scor" is no field'],
    [`cve_id,epss,EPSS\n${A},0,1\n`, 'line 1: there are two columns "EPSS"'],
    [`cve_id,description\n${A},One, two\n`, 'line 2: "two" stands under no heading'],
    [`cve_id,publish_date\n${A},01/02/2024\n`, 'line 2: publish_date is "01/02/2024"'],
    [`cve_id,poc_url\n${A},javascript:alert(1)\n`, "must be an http or https link"],
    [`cve_id,cvss_vector\n${A},${VECTOR}\n`, "needs a cvss_score beside it"],
    [`cve_id,cvss_score,severity\n${A},5,HIGH\n`, 'severity is "HIGH", but a score of 5 is MEDIUM'],
    [`cve_id,has_patch\n${A},true\n`, "follows from patch_status"],
    [`cve_id,vendor,product\n${A},acme,widget\n`, 'product is "widget", but needs from, after'],
    [`cve_id,vendor,product,fixed\n${A},acme,widget,< 2\n`, 'fixed is "< 2", but must be one version'],
    [`cve_id,fixed\n${A},2.0\n`, "needs a product beside it"],
    ["vendor,product,to_vendor\na,b,c\n", "needs a to_product beside it"],
    [`cve_id,epss\n${A},0.1\n${A},0.2\n`, /epss of CVE-2024-1001 as 0.1 in .*line 2 and 0.2 in .*line 3/],
    [Buffer.from("vendor,name\nacme,Société\n", "latin1"), /line 2: .* is not UTF-8/],
    [overlay({ records: [{ cve_id: A, epss: 2 }] }), "line 6: epss is 2, but"],
    [overlay({ records: [{ cve_id: A, epps: 1 }] }), 'line 6: "epps" is no field'],
    [
      overlay({ records: [{ cve_id: A, vendor: "a", product: "b", fixed: 1.1 }] }),
      "line 8: fixed is 1.1, but must be text",
    ],
    [overlay({ records: [A] }), `line 4: "${A}" must be an object`],
    [overlay({ record: [] }), 'line 3: "record" must be a list named one of'],
    [overlay({ redoubt_overlay: 2 }), "redoubt_overlay is 2, but this release reads only 1"],
    [overlay({ records: [{ cve_id: A }] }).slice(0, -6), "is not valid JSON"],
    [JSON.stringify({ records: [{ cve_id: A }] }), 'add the member "redoubt_overlay": 1'],
  ])("%s", async (content, message) => {
    await expect(buildOver({ "site.txt": content })).rejects.toThrow(message);
  });

  test.each([
    ["vendor_logos/acme.png", PNG.subarray(0, 40), "a whole PNG image"],
    ["poc_code/check.sh", "true\n", "must start with a CVE id"],
    [`poc_code/${A}.exe`, Buffer.from([77, 90, 0, 255]), "must hold UTF-8 text"],
  ])("%s", async (name, content, message) => {
    await expect(buildOver({ [name]: content })).rejects.toThrow(message);
  });
});
