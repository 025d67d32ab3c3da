import { expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { asFiles, component, cve, osvPackage, osvRecord, outcome, overrideRecord } from "../support/advisories.ts";
import { coverageOf } from "../support/coverage.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, nvdCve, nvdFeed, VECTOR } from "../support/fixtures.ts";

const advisory = (number: number, affected: object[], rest = {}) =>
  osvRecord(`GHSA-${number}`, affected, { aliases: [cve(number)], ...rest });
const severity = [{ type: "CVSS_V3", score: VECTOR }];

const { dataset, cve: record } = await buildDataset({
  ...asFiles([
    coverageOf("npm"),
    advisory(1, [osvPackage("npm", "pad", "introduced 0, fixed 1.2.0, introduced 2.0.0, fixed 2.0.5")], { severity }),
    advisory(2, [osvPackage("npm", "@acme/ui", "introduced 1.0.0, last_affected 1.4.0", { versions: ["0.9.0"] })]),
    advisory(3, [osvPackage("npm", "pad", "introduced 0")], { withdrawn: "2024-04-01T00:00:00Z" }),
    advisory(4, [osvPackage("PyPI", "Zope.Interface", "fixed 3.1, introduced 3.0, fixed 2.1, introduced 2.0")]),
    advisory(5, [osvPackage("Maven", "org.acme:core", "introduced 0, fixed 2.0")], { related: [cve(99)] }),
    advisory(6, [osvPackage("Go", "example.com/mod", "introduced 0, fixed 0.0.0-20200101000000-abcdefabcdef")]),
    advisory(7, [osvPackage("Go", "stdlib", "introduced 1.21.0-0, fixed 1.21.5")]),
    advisory(8, [osvPackage("NuGet", "jQuery", "introduced 0, fixed 3.5.0")]),
    advisory(9, [osvPackage("Packagist", "acme/shop", "introduced 5.0.0, fixed 5.0.2")]),
    advisory(10, [osvPackage("crates.io", "tiny_http", "introduced 0.0.0-0, fixed 0.8.0")]),
    advisory(11, [osvPackage("npm", "pad", "introduced 0")]),
    advisory(12, [{
      package: { ecosystem: "PyPI", name: "hashed" },
      ranges: [{ type: "GIT", events: [{ fixed: "abc" }] }],
    }]),
    advisory(13, [osvPackage("RubyGems", "redis", "introduced 0, fixed 1.0")]),
    ...[40, 41, 42, 43].map((number) =>
      advisory(number, [osvPackage("PyPI", "django", `introduced ${number}, fixed ${number}.5`)])
    ),
    ...[40, 41, 42].map((number) => overrideRecord(cve(number), [cpeMatch(`djangoproject:django:${number}`)])),
    osvRecord("GHSA-none", [osvPackage("crates.io", "evil", "introduced 0, fixed 2.0.0")], { severity }),
    osvRecord("RUSTSEC-1", [osvPackage("crates.io", "evil", "introduced 0, fixed 2.0.0")], { aliases: ["GHSA-none"] }),
    overrideRecord(cve(20), [cpeMatch("acme:fresh:*:*:*:*:*:node.js", { versionEndExcluding: "2.0.0" })]),
    overrideRecord(cve(21), [cpeMatch("acme:pad:*:*:*:*:*:node.js", { versionEndExcluding: "9.0.0" })]),
    overrideRecord(cve(22), [cpeMatch("redis:redis", { versionEndExcluding: "7.0" })]),
  ]),
  "nvd.json": nvdFeed([nvdCve(cve(11), { vulnStatus: "Rejected" })]),
  "PYSEC-1.yaml":
    "id: PYSEC-1\naliases: [CVE-2024-0030]\naffected:\n- package: {name: tenth, ecosystem: PyPI}\n  ranges:\n" +
    "  - type: ECOSYSTEM\n    events:\n    - introduced: 0\n    - fixed: 1.10\n",
});

test.each([
  ["npm|pad|1.1.9", "1>1.2.0"],
  ["npm|pad|1.2.0", "clear"],
  ["NPM|pad|v2.0.1", "1>2.0.5"],
  ["npm|@acme/ui|1.4.0", "2"],
  ["npm|@acme/ui|1.4.1", "clear"],
  ["npm|@acme/ui|0.9.0", "2"],
  ["@acme|ui|1.4.0", "2"],
  ["pip|zope_interface|2.0.1", "4>2.1"],
  ["PyPI|zope-interface[test]|2.5", "clear"],
  ["python|Zope.Interface|3.0", "4>3.1"],
  ["PyPI|tenth|1.9", "30>1.10"],
  ["Maven|org.acme:core|2.0-rc1", "5>2.0"],
  ["org.acme|core|1.0", "5>2.0"],
  ["Go|example.com/mod|v0.0.0-20190101000000-abcdefabcdef", "6>0.0.0-20200101000000-abcdefabcdef"],
  ["golang|go|go1.21.3", "7>1.21.5"],
  ["NuGet|jquery|3.4.0", "8>3.5.0"],
  ["Packagist|Acme/Shop|v5.0", "9>5.0.2"],
  ["acme|shop|5.0.1", "9>5.0.2"],
  ["cargo|tiny-http|0.7.0", "10>0.8.0"],
  ["crates.io|evil|1.0.0", "GHSA-none>2.0.0"],
  ["npm|fresh|1.0.0", "20>2.0.0?"],
  ["PyPI|redis|2.0", "no_data"],
  ["RubyGems|redis|2.0", "clear"],
  ["redis|redis|0.5", "22>7.0"],
  ["djangoproject|django|43.1", "43>43.5?"],
  ["npm|pad|", "version_missing"],
  ["npm|pad", "version_missing"],
  ["npm|pad|1.*", "version_not_comparable"],
  ["Packagist|acme/shop|dev-main", "version_not_comparable"],
  ["Maven|org.acme:core|latest", "version_not_comparable"],
  ["PyPI|hashed|1.0", "version_not_comparable"],
  ["Hex|redis|1.0.0", "no_data"],
])("%s gives %s", async (text, expected) => {
  expect(await outcome(dataset, text)).toBe(expected);
});

test.each([
  [{ purl: "pkg:npm/%40acme/ui@1.2.0" }, "2"],
  [{ purl: "pkg:maven/org.acme/core@1.0?type=jar" }, "5>2.0"],
  [{ purl: "pkg:npm/pad@1.0.0", version: "1.2.0" }, "1>1.2.0?"],
  [{ purl: "pkg:pypi/redis@2.0", cpe: "cpe:2.3:a:redis:redis:2.0:*:*:*:*:*:*:*" }, "no_data"],
  [{ purl: "pkg:docker/redis@2.0" }, "no_data"],
  [{ purl: "pkg:generic/redis@2.0", cpe: "cpe:/a:redis:redis" }, "22>7.0"],
  [{ purl: "pkg:conan/redis@2.0", cpe: "cpe:/a:redis:redis" }, "22>7.0"],
  [{ purl: "nonsense", version: "2.0" }, "22>7.0"],
])("%j outranks the vendor and product, giving %s", async (members, expected) => {
  expect(await outcome(dataset, "redis|redis", members)).toBe(expected);
});

test("a finding says who decided, and how the advisory rates a CVE that nobody has scored", async () => {
  const { results } = await scanComponents(dataset, [component("npm|pad|2.0.1", { slug: " Pad " })]);
  expect(results).toEqual([{
    slug: " Pad ",
    version: "2.0.1",
    cve_id: cve(1),
    aliases: ["GHSA-1"],
    cvss: 9.8,
    patched_in: "2.0.5",
    epss: 0,
    cisa_kev: false,
    has_exploit: false,
    severity: "CRITICAL",
    advisory_rating: { cvss: 9.8, severity: "CRITICAL" },
    matched_by: { source: "osv", name: "pad", range: ">= 2.0.0, < 2.0.5", advisory: "GHSA-1" },
  }]);
});

test("an advisory with no CVE id is listed apart, with its score", async () => {
  expect(await scanComponents(dataset, [component("crates.io|evil|1.0.0")])).toMatchObject({
    matched_cves: 0,
    results: [],
    advisories: [{ advisory_id: "GHSA-none", summary: "The flaw of GHSA-none", cvss: 9.8, severity: "CRITICAL" }],
  });
});

test("a flaw that only CPE data gives a known package is told in a warning", async () => {
  const { warnings } = await scanComponents(dataset, [component("npm|pad|1.2.0")]);
  expect(warnings).toEqual([expect.stringContaining(cve(21))]);
});

test("a package that only another ecosystem's export names gets a warning", async () => {
  const jar = osvPackage("Maven", "org.acme:jar1", "fixed 1.0");
  const { dataset } = await buildDataset(
    asFiles([coverageOf("Maven"), advisory(1, [jar, osvPackage("npm", "@acme/ui", "fixed 1.0.0")])]),
  );
  const warningsOf = async (text: string) => (await scanComponents(dataset, [component(text)])).warnings;
  for (const text of ["npm|@acme/ui|2.0.0", "@acme|ui|2.0.0"]) {
    expect(await warningsOf(text)).toEqual([expect.stringContaining("few npm advisories")]);
  }
  expect(await warningsOf("Maven|org.acme:jar1|2.0")).toEqual([]);
});

test("a package that only the overlay names gets a warning", async () => {
  const { dataset } = await buildDataset({
    "overlay.json": {
      redoubt_overlay: 1,
      records: [{
        cve_id: cve(1),
        description: "Ours.",
        affected: [{ vendor: "npm", product: "pad", fixed: "1.0.0" }],
      }],
    },
  });
  const { warnings } = await scanComponents(dataset, [component("npm|pad|2.0.0")]);
  expect(warnings).toEqual([expect.stringContaining("no npm advisories")]);
});

test("an advisory makes a record for its CVE, unless it is withdrawn or the CVE is only related", () => {
  expect(record(cve(1))).toMatchObject({ description: "The flaw of GHSA-1", cvss_score: null });
  expect([record(cve(3)), record(cve(99))]).toEqual([undefined, undefined]);
});
