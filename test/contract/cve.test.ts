import { beforeAll, describe, expect, test } from "vitest";
import { openSite, outcome, type Site } from "./site.ts";
import { BULK, CNA_SCORED, FULL, LIKELY, REJECTED, RULE_FILES, UNSCORED, V2_ONLY } from "./sources.ts";

const FIELDS = `cve_id vendor cvss_score cvss_vector severity epss cisa_kev cwe_id mitre_tactic affected_version
  patch_status patch_details poc_status poc_url has_exploit has_patch nuclei_template shodan_dorks logo_base64 website
  origin_country publish_date pending_fields backfilled_fields cvss cvss_version description last_modified changed_at
  rejected removed kev_date_added kev_due_date kev_ransomware aliases products references`.split(/\s+/);

let site: Site;
beforeAll(async () => void (site = await openSite()));

const record = async (id: string, key?: string) => (await site.call(`/cve/${id}`, key)).body;
const ids = async (query: string, key?: string) =>
  (await site.call(`/cve?${query}`, key)).body.data.map((item) => item.cve_id);
const keysOf = (value: object) => Object.keys(value).sort();

describe("one CVE", () => {
  test("requests at once each get their own record, also on a key that the server has yet to load", async () => {
    const { key } = await site.newKey({ rate: "unlimited" });
    const records = await Promise.all(BULK.slice(0, 40).map((id) => record(id, key)));
    expect(records.map(({ cve_id }) => cve_id)).toEqual(BULK.slice(0, 40));
  });

  test("it has its scores, its flags and the headers of its snapshot", async () => {
    const { body, headers } = await site.call(`/cve/${FULL}`);
    expect(body).toMatchObject({
      cve_id: FULL,
      description: `Widget runs <script> from "anyone".`,
      cvss_score: 9.8,
      cvss: 9.8,
      cvss_version: "3.1",
      cvss_vector: expect.stringMatching(/^CVSS:3\.1\/AV:/),
      severity: "CRITICAL",
      epss: 0.2,
      cisa_kev: true,
      cwe_id: "CWE-89",
      poc_status: "Public",
      has_exploit: true,
      patch_status: "PATCHED / FIX AVAILABLE",
      has_patch: true,
      publish_date: "2021-12-10",
      rejected: false,
      removed: false,
    });
    expect(body.changed_at, "in a first snapshot it is the upstream's date").toBe("2024-05-01T08:00:00.000Z");
    const { snapshot } = (await site.call("/status")).body;
    expect([headers.get("x-snapshot-id"), headers.get("x-snapshot-built-at")]).toEqual([
      snapshot.id,
      snapshot.built_at,
    ]);
    expect(headers.get("x-snapshot-stale")).toBeNull();
  });

  test("unscored, it has three nulls and no more, and names what is pending", async () => {
    const body = await record(UNSCORED);
    expect(keysOf(body)).toEqual([...FIELDS].sort());
    expect(keysOf(body).filter((name) => body[name] === null)).toEqual(["cvss", "cvss_score", "cvss_vector"]);
    expect(body).toMatchObject({
      severity: "NONE",
      epss: 0,
      cwe_id: "",
      poc_url: "",
      poc_status: "None",
      has_exploit: false,
      has_patch: false,
    });
    expect(body.pending_fields).toEqual(expect.arrayContaining(["cvss_score", "epss"]));
  });

  test("a score from outside NVD is backfilled, and an old one keeps its version and its bands", async () => {
    expect(await record(CNA_SCORED)).toMatchObject({
      cvss_score: 7.5,
      backfilled_fields: expect.arrayContaining(["cvss_score"]),
    });
    expect(await record(V2_ONLY)).toMatchObject({ cvss_score: 10, cvss_version: "2.0", severity: "HIGH" });
  });

  test("its id is read in any case, and a trailing slash is no redirect", async () => {
    expect(await record(`${FULL.toLowerCase()}/?unknown=1`)).toEqual(await record(FULL));
  });

  test.each([["CVE-2031-0001", "404 cve_not_found"], ["heartbleed", "404 invalid_cve_id"], [
    "%E0%A4%A",
    "404 invalid_cve_id",
  ]])(
    "%s is %s, from a named snapshot",
    async (id, expected) => {
      const answer = await site.call(`/cve/${id}`);
      expect(outcome(answer)).toBe(expected);
      expect(answer.headers.get("x-snapshot-id")).toBeTruthy();
    },
  );

  const STANDARD = ["yara_rule", "wazuh_rule", "elastic_rule"];
  test.each(
    [["payg", []], ["solo", []], ["team", []], ["agency", []], ["standard", STANDARD], ["pro", [
      ...STANDARD,
      "sigma_rule",
      "poc_code",
    ]]] as const,
  )(
    "a %s key sees the gated fields %j, and its list item lacks only the logo and the code",
    async (plan, gated) => {
      const { key } = await site.newKey({ plan });
      const body = await record(FULL, key);
      expect(keysOf(body)).toEqual([...FIELDS, ...gated].sort());
      for (const field of gated) expect(body[field].trim()).toBe(RULE_FILES[field].trim());
      const { logo_base64: _logo, poc_code: _code, ...item } = body;
      expect((await site.call("/cve?cisa_kev=true", key)).body.data).toEqual([item]);
    },
  );

  test("a rejected one is served by id, and listed only under changed_since", async () => {
    expect((await record(REJECTED)).rejected).toBe(true);
    expect(await ids("severity=none&limit=100")).not.toContain(REJECTED);
    expect(await ids("severity=none&changed_since=2000-01-01")).toContain(REJECTED);
  });
});

describe("the list", () => {
  const ACME = [UNSCORED, FULL, LIKELY];
  test.each([
    ["vendor=acme_corp", ACME],
    ["vendor=ACME+Corp", ACME],
    ["vendor=Acme-corp&unknown=x&severity=", ACME],
    ["vendor=corp", []],
    ["vendor=reseller", [FULL]],
    ["severity=critical", [FULL]],
    ["cvss_min=7.5", [CNA_SCORED, FULL, V2_ONLY]],
    ["cvss_min=5.3&cvss_max=7.5", [CNA_SCORED, LIKELY]],
    ["vendor=acme_corp&cvss_max=10", [FULL, LIKELY]],
    ["vendor=acme_corp&cvss_min=0", [FULL, LIKELY]],
    ["epss_min=0.2", [FULL, LIKELY]],
    ["epss_min=5e-1", [LIKELY]],
    ["cisa_kev=True", [FULL]],
    ["vendor=acme_corp&cisa_kev=FALSE", [UNSCORED, LIKELY]],
    ["has_exploit=true", [FULL]],
    ["vendor=acme_corp&has_exploit=false", [UNSCORED, LIKELY]],
    ["vendor=acme_corp&has_patch=true", [FULL, LIKELY]],
    ["vendor=acme_corp&has_patch=false", [UNSCORED]],
    ["cwe_id=cwe-89", [FULL]],
    ["cwe_id=79&cwe_id=79", [LIKELY]],
    ["cisa_kev=true&published_since=2021-12-09", [FULL]],
    ["cisa_kev=true&published_since=2021-12-10", []],
    ["cisa_kev=true&published_since=2021-12-10T10:14:59", [FULL]],
    ["cisa_kev=true&published_since=2021-12-10T10:15:00Z", []],
    ["cisa_kev=true&changed_since=2024-05-01", [FULL]],
    ["cisa_kev=true&changed_since=2024-05-01T09:59:00%2B02:00", [FULL]],
    ["cisa_kev=true&changed_since=2024-05-01T09:59:00+02:00", [FULL]],
    ["cisa_kev=true&changed_since=2024-05-01T03:00:00.000000-05:00", []],
  ])("%s finds %j, highest id first", async (query, expected) => {
    expect(await ids(query)).toEqual(expected);
  });

  test.each(["", "limit=5&page=2", "vendor=", "colour=red", "snapshot=any"])("%j names no filter", async (query) => {
    expect(outcome(await site.call(`/cve?${query}`))).toBe("400 filter_required");
  });

  test.each([
    "limit=101",
    "limit=0",
    "limit=1.5",
    "page=0",
    "page=x",
    "severity=severe",
    "cvss_min=10.1",
    "cvss_max=-1",
    "cvss_min=0x1",
    "cvss_min=NaN",
    "cvss_min=8&cvss_max=2",
    "epss_min=5",
    "cisa_kev=maybe",
    "has_exploit=2",
    "has_patch=null",
    "cwe_id=sql",
    "changed_since=yesterday",
    "published_since=2024-02-30",
    "severity=HIGH&severity=LOW",
  ])("%s is a 422 that names the field", async (query) => {
    const answer = await site.call(`/cve?vendor=bulk&${query}`);
    expect(outcome(answer)).toBe("422 validation_error");
    expect(answer.body.detail).toMatch(new RegExp(`^${query.split("=")[0]} (must|takes) `));
  });

  test("pages of 20 hold each record once, and one past the end is empty", async () => {
    const pages = await Promise.all(
      [1, 2, 3, 4, 5, 6, 7, 9e15].map((page) => site.call(`/cve?vendor=bulk&page=${page}`)),
    );
    expect(pages.flatMap(({ body }) => body.data.map((item) => item.cve_id))).toEqual(BULK.toReversed());
    const { as_of } = (await site.call("/status")).body.snapshot;
    expect(pages[6]!.body).toEqual({ data: [], total: 120, count: 120, page: 7, limit: 20, total_pages: 6, as_of });
    expect((await site.call("/cve?vendor=bulk&limit=100&page=2")).body).toMatchObject({
      data: { length: 20 },
      total_pages: 2,
    });
    expect((await site.call("/cve?vendor=nobody")).body).toMatchObject({ data: [], total: 0, total_pages: 0 });
  });
});

describe("the sandbox key", () => {
  test("it gets fixed records in the live shape, filtered like live ones, and never a live one", async () => {
    const { body, headers } = await site.call("/cve?changed_since=2000-01-01", site.sandbox);
    expect(headers.get("x-snapshot-id")).toBe("sandbox");
    expect(body.total).toBe(5);
    for (const item of body.data) expect(item.description).toContain("Sandbox demo");
    expect(await ids("cisa_kev=true", site.sandbox)).toEqual(["CVE-0000-0001"]);
    expect(await ids("vendor=example-corp&cvss_max=9", site.sandbox)).toEqual(["CVE-0000-0002"]);
    expect(keysOf(await record("CVE-0000-0001", site.sandbox))).toEqual(keysOf(await record(FULL)));
    expect(outcome(await site.call(`/cve/${FULL}`, site.sandbox))).toBe("404 cve_not_found");
    expect(outcome(await site.call("/cve", site.sandbox))).toBe("400 filter_required");
  });

  test.each([
    "GET /ip/203.0.113.7",
    "GET /ip/feed",
    "GET /ip/blocklist",
    "GET /status",
    "POST /scan",
    "POST /scan/sbom",
  ])(
    "%s asks it to register a real key",
    async (route) => {
      const [method, path] = route.split(" ");
      const answer = await site.call(path!, site.sandbox, { method });
      expect(outcome(answer)).toBe("403 sandbox_key");
      expect(answer.body.detail).toContain("register a real key");
      expect(answer.headers.get("x-snapshot-id")).toBeNull();
    },
  );
});
