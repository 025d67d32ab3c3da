import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, cve5Record, epssFile, kevCatalogue, nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";

const ID = "CVE-2024-1000";
const good = nvdFeed([nvdCve(ID, { score: 7.5 })]);

test("the same inputs give the same payload, byte for byte, in any order", async () => {
  const dir = writeFiles({
    a: nvdFeed([nvdCve(ID, { description: "One.", matches: [cpeMatch("acme:widget:1.0")] }), nvdCve("CVE-2023-0007")]),
    b: nvdFeed([nvdCve(ID, { description: "Two.", matches: [cpeMatch("acme:widget:2.0")] })]),
    c: cve5Record("CVE-2025-0001"),
    d: kevCatalogue([ID, "CVE-2019-0001"]),
    e: epssFile({ [ID]: 0.1 }),
    f: epssFile({ [ID]: 0.2 }),
  });
  const paths = readdirSync(dir).map((name) => join(dir, name));
  const payload = async (paths: string[]) => readFileSync((await buildDataset({}, { paths })).payloadFile);
  const expected = await payload(paths);
  for (const order of fc.sample(fc.shuffledSubarray(paths, { minLength: paths.length }), { seed: 1, numRuns: 5 })) {
    expect((await payload(order)).equals(expected)).toBe(true);
  }
});

const LARGE_RECORD = JSON.stringify({ ...cve5Record(ID), padding: "some words ".repeat(100_000) });

test.each([
  ["a web page", "feed.json", "<!DOCTYPE html>\n<html><body>503</body></html>", /web page/],
  [
    "an object store's error",
    "feed.json.gz",
    '<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>',
    /web page/,
  ],
  ["a feed cut short", "feed.json", JSON.stringify(good).slice(0, -30), /truncated/],
  ["a catalogue cut short", "kev.json", JSON.stringify(kevCatalogue([ID])).slice(0, -30), /JSON/],
  ["a large record whose gzip is cut short", "record.json.gz", gzipSync(LARGE_RECORD).subarray(0, -30), /truncated/],
  ["an empty download", "feed.json.gz", "", /empty/],
  ["an error in place of an archive", "all.zip", "404: Not Found", /not an archive/],
  ["an error in place of a gzip file", "feed.json.gz", "404: Not Found", /not an archive/],
])("%s fails the build, by name", async (_, name, content, cause) => {
  const error = await buildDataset({ good, [name]: content }).catch((error) => error);
  expect(error.message).toContain(name);
  expect(error.message).toMatch(cause);
});

test("one bad record is reported and the rest are kept", async () => {
  const { report } = await buildDataset({
    feed: nvdFeed([nvdCve("CVE-24-1"), nvdCve(ID)]),
    "broken.json": JSON.stringify(cve5Record("CVE-2024-3000")).slice(0, -9),
  });
  expect(report.cves).toBe(1);
  expect(report.sources).toMatchObject([
    {
      id: "cve-list",
      read: 1,
      merged: 0,
      skipped: [{ reason: "unreadable record", example: expect.stringContaining("broken.json") }],
    },
    { id: "nvd", read: 2, merged: 1, skipped: [{ reason: "no valid CVE id", count: 1, example: "CVE-24-1" }] },
  ]);
  expect(report.coverage).toMatchObject({ description: 1, cvss_score: 0, epss: 0 });
});

test("an unknown file is named in a warning, and a licence is not", async () => {
  const { report } = await buildDataset({ good, "notes.txt": "Remember the milk", "LICENSE.txt": "Terms" });
  expect(report.warnings).toEqual([expect.stringContaining("notes.txt")]);
  expect(report.not_data).toEqual([expect.stringContaining("LICENSE.txt")]);
});

test("inputs with no record in them make no snapshot", async () => {
  await expect(buildDataset({ scores: epssFile({ [ID]: 0.1 }) })).rejects.toThrow(/hold no CVE, advisory or address/);
  await expect(buildDataset({}, { paths: ["no/such/folder"] })).rejects.toThrow(/"no\/such\/folder": there is no such/);
});

test("a source is as old as its longest-unconfirmed download, and a mistyped year does not freshen it", async () => {
  const origin = (fetched_at: string) => ({ source: "nvd", fetched_at });
  const { report } = await buildDataset({
    "nvd/a.json": nvdFeed([nvdCve(ID)], "2025-06-01T00:00:00"),
    "nvd/b.json": nvdFeed([nvdCve("CVE-2024-2000")], "2025-01-01T00:00:00"),
    "c.json": cve5Record(ID, { metadata: { dateUpdated: "2025-02-01T00:00:00Z" } }),
    "d.json": cve5Record("CVE-2024-2000", { metadata: { dateUpdated: "2925-02-01T00:00:00Z" } }),
    "redoubt-fetched.json": {
      format: 1,
      files: { "nvd/a.json": origin("2025-06-02T00:00:00Z"), "nvd/b.json": origin("2025-03-01T00:00:00Z") },
    },
  });
  expect(report.sources.map(({ id, date }) => [id, date.slice(0, 10)])).toEqual([["cve-list", "2025-02-01"], [
    "nvd",
    "2025-03-01",
  ]]);
});

test("a source is dated by its content, however new its download, and one with no dates is undated", async () => {
  const build = (fetched_at?: string) => {
    const origin = { source: "any", fetched_at, last_modified: "2024-01-02T00:00:00Z" };
    const affected = [{ package: { ecosystem: "npm", name: "a" }, versions: ["1.0.0"] }];
    return buildDataset({
      "nvd/a.json": nvdFeed([nvdCve(ID)], "2025-01-01T00:00:00"),
      "osv/b.json": { id: "GHSA-aaaa-bbbb-cccc", modified: "2024-01-01T00:00:00Z", affected },
      "list.txt": "45.1.1.1\n",
      "redoubt-fetched.json": {
        format: 1,
        files: fetched_at
          ? { "nvd/a.json": origin, "osv/b.json": origin, "list.txt": { source: "any", fetched_at: "2024-12-01" } }
          : {},
      },
    }, (dir) => ({ ipLists: [`scanner=${join(dir, "list.txt")}`] }));
  };
  const dates = ({ report }) => Object.fromEntries(report.sources.map(({ id, date }) => [id, date.slice(0, 10)]));
  const [june, july] = [await build("2025-06-01T00:00:00Z"), await build("2025-07-01T00:00:00Z")];
  expect(dates(june)).toMatchObject({ ghsa: "2024-01-01", nvd: "2025-01-01" });
  expect(Object.values(dates(june))).toContain("");
  expect(readFileSync(june.payloadFile).equals(readFileSync(july.payloadFile))).toBe(true);
});

test("records of any shape never crash the build", async () => {
  const junk = fc.sample(fc.jsonValue({ maxDepth: 3 }), { seed: 1, numRuns: 60 });
  const members = ["descriptions", "metrics", "weaknesses", "configurations", "references", "published", "vulnStatus"];
  const cnaMembers = ["descriptions", "metrics", "problemTypes", "affected", "references", "solutions"];
  const filled = (names: string[], value: unknown) => Object.fromEntries(names.map((name) => [name, value]));
  const values = junk.flatMap((value) => [value, [value]]);
  const { report } = await buildDataset({
    feed: nvdFeed(values.map((value, at) => nvdCve(`CVE-2024-${1000 + at}`, filled(members, value)))),
    ...Object.fromEntries(
      values.map((value, at) => [at, cve5Record(`CVE-2025-${1000 + at}`, { cna: filled(cnaMembers, value) })]),
    ),
  });
  expect(report.cves).toBe(2 * values.length);
});
