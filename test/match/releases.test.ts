/** Releases that have ended or are guessed, packages that no advisory names, and what upstream's ranges add. */
import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { readInventory } from "../../src/inventory/mod.ts";
import { scanComponents, scanInventory } from "../../scripts/accuracy/scan.ts";
import { ReleaseHints } from "../../src/match/mod.ts";
import { asFiles, component, cve, osvPackage, osvRecord, outcome, secdbFile } from "../support/advisories.ts";
import { coverageOf } from "../support/coverage.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, nvdCve, nvdFeed } from "../support/fixtures.ts";

const filler = (year: number) => ({
  filler: { "1-r0": Array.from({ length: 200 }, (_, at) => `CVE-${year}-${5000 + at}`) },
});
const upstream = (number: number, name: string, bounds: object) =>
  nvdCve(cve(number), { matches: [cpeMatch(name, bounds)] });
const release = (status: string, rest = {}) => ({ releases: { bookworm: { status, urgency: "low", ...rest } } });

const { dataset } = await buildDataset({
  ...asFiles([
    coverageOf("Debian:11", "Debian:12", "AlmaLinux:9"),
    osvRecord(cve(33), [
      osvPackage("Debian:11", "signer", "introduced 0, fixed 2.5-1+deb11u1"),
      osvPackage("Debian:12", "signer", "introduced 0, fixed 2.9-1"),
    ]),
    osvRecord("ALSA-1", [osvPackage("AlmaLinux:9", "own", "introduced 0, fixed 1-2.el9")], { related: [cve(31)] }),
    secdbFile("v3.8", { ...filler(2018), curl: { "7.61.1-r3": ["CVE-2018-0001"] } }),
    secdbFile("v3.19", {
      ...filler(2024),
      curl: { "8.5.0-r0": [cve(2)], "8.0.0-r0": ["CVE-2012-0009"] },
      ssl: { "3.1.4-r0": [cve(3)] },
    }),
    secdbFile("v3.20", { ...filler(2024), ssl: { "3.1.4-r0": [cve(3)], "3.1.5-r0": [cve(4)] } }),
    secdbFile("edge", { ...filler(2024), ssl: { "3.3.0-r0": [cve(5)] } }),
    osvRecord(cve(10), [osvPackage("Debian:12", "nodejs", "introduced 0")]),
    osvRecord(cve(11), [osvPackage("Debian:12", "nodejs", "introduced 0")]),
    osvRecord(cve(20), [osvPackage("Debian:12", "tar", "introduced 0")]),
    osvRecord(cve(30), [
      osvPackage("Debian:11", "gcc-10", "introduced 0, fixed 10.2-2"),
      osvPackage("Debian:12", "gcc-10", "introduced 0"),
    ]),
  ]),
  "nvd.json": nvdFeed([
    upstream(3, "ssl:ssl", { versionEndExcluding: "3.9" }),
    upstream(6, "ssl:ssl", { versionStartIncluding: "3.1.5", versionEndExcluding: "3.1.7" }),
    upstream(7, "ssl:ssl", {}),
    upstream(8, "other:ssl", { versionEndExcluding: "9" }),
    ...Array.from({ length: 20 }, (_, at) => upstream(100 + at, "board:board", { versionEndExcluding: "8.3.1" })),
    nvdCve("CVE-2012-0009", { matches: [cpeMatch("haxx:curl", { versionEndExcluding: "1.0" })] }),
    upstream(32, "haxx:curl", { versionStartIncluding: "8.5.0", versionEndExcluding: "8.6.0" }),
    upstream(30, "mailer:mailer", { versionEndExcluding: "4.97" }),
    upstream(10, "nodejs:node.js", { versionEndExcluding: "20.12.1" }),
  ]),
  "tracker.json": {
    tar: {
      [cve(20)]: release("resolved", { fixed_version: "0" }),
      [cve(21)]: release("open", { nodsa: "Minor issue", nodsa_reason: "" }),
      [cve(22)]: release("resolved", { fixed_version: "1.34-2", urgency: "high**" }),
      [cve(23)]: release("undetermined"),
      [cve(24)]: { releases: [] },
      "TEMP-0000000-AB12CD": release("open", { urgency: "unimportant" }),
    },
  },
  "dists/bullseye/Packages": "Package: libgcc-s1\nSource: gcc-10\nVersion: 10.2-1\n",
  "dists/bookworm/Packages": ["base-passwd", "hostname", "libgcc-s1\nSource: gcc-12"]
    .map((name) => `Package: ${name}\nVersion: 1-1\n`).join("\n"),
  APKINDEX: "C:Q1a=\nP:libssl9\nV:3.1.5-r0\no:ssl\n\nC:Q1b=\nP:scanelf\nV:1.3-r0\no:pax-utils\n",
});

const scanOf = (text: string) => scanComponents(dataset, [component(text)]);
const undecidedIn = async (text: string) => (await scanOf(text)).undecided?.[0].ids ?? [];

test("in a release that has ended, the flaws that later ones fixed are undecided", async () => {
  const { undecided, warnings } = await scanOf("alpine 3.8|curl|7.61.1-r3");
  expect(undecided).toMatchObject([{ ids: [cve(2)] }]);
  expect(warnings).toContainEqual(expect.stringContaining("Alpine 3.8 have ended"));
  expect(await outcome(dataset, "alpine 3.8|ssl|1.0.2-r0")).toBe("no_data");
});

test("where the releases that a version may be of disagree, the flaw is undecided", async () => {
  expect(await undecidedIn("alpine|ssl|3.1.4-r0")).toEqual([cve(4)]);
  expect(await undecidedIn("alpine 3.19|ssl|3.1.4-r0")).toEqual([]);
});

test("upstream's ranges add the flaws that Alpine does not mention, with no fix", async () => {
  const { results, warnings } = await scanOf("alpine 3.20|libssl9|3.1.5-r0");
  expect(results).toMatchObject([{
    cve_id: cve(6),
    patched_in: "",
    source_package: "ssl",
    fix_state: "no fix listed",
  }]);
  expect(warnings).toEqual([expect.stringContaining("only flaws that have a fix")]);
});

test("another builder's package is judged by upstream, and is undecided where only Debian knows a flaw", async () => {
  expect(await outcome(dataset, "Debian:12|nodejs|20.11.0-1nodesource1")).toBe("10>20.12.1");
  expect(await scanOf("Debian:12|nodejs|20.20.2-1nodesource1"))
    .toMatchObject({ results: [], undecided: [{ ids: [cve(11)] }] });
});

const ALMA = "?distro=almalinux-9";
test.each([
  [`rpm/almalinux/mailer@4.96-1.el9${ALMA}`, "AlmaLinux", "clear"],
  [`rpm/almalinux/mailer@4.96-1.el9${ALMA}`, "Fedora Project", "30>4.97?"],
  [`rpm/almalinux/mailer@4.97-1.el9${ALMA}`, "Fedora Project", "clear"],
  [`rpm/epel/mailer@4.96-1.el9${ALMA}`, undefined, "30>4.97?"],
  [`rpm/almalinux/mailer@4.96-1.el9${ALMA}&repository_id=epel`, undefined, "30>4.97?"],
  [`rpm/almalinux/mailer@4.96-1.el9sat${ALMA}`, "Red Hat, Inc.", "30>4.97?"],
  [`rpm/almalinux/tool@1-1.el9${ALMA}`, "Acme", "unknown_product"],
  [`rpm/almalinux/own@1-3.el9.remi${ALMA}`, undefined, "no_data"],
  [`rpm/almalinux/board-ce@8.3.0-1.el9${ALMA}`, undefined, "version_not_comparable"],
  [`rpm/almalinux/board-ce@8.3.1-1.el9${ALMA}`, undefined, "clear"],
  [`rpm/almalinux/board@8.3.0-1.el9${ALMA}`, "AlmaLinux", "clear"],
  ["deb/debian/signer@2.8-1~bpo11+1?distro=debian-11", undefined, "version_not_comparable"],
  ["deb/debian/signer@2.9-1~bpo11+1?distro=debian-11", undefined, "clear"],
  ["deb/debian/nodejs@20.11.0-1~bpo12+1?distro=debian-12", undefined, "10>20.12.1"],
])("pkg:%s from %s gives %s", async (purl, supplier, expected) => {
  expect(await outcome(dataset, "|", { purl: `pkg:${purl}`, supplier })).toBe(expected);
});

test.each([
  ["AlmaLinux", [cve(30)]],
  ["The authors of own", []],
])("in an SBOM that has packages published by %s, another publisher's has %j", async (publisher, expected) => {
  const components = [["own@1-3.el9", publisher], ["mailer@4.96-1.el9", "Mailer Ltd"]].map(([name, publisher]) => (
    { type: "library", name: name.split("@")[0], publisher, purl: `pkg:rpm/almalinux/${name}${ALMA}` }
  ));
  const sbom = JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.5", components });
  const { results } = await scanInventory(dataset, await readInventory(Buffer.from(sbom)));
  expect(results.map(({ cve_id }) => cve_id)).toEqual(expected);
});

test("dnf's list shows a package from EPEL", async () => {
  const list = "Installed Packages\nown.x86_64 1-3.el9 @baseos\nmailer.x86_64 4.96-1.el9 @epel\n";
  const { results } = await scanInventory(dataset, await readInventory(Buffer.from(list), { distro: "almalinux-9" }));
  expect(results).toMatchObject([{ cve_id: cve(30) }]);
});

test("an Alpine release has ended once there are four newer ones", async () => {
  const { dataset } = await buildDataset(
    asFiles([16, 17, 18, 19, 20].map((minor) => secdbFile(`v3.${minor}`, filler(2024)))),
  );
  expect(["3.16", "3.17"].map((release) => dataset.products.lastYearOf(`Alpine:${release}`))).toEqual([
    2024,
    undefined,
  ]);
});

test("the advised version leaves what upstream's ranges add", async () => {
  const { upgrades } = await scanOf("alpine 3.19|curl|8.4.0-r0");
  expect(upgrades).toMatchObject([{ upgrade_to: "8.5.0-r0", leaves: [cve(32)] }]);
});

test("Debian's tracker outranks its OSV copy, and says why a flaw is not fixed", async () => {
  const { results, advisories, undecided, upgrades } = await scanOf("Debian:12|tar|1.34-1");
  expect(results.sort((a, b) => a.cve_id.localeCompare(b.cve_id))).toMatchObject([
    { cve_id: cve(21), fix_state: "no-dsa", distro_rating: "low", source_package: "tar" },
    { cve_id: cve(22), patched_in: "1.34-2", distro_rating: "high" },
  ]);
  expect(advisories).toMatchObject([{ advisory_id: "TEMP-0000000-AB12CD", distro_rating: "unimportant" }]);
  expect(undecided).toMatchObject([{ ids: [cve(23)] }]);
  expect(upgrades).toMatchObject([{ source_package: "tar" }]);
});

test.each([
  ["Debian:11|libgcc-s1|10.2-1", "30>10.2-2"],
  ["Debian:12|libgcc-s1|12.2-1", "unknown_product"],
  ["Debian:12|hostname|1-1", "unknown_product"],
])("%s gives %s", async (text, expected) => {
  expect(await outcome(dataset, text)).toBe(expected);
});

test.each([
  ["deb/debian/hostname@1-1?distro=debian-12", "clear"],
  ["deb/debian/libfoo1@1-1?distro=debian-12&upstream=foo", "clear"],
  ["deb/debian/browser-stable@120.0-1?distro=debian-12&upstream=browser-stable", "unknown_product"],
  ["deb/debian/docker-ce-cli@24.0-1~debian.12~bookworm?distro=debian-12&upstream=docker-ce", "unknown_product"],
  ["deb/debian/libfoo1@1-1?distro=debian-11", "unknown_product"],
  ["deb/debian/hostname@1-1", "unknown_product"],
  ["apk/alpine/scanelf@1.3-r0?distro=alpine-3.20.1", "clear"],
  ["apk/alpine/scanelf@1.3-r0?distro=alpine-3.8.1", "no_data"],
])("pkg:%s, which no advisory names, gives %s", async (purl, expected) => {
  expect(await outcome(dataset, "|", { purl: `pkg:${purl}` })).toBe(expected);
});

test("hints are the same after being written and read", () => {
  const hints = new ReleaseHints();
  const versions = ["1-1+deb11u1", "1-1+deb12u1", "2-1+deb11u1", "1-1ubuntu1", "1-1.el9"];
  for (const version of versions) hints.add({ product: "x", version, source: "y" });
  hints.add({ product: "base-files", version: "12.4" });
  const copy = ReleaseHints.parse(`${hints}`);
  expect(`${copy}`).toBe(`${hints}`);
  expect([copy.system.release, copy.commonest(() => true).release, copy.givesSources]).toEqual(["12", "11", true]);
});
