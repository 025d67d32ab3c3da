import fc from "fast-check";
import { expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { scanResponseSchema } from "../../src/model/mod.ts";
import { asFiles, cnaRecord, component, cve, osvPackage, osvRecord } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, epssFile, kevCatalogue, nvdCve, nvdFeed } from "../support/fixtures.ts";

const range = (from: string, fixed: string) =>
  cpeMatch("acme:widget", { versionStartIncluding: from, versionEndExcluding: fixed });
const many = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));

const { dataset } = await buildDataset({
  "nvd.json": nvdFeed([
    nvdCve(cve(1), { score: 9.8, matches: [range("1.0", "1.2"), range("2.0", "2.3")] }),
    nvdCve(cve(2), { matches: [range("1.0", "2.1")] }),
    nvdCve(cve(3), { matches: [cpeMatch("acme:widget", { versionEndIncluding: "1.1" })] }),
    ...many(
      1000,
      (index) => nvdCve(cve(1000 + index), { matches: [cpeMatch("acme:sieve", { versionEndExcluding: "2" })] }),
    ),
  ]),
  "kev.json": kevCatalogue([cve(3), cve(5)]),
  "epss.csv": epssFile({ [cve(1)]: 0.1, [cve(2)]: 0.5, [cve(3)]: 0.01 }),
  ...asFiles([
    cnaRecord(cve(4), "Acme:Widget", [{ version: "See the bulletin" }]),
    osvRecord(cve(6), [osvPackage("Debian:12", "widget", "introduced 0, fixed 1.0-2")]),
    osvRecord("GHSA-1", [osvPackage("npm", "widget", "introduced 0, fixed 1.0.0")]),
    osvRecord("GHSA-2", [osvPackage("npm", "redis", "introduced 0, fixed 3.1.1")], { aliases: [cve(7)] }),
    osvRecord("GHSA-3", [osvPackage("PyPI", "redis", "introduced 0, fixed 4.4.4")], { aliases: [cve(8)] }),
  ]),
});

test("KEV rows come first, then by EPSS, each once however often the component is sent", async () => {
  const answer = await scanComponents(dataset, many(2, () => component("acme|widget|1.1")));
  expect(answer.results.map(({ cve_id, cvss }) => [cve_id, cvss])).toEqual([[cve(3), null], [cve(2), null], [
    cve(1),
    9.8,
  ]]);
  expect(answer).toMatchObject({ matched_cves: 3, checked: 2, unchecked: [] });
});

test("the upgrade steps over a range that another flaw's fix lands in", async () => {
  const { upgrades } = await scanComponents(dataset, [component("acme|widget|1.1")]);
  expect(upgrades).toEqual([{ slug: "widget", version: "1.1", upgrade_to: "2.3", unfixed: 1 }]);
});

test("a few records with no usable versions leave a component checked, and are named", async () => {
  expect(await scanComponents(dataset, [component("acme|widget|3.0")])).toMatchObject({
    checked: 1,
    undecided: [{ slug: "widget", version: "3.0", ids: [cve(5), cve(4)], cisa_kev: true }],
    warnings: [expect.stringContaining(`${cve(5)} (KEV), ${cve(4)}`)],
  });
});

test.each([
  ["3.1.0", "3.1.1", undefined],
  ["3.1.1", "3.1.0", ["the version is 3.1.0, as its purl or CPE says"]],
])("a component at %s with a purl at %s is judged at both, and the answer says so", async (version, other, guesses) => {
  const listed = component(`npm|redis|${version}`, { purl: `pkg:npm/redis@${other}` });
  const { results, warnings } = await scanComponents(dataset, [listed]);
  expect(results.map((row) => [row.version, row.cve_id, row.matched_by.guesses])).toEqual([[version, cve(7), guesses]]);
  expect(warnings).toContainEqual(expect.stringContaining(`its purl or CPE says "${other}". Both were judged.`));
});

test("two ecosystems' packages of one name and version each get their own upgrade", async () => {
  const { results, upgrades } = await scanComponents(
    dataset,
    ["npm|redis|3.0.0", "PyPI|redis|3.0.0"].map((text) => component(text)),
  );
  expect(upgrades).toEqual([
    { slug: "redis", version: "3.0.0", package: "npm redis", upgrade_to: "3.1.1", unfixed: 0 },
    { slug: "redis", version: "3.0.0", package: "PyPI redis", upgrade_to: "4.4.4", unfixed: 0 },
  ]);
  expect(results.map((row) => [row.package, row.aliases])).toEqual([["npm redis", ["GHSA-2"]], ["PyPI redis", [
    "GHSA-3",
  ]]]);
});

test("a package that is sent once for each host has one row, with them all", async () => {
  const { results } = await scanComponents(
    dataset,
    ["a", "b"].map((host) => component("npm|redis|3.0.0", { hosts: [host] })),
  );
  expect(results).toMatchObject([{ hosts: ["a", "b"] }]);
});

test("unchecked components keep their order and their own spelling", async () => {
  const { checked, unchecked } = await scanComponents(
    dataset,
    ["Z|Z|1", "acme|widget|3", "acme|Widget", `a|${"x".repeat(9000)}|1`].map((text) => component(text)),
  );
  expect(checked).toBe(1);
  expect(unchecked).toMatchObject([
    { slug: "Z", version: "1", vendor: "Z", reason: "unknown_product" },
    { slug: "Widget", version: "", reason: "version_missing" },
    { reason: "unknown_product" },
  ]);
});

test("an empty scan says that nothing was checked", async () => {
  expect(await scanComponents(dataset, [])).toMatchObject({
    checked: 0,
    warnings: [expect.stringContaining("nothing was checked")],
  });
});

test("warnings are bounded, and say how many were left out", async () => {
  const { warnings, undecided } = await scanComponents(
    dataset,
    many(130, (index) => component(`acme|widget|3.${index}`, { cpe: `invalid ${index}` })),
  );
  expect([warnings.length, undecided!.length]).toEqual([101, 130]);
  expect(warnings.at(-1)).toMatch(/^31 more warnings/);
});

test.each([
  ["findings", many(3, (index) => component(`acme|sieve|1.${index}`))],
  ["flaws to judge", many(101, (index) => component(`acme|sieve|3.${index}`))],
])("a scan with too many %s is refused, not cut short", async (words, components) => {
  await expect(scanComponents(dataset, components, { findings: 2000, comparisons: 100_000 })).rejects.toMatchObject({
    code: "too_many_findings",
    message: expect.stringContaining(words),
  });
});

test("any components give a well-formed answer that accounts for each", async () => {
  const among = (...likely: string[]) =>
    fc.oneof(fc.constantFrom(...likely, "", "__proto__", "|"), fc.string({ unit: "binary" }));
  const arbitrary = fc.record({
    vendor: among("acme", "npm", "debian", "Debian:12", "rpm", "apk", "wordpress", "python", "a.b"),
    product: among("widget", "Acme Widget 1.0.0 (x64) ESR", "wordpress", "linux-image-1"),
    version: among("1.1", "1:1.0-1+deb12u1", "1.0-1.el9", "1-r0", "*", "1.0p1"),
    distro: among("debian-12", "12", "alpine"),
    purl: among("pkg:npm/widget@0.1.0", "pkg:deb/debian/widget@1?upstream=%", "pkg:rpm/x"),
    cpe: among("cpe:2.3:a:acme:widget:1.1\\", "cpe:/a:acme:widget:%zz"),
    source: among("widget"),
    slug: among("widget"),
  }, { requiredKeys: ["vendor", "product"] });
  await fc.assert(
    fc.asyncProperty(fc.array(arbitrary), async (components) => {
      const answer = scanResponseSchema.parse(await scanComponents(dataset, components));
      expect(answer.checked + answer.unchecked.length).toBe(components.length);
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("a package that was judged before is reported with this scan's hosts, and by this scan's release", async () => {
  const on = (host, ...others) =>
    scanComponents(dataset, [{ vendor: "dpkg", product: "widget", version: "1.0-1", hosts: [host] }, ...others]);
  const base = (version) => ({ vendor: "dpkg", product: "base-files", version });
  expect((await on("a", base("12.4"))).results).toMatchObject([{ cve_id: cve(6), hosts: ["a"] }]);
  expect((await on("b", base("12.4"))).results).toMatchObject([{ cve_id: cve(6), hosts: ["b"] }]);
  expect((await on("c", base("11.1"))).results).toEqual([]);
});
