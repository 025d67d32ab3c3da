import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { differingRows } from "../../src/builder/diff.ts";
import { formatPublicKey, generateKeyPair } from "../../src/snapshot/mod.ts";
import { epssFile, kevCatalogue, nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { run } from "../support/program.ts";
import { KEY, release } from "../support/releases.ts";

const [SAME, RESCORED, GONE, NEW, ALSO_NEW] = [1, 2, 3, 4, 5].map((number) => `CVE-2024-000${number}`);
const diff = (...args) => run(["snapshot", "diff", ...args]);
const keyFile = (key) => join(writeFiles({ pub: formatPublicKey(key.publicKey) }), "pub");

let before, after;
beforeAll(async () => {
  before = await release(1, {
    files: {
      "nvd.json": nvdFeed([nvdCve(SAME), nvdCve(RESCORED, { score: 5 }), nvdCve(GONE)]),
      "epss.csv": epssFile({ [SAME]: 0.1, [RESCORED]: 0.2 }),
      "torbulkexitlist": "45.1.1.1\n45.1.1.2\n45.1.1.3\n",
      "log4j.txt": "45.1.1.3\n",
    },
  });
  const added = [nvdCve(NEW, { description: "Red \u001b[31m text\nNew in KEV: 9" }), nvdCve(ALSO_NEW)];
  after = await release(2, {
    base: before,
    files: {
      "nvd.json": nvdFeed([nvdCve(SAME), nvdCve(RESCORED, { score: 9.8 }), ...added]),
      "kev.json": kevCatalogue([RESCORED, NEW]),
      "epss.csv": epssFile({ [SAME]: 0.1, [RESCORED]: 0.9 }),
      "torbulkexitlist": "45.1.1.1\n45.1.1.3\n2a01:4f8::1\n",
    },
  });
});

test.each(["full", "delta"])("--json lists every change, given the %s file", async (kind) => {
  const result = JSON.parse((await diff(before.full, after[kind], "--json", "--trust", keyFile(KEY))).stdout);
  const ids = Object.fromEntries(Object.keys(result.counts).map((name) => [name, result[name].map(({ id }) => id)]));
  expect(ids).toMatchObject({
    kev_added: [RESCORED, NEW],
    kev_removed: [],
    cves_added: [NEW, ALSO_NEW],
    cves_removed: [GONE],
    cves_changed: [RESCORED],
    addresses_added: ["2a01:4f8::1"],
    addresses_removed: ["45.1.1.2"],
    addresses_changed: ["45.1.1.3"],
  });
  expect(result).toMatchObject({
    signatures_checked: true,
    same_content: false,
    counts: { cves_added: 2 },
    cves_changed: [{ fields: { cvss_score: { from: 5, to: 9.8 }, cisa_kev: { from: false, to: true } } }],
    addresses_changed: [{ fields: { sources: { from: ["critical_path_log4j", "tor_exits"], to: ["tor_exits"] } } }],
    epss_changed: [{ id: RESCORED, fields: { epss: { from: 0.2, to: 0.9 } } }],
  });
  expect(result.sources.slice(0, 2)).toMatchObject([{ id: "critical_path_log4j", to: null }, {
    id: "kev",
    from: null,
  }]);
});

test("the text puts KEV first, is bounded, and keeps an upstream's text harmless", async () => {
  const { status, stdout } = await diff(before.full, after.full, "--limit", "1");
  expect(status).toBe(0);
  expect(stdout.match(/^[A-Z][\w ]+: \d+$/gm).slice(0, 3)).toEqual([
    "New in KEV: 2",
    "CVEs added: 2",
    "CVEs removed: 1",
  ]);
  expect(stdout).toMatch(/cvss_score 5 -> 9.8;.* MEDIUM -> CRITICAL/);
  expect(stdout).toContain("and 1 more");
  expect(stdout).not.toContain(ALSO_NEW);
  expect(stdout).not.toContain("\u001b");
});

test("a snapshot does not differ from itself", async () => {
  expect((await diff(before.full, before.full)).stdout).toMatch(/\n\nThe two hold the same records.\n$/);
});

test.each([
  ["an untrusted key", () => [before.full, after.full, "--trust", keyFile(generateKeyPair())], "not trusted"],
  ["a delta first", () => [after.delta, after.full], "Give a full snapshot"],
  ["a delta on another base", () => [after.full, after.delta], "a delta on sequence 1"],
  ["a changed payload", () => {
    const bytes = readFileSync(after.full);
    bytes[bytes.length - 600] ^= 1;
    return [before.full, join(writeFiles({ bad: bytes }), "bad")];
  }, "Cannot read"],
])("%s is refused, with no partial answer", async (_, args, words) => {
  expect(await diff(...args(), "--json")).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(words) });
});

test("the rows that differ turn one table into the other, whatever its keys", () => {
  const key = fc.string({ unit: fc.constantFrom("a", "b", "\uff5e", "😀"), maxLength: 2 });
  const table = fc.dictionary(key, fc.constantFrom("1", "2"));
  const rows = (object) => Object.entries(object).sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  fc.assert(
    fc.property(table, table, (old, current) => {
      const result = { ...old };
      for (const { key, from, to } of differingRows(rows(old).values(), rows(current))) {
        expect([from, to]).toEqual([old[key], current[key]]);
        result[key] = to;
      }
      expect(result).toEqual({ ...current });
    }),
    { seed: 1, numRuns: 300 },
  );
});
