import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse as parseCsv } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { beforeAll, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { RULE_FIELDS } from "../../../src/model/mod.ts";
import { writeFiles } from "../../support/fixtures.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realDataset } from "../../support/real_data.ts";

const upstream = (path: string) => join(DATA, "upstream", path);
const fromTar = (path: string, pattern: string) =>
  execFileSync("tar", ["-xzOf", upstream(path), "--wildcards", pattern], { encoding: "utf8" });
const fromZip = (path: string, part = "") =>
  Object.values(unzipSync(readFileSync(upstream(path)), { filter: ({ name }) => name.includes(part) }))
    .map((bytes) => strFromU8(bytes));

let real: Awaited<ReturnType<typeof realDataset>>;
beforeAll(async () => void (real = await realDataset()), REAL_DATA_TIMEOUT_MS);

test.each([
  ["CVE-2014-0160", {
    vendor: "OpenSSL",
    affected_version: "openssl >= 1.0.1, < 1.0.1g",
    patch_details: expect.stringMatching(/^Fixed in openssl 1\.0\.1g\./),
    has_patch: true,
    has_exploit: true,
    website: "https://www.openssl.org/",
    logo_base64: expect.stringMatching(/^data:image\/png;base64,iVBOR/),
  }],
  ["CVE-2021-44228", {
    vendor: "Apache",
    origin_country: "United States",
    patch_details: expect.stringContaining("2.3.1, 2.12.2, 2.15.0"),
    nuclei_template: "CVE-2021-44228",
  }],
  ["CVE-2014-6271", { vendor: "GNU", affected_version: "bash <= 4.3", has_patch: true }],
  ["CVE-2016-5195", { vendor: "Linux" }],
  ["CVE-2024-3094", { vendor: "Tukaani", affected_version: "xz >= 5.6.0, < 5.6.2" }],
  ["CVE-2023-4882", { patch_status: "PATCH UNDER REVIEW" }],
  ["CVE-2024-3273", { patch_status: "UNKNOWN / UNPATCHED" }],
])("%s has its vendor, versions and patch", (id, expected) => expect(real.cve(id)).toMatchObject(expected));

test("poc_url is a Metasploit module, a verified Exploit-DB entry or the most starred repository of that CVE", () => {
  const name = /modules\/exploits(\/.*)\.rb$/.exec(real.cve("CVE-2021-44228").poc_url)![1];
  const module = JSON.parse(fromTar("metasploit/module-metadata.tar.gz", `*exploit${name}.json`));
  expect(module).toMatchObject({ rank: 600, references: expect.arrayContaining(["CVE-2021-44228"]) });

  const id = /exploit-db\.com\/exploits\/(\d+)$/.exec(real.cve("CVE-2014-0160").poc_url)![1];
  const index = gunzipSync(readFileSync(upstream("exploitdb/files_exploits.csv.gz"))).toString().split("\n");
  const [row] = parseCsv([index[0], index.find((line) => line.startsWith(`${id},`))].join("\n"), { columns: true });
  expect(row).toMatchObject({ verified: "1", codes: expect.stringContaining("CVE-2014-0160") });

  const { repositories } = JSON.parse(fromZip("poc-in-github/poc-in-github.zip", "CVE-2020-1350.")[0]);
  const [starred] = repositories.sort((a, b) => (b.stargazers_count ?? 0) - (a.stargazers_count ?? 0));
  expect(real.cve("CVE-2020-1350").poc_url).toBe(starred.html_url);
});

test("shodan_dorks are the template's", () => {
  const { id, info } = parseYaml(fromTar("nuclei/cve-templates-info-only.tar.gz", "*/CVE-2021-26084.yaml"));
  const record = real.cve(id);
  const lower = (dorks: string[]) => new Set(dorks.map((dork) => dork.toLowerCase()));
  expect(record.nuclei_template).toBe(id);
  expect(lower(record.shodan_dorks)).toEqual(lower([info.metadata["shodan-query"]].flat()));
});

test("mitre_tactic is MITRE's way in, for every CVE that it maps", () => {
  const file = upstream("attack/kev-07.28.2025_attack-16.1-enterprise.json");
  const ways = JSON.parse(readFileSync(file, "utf8")).mapping_objects
    .filter(({ mapping_type, capability_id }) => mapping_type === "exploitation_technique" && real.cve(capability_id));
  const pairs = ways.map((way) => `${way.capability_id} ${way.attack_object_id}`);
  expect(ways.length).toBeGreaterThan(400);
  for (const { capability_id: id } of ways) expect(pairs).toContain(`${id} ${real.cve(id).mitre_tactic}`);
});

test("a rule is its source's text, and a deprecated one or a passing mention gives none", () => {
  expect(fromZip("sigma/sigma-cve-rules.zip", "44228")).toContain(real.cve("CVE-2021-44228").sigma_rule);
  expect(fromZip("elastic/elastic-cve-rules.zip", "pkexec")).toContain(real.cve("CVE-2021-4034").elastic_rule);
  expect(real.cve("CVE-2021-44228").yara_rule).toMatch(/^rule \w*CVE_2021_44228[^]*author = "Florian Roth/);
  expect(real.cve("CVE-2014-6271").wazuh_rule).toMatch(/Author: Daniel Cid[^]*id="31100"[^]*id="31166"[^]*id="31168"/);
  expect(real.cve("CVE-2023-38545").elastic_rule).toBeUndefined();
  expect(real.cve("CVE-2012-0158").yara_rule).toBeUndefined();
});

test("every YARA rule that is served compiles alone, and every Wazuh rule is well formed", () => {
  const texts = [...fromZip("yara/signature-base-cve-rules.zip"), ...fromZip("wazuh/wazuh-cve-rules.zip", "web")];
  const ids = new Set(
    Array.from(texts.join().matchAll(/CVE[-_]?(\d{4})[-_]?(\d{4,})/gi), ([, y, n]) => `CVE-${y}-${n}`),
  );
  const [yara, wazuh] = RULE_FIELDS.map((field) => [...ids].flatMap((id) => real.cve(id)?.[field] ?? []));
  expect([yara.length > 50, wazuh.length]).toEqual([true, 2]);
  const dir = writeFiles(Object.fromEntries(yara.map((text, at) => [`${at}.yar`, text])));
  // Each file gets a name space of its own, so that none can lean on another.
  execFileSync("yarac", ["-w", ...yara.map((_, at) => `n${at}:${join(dir, `${at}.yar`)}`), join(dir, "compiled")]);
  for (const input of wazuh) execFileSync("xmllint", ["--noout", "-"], { input });
});

test("every enrichment file is read by its own reader", () => {
  const files = Object.fromEntries(real.report.sources.map(({ id, files }) => [id, files]));
  expect(files).toMatchObject({
    attack: 2,
    capec: 615,
    elastic: 99,
    exploitdb: 1,
    metasploit: 2577,
    nuclei: 3184,
    "poc-in-github": 5781,
    sigma: 310,
    wazuh: 4,
    yara: 72,
  });
});
