import { Buffer } from "node:buffer";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { Watcher } from "../../src/appliance/watch.ts";
import { generateKeyPair } from "../../src/snapshot/mod.ts";
import { rollBack, trustKey } from "../../src/store/mod.ts";
import { auditLog, dataDirWith, importFile, keptSequences, startInProcess } from "../store/support.ts";
import { tempDir } from "../support/program.ts";
import { cvesSaying, makeSnapshot, repacked } from "../support/snapshots.ts";

/** A watcher that looks only when told to. */
async function watching(...sequences: number[]) {
  const [dataDir, folder] = [await dataDirWith(...sequences), join(tempDir(), "stick")];
  mkdirSync(folder);
  const warnings = new Map<string, string | undefined>();
  const hooks = { beforeImport: () => {} };
  const appliance = {
    importFile: async (file: string, options: object) => {
      hooks.beforeImport();
      await importFile(dataDir, file, options);
    },
    setWarning: (topic: string, message?: string) => void warnings.set(topic, message),
  };
  const watcher = new Watcher(dataDir, [folder], { appliance, log: () => {} });
  return {
    dataDir,
    folder,
    hooks,
    put: (file: string, name = basename(file)) => copyFileSync(file, join(folder, name)),
    look: async (times = 1) => {
      while (times-- > 0) await watcher.look();
      return (await keptSequences(dataDir))[0];
    },
    refusals: () => auditLog(dataDir).filter(({ outcome }) => outcome === "refused").map(({ code }) => code),
    warnings: () => [...warnings.values()].filter(Boolean),
  };
}

const fileOf = async (sequence: number, options = {}) => (await makeSnapshot(sequence, options)).file;

test("a server takes what is there at start, and from a folder that appears later", async () => {
  const [present, absent] = [tempDir(), join(tempDir(), "stick")];
  copyFileSync(await fileOf(1), join(present, "MAIN-1.ZIP"));
  const { says } = await startInProcess(await dataDirWith(), { watch: [absent, present] });
  await expect.poll(says).toBe("v1");
  mkdirSync(absent);
  copyFileSync(await fileOf(2), join(absent, "main-2.snapshot.zip"));
  await expect.poll(says).toBe("v2");
  expect(readdirSync(absent)).toEqual(["main-2.snapshot.zip"]);
});

test("of several files only the newest is imported, whatever they are called", async () => {
  const { put, look, refusals, warnings, dataDir } = await watching();
  for (const [sequence, name] of [[2, "z.zip"], [10, "a.zip"], [9, "m.zip"]] as const) {
    put(await fileOf(sequence), name);
  }
  await look(8);
  expect([await keptSequences(dataDir), refusals(), warnings()]).toEqual([[10], [], []]);
});

test("bad files block no good one, and each is reported once", async () => {
  const { put, look, refusals, warnings, folder } = await watching(1);
  put(await fileOf(2));
  put(await fileOf(3, { cves: cvesSaying("v3", 1) }));
  put(repacked(await fileOf(4), (entries) => entries["payload.db"][100] ^= 1));
  put(await fileOf(5, { key: generateKeyPair() }));
  put(await fileOf(6, { name: "lab" }));
  for (const name of ["photos.zip", "._main-2.snapshot.zip", "readme.txt"]) writeFileSync(join(folder, name), "other");
  expect(await look()).toBe(2);
  const reported = refusals();
  expect(new Set(reported)).toEqual(new Set(["unknown_key", "payload_mismatch", "shrunk", "wrong_name"]));
  await look(8);
  expect(refusals()).toEqual(reported);
  expect(warnings()).toEqual([expect.stringContaining("3 more")]);
  rmSync(folder, { recursive: true });
  await look();
  expect(warnings()).toEqual([]);
});

test.each([
  ["grows", (bytes: Buffer, length: number) => bytes.subarray(0, length)],
  ["has its full size at once", (bytes: Buffer, length: number) => Buffer.from(bytes).fill(0, length)],
])("a copy that %s is waited for", async (_, partial) => {
  const { look, refusals, folder } = await watching(1);
  const bytes = readFileSync(await fileOf(2));
  for (const length of [0, 2, 500, bytes.length - 30]) {
    writeFileSync(join(folder, "main-2.snapshot.zip"), partial(bytes, length));
    expect(await look()).toBe(1);
  }
  writeFileSync(join(folder, "main-2.snapshot.zip"), bytes);
  expect([await look(), refusals()]).toEqual([2, []]);
});

test("a copy that never ends is reported in the end", async () => {
  const { look, refusals, folder } = await watching(1);
  writeFileSync(join(folder, "main-2.snapshot.zip"), readFileSync(await fileOf(2)).subarray(0, 500));
  expect([await look(12), refusals()]).toEqual([1, ["truncated"]]);
});

test("a stick that is pulled mid-way is read again when it is back", async () => {
  const { put, look, hooks, folder } = await watching(1);
  const file = await fileOf(2);
  put(file);
  hooks.beforeImport = () => rmSync(folder, { recursive: true });
  expect(await look(2)).toBe(1);
  hooks.beforeImport = () => {};
  mkdirSync(folder);
  put(file);
  expect(await look()).toBe(2);
});

test("a failure that may pass is tried again, though not at every look", async () => {
  const { put, look, hooks } = await watching(1);
  put(await fileOf(2));
  hooks.beforeImport = () => {
    hooks.beforeImport = () => {};
    throw Object.assign(new Error("The disk is full."), { code: "no_space" });
  };
  expect([await look(5), await look(20)]).toEqual([1, 2]);
});

test("a refused file is taken once its key is trusted", async () => {
  const { put, look, dataDir, warnings } = await watching(1);
  const key = generateKeyPair();
  put(await fileOf(2, { key }));
  expect(await look()).toBe(1);
  await trustKey(dataDir, key.publicKey);
  expect([await look(), warnings()]).toEqual([2, []]);
});

test("a rollback is not undone by the same file, and a newer one is still taken", async () => {
  const { put, look, dataDir, refusals } = await watching(1);
  const file = await fileOf(2);
  put(file);
  await look();
  await rollBack(dataDir);
  put(file, "again.zip");
  expect([await look(3), refusals()]).toEqual([1, []]);
  put(await fileOf(3));
  expect(await look()).toBe(3);
});

test("a mistyped sequence that is still in the folder does not come back after --allow-older", async () => {
  const { put, look, dataDir } = await watching(1);
  put(await fileOf(999));
  await look();
  await importFile(dataDir, await fileOf(2), { allowOlder: true });
  put(await fileOf(3));
  expect(await look(2)).toBe(3);
});

test("a stick with nothing but an older file is reported", async () => {
  const { put, look, refusals } = await watching(5);
  put(await fileOf(4));
  expect([await look(3), refusals()]).toEqual([5, ["old_sequence"]]);
});

test("deltas are applied in order, and a gap names the base that is needed", async () => {
  const { put, look, warnings } = await watching();
  const chain = [await makeSnapshot(1)];
  for (const sequence of [2, 3, 4]) chain.push(await makeSnapshot(sequence, { base: chain.at(-1)!.file }));
  for (const file of [chain[0].file, chain[1].delta, chain[3].delta]) put(file);
  expect([await look(), warnings()]).toEqual([2, [expect.stringContaining("needs the base sequence 3")]]);
  put(chain[2].delta);
  expect([await look(), warnings()]).toEqual([4, []]);
});
