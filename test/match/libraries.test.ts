/** What registries' advisories and packages' names leave unsaid. */
import { expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import {
  asFiles,
  cnaRecord,
  component,
  cve,
  osvPackage,
  osvRecord,
  outcome,
  overrideRecord,
} from "../support/advisories.ts";
import { coverageOf } from "../support/coverage.ts";
import { buildDataset } from "../support/dataset.ts";

const flaw = (number: number, ecosystem: string, name: string, events: string, rest = {}, prefix = "GHSA") =>
  osvRecord(`${prefix}-${number}`, [osvPackage(ecosystem, name, events, rest)], { aliases: [cve(number)] });
const dated = (id: string, ...affected: Parameters<typeof osvPackage>) =>
  osvRecord(`GHSA-${id}`, [osvPackage(...affected)], { aliases: [id] });
const custom = (events: string) => ({ ecosystem_specific: { custom_ranges: osvPackage("", "", events).ranges } });
const lastKnown = (range: string) => ({ database_specific: { last_known_affected_version_range: range } });
const cpe = (name: string, target: string, bounds: object) => (
  { criteria: `cpe:2.3:a:${name}:*:*:*:*:*:${target}:*:*`, vulnerable: true, ...bounds }
);

const { dataset } = await buildDataset(asFiles([
  coverageOf("npm", "Maven"),
  flaw(1, "Go", "x.io/board", "introduced 0", custom("introduced 11.0.0, fixed 11.2.2")),
  flaw(2, "Go", "x.io/ranch", "introduced 2.0.0", custom("introduced 0, fixed 2.4.16, introduced 2.5.0, fixed 2.5.9")),
  flaw(3, "Go", "x.io/shard", "introduced 0, fixed 0.17.7", custom("introduced 0, fixed 17.0.7")),
  flaw(4, "Go", "x.io/chat", "introduced 0", custom("introduced 0, fixed 8.0.0-20240316060126-0123456789ab")),
  osvRecord("GO-26", [
    osvPackage("Go", "x.io/talk-server", "introduced 10.5.0, fixed 10.5.3", custom("introduced 9.11.0, fixed 9.11.6")),
    osvPackage("Go", "x.io/talk/server/v8", "introduced 0, fixed 8.0.0-20251028000919-0123456789ab"),
  ], { aliases: [cve(26)] }),
  flaw(5, "npm", "until", "introduced 0", { ...lastKnown("<= 1.4.0"), versions: ["1.4.0", "2.0.0"] }),
  flaw(6, "npm", "below", "introduced 1.0.0", lastKnown("< 2.0.0")),
  flaw(7, "npm", "limited", "introduced 1.0.0, limit 2.0.0"),
  flaw(8, "Go", "x.io/tea", "introduced 0, fixed 1.16.4"),
  flaw(9, "Go", "x.io/late", "introduced 1.10.0, fixed 1.16.4"),
  flaw(10, "Go", "x.io/ingress", "introduced 0"),
  overrideRecord(cve(10), [
    cpe("x:ingress", "go", { versionStartIncluding: "1.5.0", versionEndExcluding: "1.11.5" }),
    cpe("x:ingress", "go", { versionStartIncluding: "1.12.0", versionEndExcluding: "1.12.1" }),
  ]),
  flaw(11, "npm", "dead", "introduced 0"),
  overrideRecord(cve(11), [cpe("x:dead", "node.js", { versionEndIncluding: "1.0.0" })]),
  flaw(12, "PyPI", "twice", "introduced 0", {}, "PYSEC"),
  flaw(12, "PyPI", "twice", "introduced 0, fixed 2.0"),
  flaw(13, "Maven", "com.x:guava", "introduced 1.0, fixed 32.0.0-android"),
  flaw(14, "Maven", "org.x.logging:log-core", "introduced 2.0, fixed 2.15.0"),
  overrideRecord(cve(15), [cpe("org.x.logging:log-core", "maven", { versionEndExcluding: "2.25.0" })]),
  flaw(16, "Maven", "unit:unit", "introduced 4.7, fixed 4.13.1"),
  flaw(17, "Maven", "org.jenkins-ci.plugins:git", "introduced 0, fixed 5.0"),
  osvRecord("MAL-2024-1", [osvPackage("Maven", "io.evil:scribe", "introduced 0")]),
  flaw(24, "npm", "@x/kit", "introduced 0, fixed 1.0.0"),
  cnaRecord(cve(25), "X:Toolkit", [{ version: "0", lessThan: "2.0.0" }], { packageURL: "pkg:npm/%40x/kit" }),
  flaw(18, "Go", "x.io/pg/v5", "introduced 0, fixed 5.5.4"),
  flaw(19, "Go", "x.io/pg", "introduced 0"),
  flaw(20, "Go", "x.io/pg/pool", "introduced 0, fixed 1.1.0"),
  flaw(21, "GitHub Actions", "x/download", "introduced 4.0.0, fixed 4.1.3"),
  flaw(22, "Pub", "dio", "introduced 0, fixed 1.2.3+2"),
  overrideRecord(cve(23), [cpe("ssl:ssl", "*", { versionEndExcluding: "3.0.15" })]),
  ...[[40, 41, "introduced 0, fixed 1.0.0"], [41, 40, "introduced 0, fixed 1.1.0"]].map(([own, other, events]) =>
    osvRecord(`GHSA-${own}`, [osvPackage("npm", "again", events)], {
      aliases: [cve(40), cve(41), `GHSA-${other}`],
      references: [{ type: "ADVISORY", url: `https://nvd.nist.gov/vuln/detail/${cve(own)}` }],
    })
  ),
  flaw(42, "crates.io", "joined", "introduced 0, fixed 1.0.0"),
  osvRecord("RUSTSEC-43", [osvPackage("crates.io", "joined", "introduced 0, fixed 1.1.0")], {
    aliases: [cve(42), cve(43), cve(44)],
  }),
  dated("CVE-2013-0030", "PyPI", "nova", "introduced 0, fixed 2013.1.3"),
  dated("CVE-2017-0031", "PyPI", "nova", "introduced 0, fixed 16.0.4"),
  dated("CVE-2019-0032", "PyPI", "nova", "introduced 18.0.0, fixed 18.2.2"),
  dated("CVE-2019-0033", "PyPI", "home", "introduced 0, fixed 0.67.0"),
  dated("CVE-2023-0034", "PyPI", "home", "introduced 0, fixed 2023.9.0"),
  ...["Withdrawn Advisory: x", "Duplicate Advisory: x", "Withdrawn: x", "Duplicate keys crash it"].map((summary, at) =>
    osvRecord(`GHSA-title-${at}`, [osvPackage("npm", "titled", "introduced 0, fixed 2.0.0")], { summary })
  ),
  osvRecord("RUSTSEC-2020-1", [
    osvPackage("crates.io", "old", "introduced 0", { database_specific: { informational: "unmaintained" } }),
  ]),
]));

test.each([
  ["Go|x.io/board|v11.1.0", "1>11.2.2"],
  ["Go|x.io/board|v12.1.0", "clear"],
  ["Go|x.io/ranch|v1.6.0", "clear"],
  ["Go|x.io/ranch|v2.5.1", "2>2.5.9"],
  ["Go|x.io/ranch|v2.4.16", "clear"],
  ["Go|x.io/shard|v0.17.7", "clear"],
  ["Go|x.io/chat|v10.1.0", "4"],
  ["Go|x.io/chat|v8.0.0-20250101000000-0123456789ab", "clear"],
  ["Go|x.io/board|v10.4.0", "clear"],
  ["Go|x.io/talk-server|v9.5.0", "version_not_comparable"],
  ["Go|x.io/talk-server|v9.11.0", "26>9.11.6"],
  ["Go|x.io/talk-server|v9.11.6", "clear"],
  ["Go|x.io/talk-server|v10.2.0", "version_not_comparable"],
  ["Go|x.io/talk-server|v10.5.3", "clear"],
  ["Go|x.io/talk-server|v10.6.0", "clear"],
  ["npm|until|1.4.0", "5"],
  ["npm|until|2.0.0", "clear"],
  ["npm|below|1.9.9", "6"],
  ["npm|below|2.0.0", "clear"],
  ["npm|limited|1.5.0", "7>2.0.0"],
  ["npm|limited|2.0.0", "clear"],
  ["Go|x.io/tea|v0.0.0-20230301120000-0123456789ab", "8>1.16.4"],
  ["Go|x.io/tea|v0.0.0-20250301120000-0123456789ab", "version_not_comparable"],
  ["Go|x.io/tea|v0.0.0-20260301120000-0123456789ab", "clear"],
  ["Go|x.io/late|v0.0.0-20230301120000-0123456789ab", "version_not_comparable"],
  ["Go|x.io/ingress|v1.2.0", "10>1.11.5"],
  ["Go|x.io/ingress|v1.12.0", "10>1.12.1"],
  ["Go|x.io/ingress|v1.11.5", "clear"],
  ["npm|dead|2.0.0", "11?"],
  ["PyPI|twice|2.0", "clear"],
  ["Maven|com.x:guava|32.0.0", "clear"],
  ["Maven|com.x:guava|31.1-jre", "13>32.0.0-android"],
  ["Maven|org.x.logging:log-core|2.14.1", "14>2.15.0 15>2.25.0"],
  ["Maven|log-core|2.14.1", "14>2.15.0? 15>2.25.0?"],
  ["Maven|org.x.logging:log-core:jar|2.14.1", "14>2.15.0 15>2.25.0"],
  ["|log-core-2.16.0.jar", "15>2.25.0?"],
  ["X|log-core|2.16.0", "15>2.25.0?"],
  ["Other|log-core|2.16.0", "unknown_product"],
  ["npm|again|0.9.0", "40>1.0.0 41>1.1.0"],
  ["npm|again|1.0.0", "41>1.1.0"],
  ["crates.io|joined|0.9.0", "42>1.0.0 43>1.1.0 44>1.1.0"],
  ["crates.io|joined|1.0.0", "43>1.1.0 44>1.1.0"],
  ["Maven|git|4.0", "version_not_comparable"],
  ["Maven|scribe|8.0", "version_not_comparable"],
  ["npm|@x/kit|1.5.0", "25>2.0.0"],
  ["unit|unit|4.12", "16>4.13.1"],
  ["Pub|dio|1.2.3+1", "22>1.2.3+2"],
  ["Pub|dio|1.2.3+2", "clear"],
  ["PyPI|nova|29.0.1", "clear"],
  ["PyPI|nova|2013.1", "30>2013.1.3 31>16.0.4"],
  ["PyPI|home|0.118.0", "34>2023.9.0"],
  ["npm|titled|1.0.0", "GHSA-title-3>2.0.0"],
  ["npm|unheard-of|1.0.0", "unknown_product"],
])("%s gives %s", async (text, expected) => {
  expect(await outcome(dataset, text)).toBe(expected);
});

test.each([
  ["npm/unheard-of@1.0.0", "clear"],
  ["npm/x/kit@1.5.0", "25>2.0.0"],
  ["pypi/unheard-of@1.0.0", "no_data"],
  ["gem/unheard-of@1.0.0", "no_data"],
  ["maven/com.other/log-core@2.14.1", "clear"],
  ["maven/log-core/log-core@2.16.0", "15>2.25.0?"],
  ["maven/org.x.logging.core/log-core@2.16.0", "15>2.25.0?"],
  ["maven/unheard-of@1.0", "unknown_product"],
  ["golang/x.io/pg@v5.5.3#v5", "18>5.5.4"],
  ["golang/x.io/pg@v5.6.0#v5/conn", "clear"],
  ["golang/x.io/pg@v1.0.0#pool", "20>1.1.0"],
  ["golang/x.io/pg@v1.0.0#conn", "19?"],
  ["github/x/download@v4.1.2", "21>4.1.3"],
  ["github/x/download@v4.1.3", "clear"],
  ["github/x/download@v4", "version_not_comparable"],
])("pkg:%s gives %s", async (purl, expected) => {
  expect(await outcome(dataset, "|", { purl: `pkg:${purl}` })).toBe(expected);
});

test.each(["conda/ssl", "yocto/meta/ssl"])("pkg:%s, which has no advisories, is judged by its CPE", async (name) => {
  const names = { purl: `pkg:${name}@3.0.11`, cpe: "cpe:2.3:a:ssl:ssl:3.0.11:*:*:*:*:*:*:*" };
  expect(await outcome(dataset, "|", names)).toBe("23>3.0.15");
});

test("RustSec's notices are labelled", async () => {
  const { advisories } = await scanComponents(dataset, [component("cargo|old|1.0.0")]);
  expect(advisories).toMatchObject([{ advisory_id: "RUSTSEC-2020-1", notice: "unmaintained" }]);
});
