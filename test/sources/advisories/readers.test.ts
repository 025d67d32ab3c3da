import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCpe, parseRelease } from "../../../src/naming/mod.ts";
import { cvssBaseScore } from "../../../src/sources/advisories/cvss.ts";
import { readCnaAffected, readConfigurations } from "../../../src/sources/advisories/mod.ts";
import { readOsvAffected } from "../../../src/sources/advisories/osv_affected.ts";
import { readVersionText } from "../../../src/sources/advisories/version_text.ts";
import { slugInLinks } from "../../../src/sources/advisories/wordpress_slug.ts";
import { osvPackage, osvRecord, secdbFile } from "../../support/advisories.ts";
import { buildDataset } from "../../support/dataset.ts";

test.each([
  [">= 2.48.0, < 2.48.5", [{ from: "2.48.0", fixed: "2.48.5" }], []],
  ["< 2.0, >= 1.0", [{ from: "1.0", fixed: "2.0" }], []],
  [">=1.0 <1.5; >=2.0 <=2.3", [{ from: "1.0", fixed: "1.5" }, { from: "2.0", through: "2.3" }], []],
  ["7.0.1-5129 and earlier versions", [{ through: "7.0.1-5129" }], []],
  ["All versions prior to V5.5.", [{ fixed: "V5.5" }], []],
  ["versions 2.7 to 2.8.21", [{ from: "2.7", through: "2.8.21" }], []],
  ["Widget: 1.0, 1.1 SP2 and 1.2", [], ["1.0", "1.1 SP2", "1.2"]],
  ["= 3.1", [], ["3.1"]],
  ["all versions", [{}], []],
])("%j is read as %j and %j", (text, ranges, versions) => {
  expect(readVersionText(text, "Widget")).toEqual({ ranges, versions });
});

test.each(["QCA6335", "fixed in 2.0", "1.0, but not on Linux", "Gadget 1.0", ""])("%j is free text", (text) => {
  expect(readVersionText(text, "Widget")).toBeUndefined();
});

test.each([
  ["CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H", 10],
  ["CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:H/I:H/A:H", 8.1],
  ["CVSS:3.0/AV:N/AC:L/PR:L/UI:R/S:C/C:L/I:L/A:N", 5.4],
  ["CVSS:3.1/AV:L/AC:L/PR:L/UI:N/S:U/C:N/I:N/A:H/E:P", 5.5],
  ["CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N", 0],
  ["CVSS:3.1/AV:N/S:U", undefined],
  ["CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N", 9.3],
  ["CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N/E:U", 9.3],
  ["CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:N/VI:N/VA:N/SC:N/SI:N/SA:N", 0],
  ["AV:N/AC:L/Au:N/C:P/I:N/A:N", 5],
  ["CVSS:3.1/AV:Q/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H", undefined],
  ["CVSS:4.0/AV:Q/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N", undefined],
  ["medium", undefined],
])("%s scores %s", (vector, score) => {
  expect(cvssBaseScore(vector)?.score).toBe(score);
});

test.each([
  [
    ["https://plugins.trac.wordpress.org/changeset?old=1%40my-forms&new=2%40my-forms", "https://example.org/"],
    "my-forms",
  ],
  [["https://patchstack.com/database/Wordpress/Theme/astra/vulnerability/x"], "astra"],
  [["https://wordpress.org/plugins/one/", "https://wordpress.org/plugins/two/"], undefined],
])("the links %j are about %s", (links, slug) => {
  expect(slugInLinks(links)).toBe(slug);
});

test.each([
  ["cpe:2.3:a:acme:a\\:b\\\\:1.0\\+x:sp1:*:*:pro:php:*:*", ["acme", "a:b\\", "1.0+x", "sp1", "pro", "php"]],
  ["cpe:/a:acme:notepad%2b%2b:8::~~free~wordpress~~", ["acme", "notepad++", "8", "*", "free", "wordpress"]],
  ["cpe:2.3:a:acme", []],
])("%s has the fields %j", (name, fields) => {
  expect(Object.values(parseCpe(name) ?? {})).toEqual(fields);
});

test("no reader throws, whatever stands in any member", () => {
  const key = fc.constantFrom(
    ...("nodes children operator cpeMatch criteria vulnerable versionEndIncluding affected vendor product versions " +
      "version status lessThan changes at defaultStatus cpes package ecosystem name ranges events fixed").split(" "),
  );
  const leaf = fc.oneof(
    fc.constantFrom("AND", "cpe:2.3:a:a:b:1", "affected", "npm", "1.0", "*", true),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.dictionary(key, fc.oneof({ maxDepth: 4 }, leaf, tie("tree"), fc.array(tie("tree"), { maxLength: 2 })), {
      maxKeys: 8,
    }),
  }));
  const property = fc.property(tree, fc.string(), (value, text) => {
    const statements = [
      readConfigurations([value]),
      readCnaAffected({ affected: [value] }, [value]),
      readOsvAffected([value], false).statements,
    ];
    for (const { product } of statements.flat()) expect(product).not.toBe("");
    [readVersionText(text, text[0] ?? ""), parseCpe(`cpe:2.3:${text}`), parseCpe(`cpe:/${text}`), parseRelease(text)];
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("what can't be used is reported with its reason, and the rest is kept", async () => {
  const { report } = await buildDataset({
    "good.json": osvRecord("GHSA-1", [osvPackage("npm", "a", "introduced 0")]),
    "other.json": osvRecord("GHSA-2", [osvPackage("Android", "a", "introduced 0")]),
    "override.json": { _annotation: { cve_id: "CVE-2024-0001" }, cve: {} },
    "secdb.json": secdbFile("v3.20", { a: { "1-r0": ["CVE-46838"] } }),
  });
  expect(report.sources.flatMap(({ skipped }) => skipped.map(({ reason }) => reason)).sort())
    .toEqual(["ecosystem not supported", "no advisory id", "no usable configurations"]);
});

test("an advisory that has a CVE keeps its aliases, rated or not", async () => {
  const aliases = ["CVE-2024-1000", "PYSEC-2024-1"];
  const record = osvRecord("GHSA-aaaa-bbbb-cccc", [osvPackage("PyPI", "widget", "introduced 0, fixed 2.0")], {
    aliases,
  });
  const { dataset } = await buildDataset({ "a.json": record });
  expect(dataset.products.advisory("GHSA-aaaa-bbbb-cccc").aliases).toEqual(aliases);
});
