import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { checkSnapshot, generateKeyPair } from "../../src/snapshot/mod.ts";
import { rollBack, trustKey, untrustKey } from "../../src/store/mod.ts";
import { tempDir } from "../support/program.ts";
import { builderKey, cvesSaying, makeSnapshot, repacked, resigned, source, withBytes } from "../support/snapshots.ts";
import { auditLog, dataDirWith, importFile, installedFolders, nextStartSays } from "./support.ts";

const removedKey = generateKeyPair();
const sources = [source("nvd", 10), source("kev", 2000)];
let dataDir: string;
let good: string;

beforeAll(async () => {
  dataDir = await dataDirWith();
  await importFile(dataDir, (await makeSnapshot(5, { sources })).file);
  await trustKey(dataDir, removedKey.publicKey);
  await untrustKey(dataDir, removedKey.id);
  good = await sixth({});
});

const sixth = async (options: object) => (await makeSnapshot(6, { sources, ...options })).file;
const withEntry = (name: string, bytes: Uint8Array) => repacked(good, (entries) => entries[name] = bytes);
const replaced = (file: string, from: string, to: string) =>
  withBytes(Buffer.from(readFileSync(file, "latin1").replaceAll(from, to), "latin1"));

const CASES: [what: string, code: string, says: string, make: () => string | Promise<string>][] = [
  ["is missing", "unreadable", "no such file", () => join(tempDir(), "absent.zip")],
  ["is a folder", "not_a_snapshot", "not a file", tempDir],
  ["is empty", "truncated", "truncated", () => withBytes("")],
  ["is no ZIP", "not_a_snapshot", "not a ZIP", () => withBytes("<html>Proxy error</html>")],
  ["is another ZIP", "not_a_snapshot", "no manifest.json", () => repacked(good, (all) => delete all["manifest.json"])],
  ["is unsigned", "unsigned", "unsigned", () => repacked(good, (all) => delete all["manifest.json.minisig"])],
  ["has an empty signature", "bad_signature", "not a minisign", () => withEntry("manifest.json.minisig", Buffer.of())],
  ["is signed by a stranger", "unknown_key", "not trusted", () => sixth({ key: generateKeyPair() })],
  [
    "is signed by a stranger under a trusted id",
    "bad_signature",
    "does not match its signature",
    () => sixth({ key: { ...generateKeyPair(), id: builderKey.id } }),
  ],
  ["is signed by a removed key", "removed_key", "was removed", () => sixth({ key: removedKey })],
  ["has a changed manifest", "bad_signature", "changed after", () => replaced(good, '"sequence": 6', '"sequence": 7')],
  ["has a changed payload", "payload_mismatch", "SHA-256", () => repacked(good, (all) => all["payload.db"][9999] ^= 1)],
  ["has no payload", "missing_entry", "is missing", () => repacked(good, (all) => delete all["payload.db"])],
  ["is cut short", "truncated", "truncated", () => withBytes(readFileSync(good).subarray(0, -30))],
  ["has bytes after it", "bad_container", "follow", () => withBytes(Buffer.concat([readFileSync(good), Buffer.of(0)]))],
  ["has bytes before it", "bad_container", "ZIP", () => withBytes(Buffer.concat([Buffer.of(0), readFileSync(good)]))],
  ["has an extra entry", "extra_entry", '"notes.txt"', () => withEntry("notes.txt", Buffer.of(1))],
  [
    "has a repeated entry",
    "repeated_entry",
    "repeated",
    () => replaced(withEntry("payload.xx", Buffer.of(1)), "payload.xx", "payload.db"),
  ],
  ["has an entry in a parent folder", "unsafe_entry", "escapes", () => withEntry("../state.json", Buffer.of(1))],
  ["has an entry with a full path", "unsafe_entry", "escapes", () => withEntry("/data/x", Buffer.of(1))],
  ["inflates past its signed size", "oversized", "signed size", () => withEntry("payload.db", Buffer.alloc(4 << 20))],
  ["has a huge manifest", "oversized", "inflates past", () => withEntry("manifest.json", Buffer.alloc(5 << 20))],
  ["is of another dataset", "wrong_name", '"lab"', () => sixth({ name: "lab" })],
  [
    "has a newer format",
    "newer_format",
    "Upgrade",
    () => resigned(good, (manifest) => Object.assign(manifest, { format: 3, payloads: "of another shape" })),
  ],
  ["names a strange payload", "bad_manifest", "payload", () => resigned(good, (m) => m.payloads[0].name = "other.db")],
  ["is older", "old_sequence", "older than the live 5", async () => (await makeSnapshot(4, { sources })).file],
  ["reuses a sequence", "reused_sequence", "other content", () => sixth({ sequence: 5 })],
  ["would not fit", "no_space", "too little disk", () => resigned(good, (m) => m.payloads[0].size = 2 ** 52)],
  ["lost a source", "shrunk", 'whole source "kev"', () => sixth({ sources: [source("nvd", 10)] })],
  ["lost much of a source", "shrunk", "2000 to 1799", () => sixth({ sources: [sources[0], source("kev", 1799)] })],
  ["lost records", "shrunk", "CVE records (10 to 8)", () => sixth({ cves: cvesSaying("v6", 8) })],
  ["misstates its rows", "content_mismatch", "content digest", () => resigned(good, (m) => m.rows.cve = 11)],
  [
    "misstates its digest",
    "content_mismatch",
    "content digest",
    () => resigned(good, (manifest) => manifest.content_digest = "0".repeat(64)),
  ],
  ["signs what is no database", "bad_payload", "not a Redoubt database", () =>
    resigned(good, (manifest, entries) => {
      const bytes = entries["payload.db"] = Buffer.alloc(5000, "x");
      Object.assign(manifest.payloads[0], { size: 5000, sha256: createHash("sha256").update(bytes).digest("hex") });
    })],
  [
    "is a delta from another base",
    "wrong_base",
    "needs the base sequence 6",
    async () => (await makeSnapshot(7, { sources, base: good })).delta,
  ],
];

test.each(CASES)("a file that %s is refused as %s, and nothing changes", async (_, code, says, make) => {
  const before = [readFileSync(join(dataDir, "state.json"), "utf8"), installedFolders(dataDir)];
  const file = await make();
  const refusal = await importFile(dataDir, file).catch((error) => error);
  expect(refusal).toMatchObject({ code, message: expect.stringContaining(says) });
  expect(refusal.message).toMatch(new RegExp(`^Cannot import "${file}": .+\\.$`));
  expect([readFileSync(join(dataDir, "state.json"), "utf8"), installedFolders(dataDir)]).toEqual(before);
  expect(auditLog(dataDir).at(-1)).toMatchObject({ event: "snapshot_refused", code, file });
});

test("after all those refusals the live snapshot is served, and a good file is taken, whoever zipped it", async () => {
  expect(await nextStartSays(dataDir)).toBe("v5");
  await importFile(dataDir, repacked(good, () => {}));
  expect(await nextStartSays(dataDir)).toBe("v6");
});

test("damage at 300 seeded places never changes what is served", async () => {
  const dataDir = await dataDirWith(1);
  const { file, manifest } = await makeSnapshot(2);
  const bytes = readFileSync(file);
  const places = fc.sample(fc.tuple(fc.nat(bytes.length - 1), fc.nat(7)), { seed: 1, numRuns: 300, unbiased: true });
  let refused = 0;
  for (const [at, bit] of places) {
    const copy = Buffer.from(bytes);
    copy[at] ^= 1 << bit;
    const outcome = await importFile(dataDir, withBytes(copy)).catch((error) => error);
    if (outcome instanceof Error) {
      expect(outcome.code, `byte ${at}`).toMatch(/^(?!failed)[a-z_]+$/);
      refused++;
      continue;
    }
    // Only the likes of a ZIP timestamp or the untrusted comment can differ in a file that is taken.
    expect(outcome.manifest, `byte ${at}`).toEqual(manifest);
    expect(await nextStartSays(dataDir)).toBe("v2");
    await rollBack(dataDir);
  }
  expect(refused).toBeGreaterThan(250);
  expect(await nextStartSays(dataDir)).toBe("v1");
});

test("no cut or splice crashes the container's reader", async () => {
  const bytes = readFileSync(good);
  // Most of the structure is in the directory at the end.
  const place = fc.oneof(fc.nat(bytes.length), fc.integer({ min: bytes.length - 220, max: bytes.length }));
  await fc.assert(
    fc.asyncProperty(place, fc.nat(8), fc.uint8Array({ maxLength: 8 }), fc.boolean(), async (at, cut, added, same) => {
      const spliced = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + (same ? added.length : cut))]);
      const outcome = await checkSnapshot(withBytes(spliced), [builderKey.publicKey]).catch((error) => error);
      if (outcome instanceof Error) expect(outcome.code).toMatch(/^(?!failed)[a-z_]+$/);
      else expect(outcome.sequence).toBe(6);
    }),
    { seed: 1, numRuns: 300 },
  );
});
