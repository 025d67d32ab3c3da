import { Buffer } from "node:buffer";
import { beforeAll, describe, expect, test } from "vitest";
import { FINGERPRINT, openSite, outcome, type Site, tally } from "./site.ts";
import { BULK, FULL, LIKELY, UNSCORED } from "./sources.ts";

const MIB = 2 ** 20;

let site: Site;
beforeAll(async () => void (site = await openSite()));

const widget = (version?: string | null, more = {}) => ({ vendor: "acme_corp", product: "widget", version, ...more });
const system = (n: number) => `system-${n}`.padEnd(16, "-");
const cycloneDx = {
  bomFormat: "CycloneDX",
  specVersion: "1.5",
  components: [{ type: "library", name: "left-padder", version: "1.0.0", purl: "pkg:npm/left-padder@1.0.0" }],
};

describe("findings", () => {
  test("KEV rows come first and then by EPSS, each with its score, its fix and its reason", async () => {
    const { body, headers } = await site.scan([widget("1.1")]);
    const row = {
      slug: "widget",
      version: "1.1",
      matched_by: expect.objectContaining({ source: expect.any(String), range: expect.any(String) }),
    };
    expect(body).toMatchObject({ matched_cves: 3, checked: 1, unchecked: [] });
    expect(body.results).toEqual([
      {
        ...row,
        cve_id: FULL,
        cvss: 9.8,
        severity: "CRITICAL",
        epss: 0.2,
        cisa_kev: true,
        has_exploit: true,
        patched_in: "1.4.2",
      },
      {
        ...row,
        cve_id: LIKELY,
        cvss: 5.3,
        severity: "MEDIUM",
        epss: 0.9,
        cisa_kev: false,
        has_exploit: false,
        patched_in: "1.5",
      },
      {
        ...row,
        cve_id: UNSCORED,
        cvss: null,
        severity: "NONE",
        epss: 0,
        cisa_kev: false,
        has_exploit: false,
        patched_in: "",
      },
    ]);
    expect(headers.get("x-snapshot-id")).toBeTruthy();
  });

  test("the fix is the installed branch's, and a rejected CVE never matches", async () => {
    expect((await site.scan([widget("2.0.1")])).body.results).toMatchObject([{ cve_id: FULL, patched_in: "2.0.5" }]);
    expect((await site.scan([widget("2.0.5")])).body).toMatchObject({
      matched_cves: 0,
      checked: 1,
      results: [],
      unchecked: [],
    });
  });

  test("slug and version come back byte for byte, in one row however often they were sent", async () => {
    const component = { vendor: "npm", product: "left-padder", slug: ' Ünï/"slug" ', version: "v1.0.0 ", unknown: 1 };
    const { body } = await site.post("/scan", {
      fingerprint: FINGERPRINT,
      components: [component, component],
      unknown: {},
    });
    expect(body.results).toMatchObject([{ slug: component.slug, version: "v1.0.0 ", patched_in: "1.3.0" }]);
    expect(body.matched_cves).toBe(1);
  });

  test("what can't be judged is unchecked with its reason, and fails nothing else", async () => {
    const odd = [widget("dev-main"), widget("1.*"), widget(undefined, { slug: "a" }), widget(null, { slug: "b" }), {
      vendor: "nobody",
      product: "nothing",
      version: "1",
    }, { vendor: "PyPI", product: "flask", version: "1.0" }];
    const { body } = await site.scan([...odd, widget("2.0.1")]);
    expect(body.unchecked.map(({ slug, version, reason }) => [slug, version, reason])).toEqual([
      ["widget", "dev-main", "version_not_comparable"],
      ["widget", "1.*", "version_not_comparable"],
      ["a", "", "version_missing"],
      ["b", "", "version_missing"],
      ["nothing", "1", "unknown_product"],
      ["flask", "1.0", "no_data"],
    ]);
    expect(body).toMatchObject({ checked: 1, matched_cves: 1 });
  });

  test.each([[undefined], [null], [[]]])("components of %j check nothing, and say so", async (components) => {
    expect((await site.scan(components)).body).toMatchObject({
      matched_cves: 0,
      checked: 0,
      results: [],
      warnings: [expect.any(String)],
    });
  });

  test("consent is 204 for any valid key, even one with no credits", async () => {
    const { key } = await site.newKey({ plan: "payg", credits: 0 });
    for (const each of [key, site.sandbox]) {
      expect(await site.post("/scan/consent", "", each)).toMatchObject({ status: 204, text: "" });
    }
    expect((await site.post("/scan/consent", "", null)).status).toBe(401);
  });
});

describe("a faulty body", () => {
  const fingerprint = FINGERPRINT;
  test.each([
    ["", "The body is not valid JSON"],
    ["{", "The body is not valid JSON"],
    [[], "The body must be"],
    [{}, "fingerprint must"],
    [{ fingerprint: "fifteen-letters" }, "fingerprint must"],
    [{ fingerprint: 1234567890123456 }, "fingerprint must"],
    [{ fingerprint, components: {} }, "components must"],
    [{ fingerprint, components: [widget("1"), "x"] }, "components[1] must"],
    [{ fingerprint, components: [{ product: "widget" }] }, "components[0].vendor is required"],
    [{ fingerprint, components: [{ vendor: "acme" }] }, "components[0].product is required"],
    [{ fingerprint, components: [{ ...widget(), version: 1.1 }] }, "components[0].version must be a string"],
  ])("%j is a 422 that says %j", async (body, start) => {
    const answer = await site.post("/scan", body);
    expect([answer.status, answer.body.detail.slice(0, start.length)]).toEqual([422, start]);
  });

  test("20,000 components are scanned whole, and one more is refused", async () => {
    const components = Array.from({ length: 20_000 }, (_, n) => widget("2.0.1", { slug: String(n).padEnd(60) }));
    const { body } = await site.scan(components);
    expect([body.checked, body.matched_cves, new Set(body.results.map((row) => row.slug)).size]).toEqual([
      20_000,
      20_000,
      20_000,
    ]);
    expect((await site.scan([...components, widget("1")])).body.detail).toContain("components must hold at most 20000");
  });

  test("8 MiB is taken and a byte more is a 413, whether or not the length is declared", async () => {
    const ofSize = (size: number) => Buffer.from(JSON.stringify({ fingerprint }).padEnd(size));
    const declared = (size: number) => site.call("/scan", site.pro, { method: "POST", body: ofSize(size) });
    const chunked = (size: number) =>
      site.call("/scan", site.pro, { method: "POST", body: new Blob([ofSize(size)]).stream(), duplex: "half" });
    for (const send of [declared, chunked]) {
      expect([outcome(await send(8 * MIB)), outcome(await send(8 * MIB + 1))]).toEqual(["200", "413 body_too_large"]);
    }
  });

  test.each([
    ["nested 65 deep", `{"fingerprint":"${fingerprint}","x":${"[".repeat(64)}${"]".repeat(64)}}`, "422 json_too_deep"],
    ["nested 64 deep", `{"fingerprint":"${fingerprint}","x":${"[".repeat(63)}${"]".repeat(63)}}`, "200"],
    ["of a million values", `[${"0,".repeat(1_000_001)}0]`, "422 json_too_large"],
    [
      "with an endless slug",
      { fingerprint, components: [widget("1", { slug: "x".repeat(8193) })] },
      "422 validation_error",
    ],
  ])("one %s", async (_, body, expected) => expect(outcome(await site.post("/scan", body))).toBe(expected));

  test("a compressed one is refused as such", async () => {
    const answer = await site.call("/scan", site.pro, {
      method: "POST",
      body: "x",
      headers: { "content-encoding": "gzip" },
    });
    expect(outcome(answer)).toBe("415 unsupported_encoding");
  });
});

describe("slots", () => {
  test.each([["standard", 1], ["pro", 5], ["solo", 1], ["team", 5], ["agency", 25], ["payg", 30]] as const)(
    "of 30 systems that scan at once with a %s key, %i are let in, and can come back",
    async (plan, slots) => {
      const { key } = await site.newKey({ plan });
      const round = () => Promise.all(Array.from({ length: 30 }, (_, n) => site.scan([widget("1.1")], key, system(n))));
      const first = await round();
      expect(tally(first)).toEqual(slots < 30 ? { 200: slots, "403 no_free_slot": 30 - slots } : { 200: 30 });
      expect((await round()).map(outcome)).toEqual(first.map(outcome));
    },
  );

  test("a fingerprint's time and signature are no part of its slot, and are not checked", async () => {
    const { key } = await site.newKey({ plan: "solo" });
    for (const tail of [`.1.${"a".repeat(20)}`, `.9999999999.${"0".repeat(20)}`, ""]) {
      expect((await site.scan([], key, FINGERPRINT + tail)).status).toBe(200);
    }
    expect((await site.scan([], key, `${FINGERPRINT}.other`)).status).toBe(403);
  });

  test("a refused scan takes no slot, and the lack of one is reported before a faulty component", async () => {
    const { id, key } = await site.newKey({ plan: "solo" });
    expect((await site.scan([{}], key, system(1))).status).toBe(422);
    expect((await site.post("/scan?snapshot=old", { fingerprint: system(2) }, key)).status).toBe(409);
    expect((await site.scan([], key, system(3))).status).toBe(200);
    const answer = await site.scan([{}], key, system(1));
    expect(outcome(answer)).toBe("403 no_free_slot");
    expect(answer.body.detail).toContain(`redoubt key free-slot ${id}`);
  });
});

describe("an SBOM", () => {
  const spdx = {
    spdxVersion: "SPDX-2.3",
    packages: [{
      name: "left-padder",
      versionInfo: "1.0.0",
      externalRefs: [{
        referenceCategory: "PACKAGE-MANAGER",
        referenceType: "purl",
        referenceLocator: "pkg:npm/left-padder@1.0.0",
      }],
    }],
  };
  test.each([["CycloneDX", cycloneDx], ["SPDX", spdx]])("in %s it is answered like any scan", async (_, document) => {
    expect((await site.post("/scan/sbom", document)).body).toMatchObject({
      checked: 1,
      results: [{ version: "1.0.0", patched_in: "1.3.0" }],
    });
  });

  test.each([
    ["/scan/sbom", { components: [] }, "422 invalid_inventory"],
    ["/scan/sbom", "<bom/>", "422 invalid_inventory"],
    ["/scan/sbom", "{", "422 invalid_json"],
    ["/scan/sbom?fingerprint=short", cycloneDx, "422 validation_error"],
  ])(
    "%s with %j is %s",
    async (path, document, expected) => expect(outcome(await site.post(path, document))).toBe(expected),
  );

  test("it too may hold only 20,000 components", async () => {
    const components = Array.from({ length: 20_001 }, (_, n) => ({ name: `p${n}`, version: "1" }));
    const { status, body } = await site.post("/scan/sbom", { ...cycloneDx, components });
    expect([status, body.detail]).toEqual([422, expect.stringContaining("at most 20000")]);
  });

  test("it takes the slot of its fingerprint, and those with none share one", async () => {
    const { key } = await site.newKey({ slots: 2 });
    await site.scan([], key, system(1));
    const statuses = [];
    for (const query of [`fingerprint=${system(1)}`, "", "", `fingerprint=${system(2)}`]) {
      statuses.push((await site.post(`/scan/sbom?${query}`, cycloneDx, key)).status);
    }
    expect(statuses).toEqual([200, 200, 200, 403]);
  });
});

test("a scan with tens of thousands of findings is answered whole, and lookups are answered meanwhile", async () => {
  const components = Array.from({ length: 300 }, (_, n) => ({ vendor: "bulk", product: "thing", version: `1.${n}` }));
  let isScanning = true;
  const scanning = site.scan(components).finally(() => isScanning = false);
  const lookups = [];
  while (isScanning) lookups.push(await site.call(`/cve/${FULL}`));
  expect((await scanning).body).toMatchObject({
    matched_cves: 300 * BULK.length,
    results: { length: 300 * BULK.length },
  });
  expect(tally(lookups)).toEqual({ 200: lookups.length });
});
