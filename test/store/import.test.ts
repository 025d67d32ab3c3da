import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as store from "../../src/store/mod.ts";
import { DAY_MS } from "../../src/base/mod.ts";
import { generateKeyPair } from "../../src/snapshot/mod.ts";
import { tempDir } from "../support/program.ts";
import { builderKey, cvesSaying, damage, makeSnapshot, repacked, resigned, source } from "../support/snapshots.ts";
import {
  auditLog,
  dataDirWith,
  importFile,
  installedFile,
  installedFolders,
  keptSequences,
  nextStartSays,
  startInProcess,
} from "./support.ts";

const importSequence = async (dataDir: string, sequence: number, options = {}) =>
  importFile(dataDir, (await makeSnapshot(sequence)).file, options);

describe("importing", () => {
  test("the last three snapshots are kept, and no more", async () => {
    const dataDir = await dataDirWith(1, 2, 3, 5);
    expect(await keptSequences(dataDir)).toEqual([5, 3, 2]);
    expect(installedFolders(dataDir)).toHaveLength(3);
  });

  test("the live snapshot again changes nothing, but a damaged copy of it is refused", async () => {
    const dataDir = await dataDirWith(1);
    const [before, { file }] = [installedFolders(dataDir), await makeSnapshot(1)];
    expect((await importFile(dataDir, file)).event.outcome).toBe("unchanged");
    expect(installedFolders(dataDir)).toEqual(before);
    const damaged = repacked(file, (entries) => entries["payload.db"][100] ^= 1);
    await expect(importFile(dataDir, damaged)).rejects.toMatchObject({ code: "payload_mismatch" });
  });

  test("the live snapshot again repairs its damaged files", async () => {
    const dataDir = await dataDirWith(1, 2);
    damage(installedFile(dataDir, 2, "payload.db"));
    expect((await importSequence(dataDir, 2)).event.outcome).toBe("imported");
    expect([await nextStartSays(dataDir), await keptSequences(dataDir)]).toEqual(["v2", [2, 1]]);
  });

  test("an older snapshot is refused even if it was live once", async () => {
    await expect(importSequence(await dataDirWith(1, 2), 1)).rejects.toMatchObject({ code: "old_sequence" });
  });

  test("--allow-older undoes a mistyped sequence, and is audited", async () => {
    const dataDir = await dataDirWith(1, 20240101);
    await importSequence(dataDir, 2, { allowOlder: true });
    expect(auditLog(dataDir).at(-1)).toMatchObject({ event: "snapshot_imported", sequence: 2, code: "allow_older" });
    await importSequence(dataDir, 3);
    await expect(importSequence(dataDir, 20240101, { via: "sync" })).rejects.toMatchObject({ code: "old_sequence" });
    expect(await nextStartSays(dataDir)).toBe("v3");
  });

  test("--allow-older counts on from the live snapshot after a rollback from the mistyped one", async () => {
    const dataDir = await dataDirWith(1, 999);
    await store.rollBack(dataDir);
    await expect(importSequence(dataDir, 2)).rejects.toThrow("--allow-older");
    await importSequence(dataDir, 1, { allowOlder: true });
    await importSequence(dataDir, 2);
    expect(await nextStartSays(dataDir)).toBe("v2");
  });

  test("a loss of 10% passes, and more needs --allow-shrink", async () => {
    const dataDir = await dataDirWith(1);
    await importFile(dataDir, (await makeSnapshot(2, { cves: cvesSaying("v2", 9) })).file);
    const { file } = await makeSnapshot(3, { cves: cvesSaying("v3", 2) });
    await expect(importFile(dataDir, file)).rejects.toThrow("--allow-shrink");
    expect((await importFile(dataDir, file, { allowShrink: true })).event.code).toBe("allow_shrink");
  });

  test("a rolling list may shrink by any amount, but not to nothing", async () => {
    const dataDir = await dataDirWith();
    const importWith = async (sequence: number, records: number) =>
      importFile(
        dataDir,
        (await makeSnapshot(sequence, { sources: [source("tor", records, { rolling: true })] })).file,
      );
    await importWith(1, 5000);
    await importWith(2, 1000);
    await expect(importWith(3, 0)).rejects.toThrow('the whole source "tor"');
  });

  test("two imports at once end with the newer one live", async () => {
    const dataDir = await dataDirWith(1);
    const files = [await makeSnapshot(2), await makeSnapshot(3)];
    await Promise.allSettled(files.map(({ file }) => importFile(dataDir, file)));
    expect(await nextStartSays(dataDir)).toBe("v3");
    expect(installedFolders(dataDir)).toHaveLength((await keptSequences(dataDir)).length);
  });

  test("files that are not ours are never cleared as debris", async () => {
    const dataDir = await dataDirWith();
    mkdirSync(join(dataDir, "installed", "notes"));
    await importSequence(dataDir, 1);
    expect(installedFolders(dataDir)).toContain("notes");
  });

  test("a data directory of a newer format is refused", async () => {
    const dataDir = tempDir();
    writeFileSync(join(dataDir, "redoubt.json"), '{"format": 3}');
    await expect(store.prepareDataDir(dataDir)).rejects.toMatchObject({ code: "newer_data_dir" });
  });
});

describe("deltas", () => {
  test("a chain applies in order and gives the full snapshot's content, which outlives its bases", async () => {
    const dataDir = await dataDirWith();
    const chain = [await makeSnapshot(1)];
    for (const sequence of [2, 3, 4]) chain.push(await makeSnapshot(sequence, { base: chain.at(-1)!.file }));
    await expect(importFile(dataDir, chain[1].delta)).rejects.toThrow("no snapshot is live");
    await importFile(dataDir, chain[0].file);
    await expect(importFile(dataDir, chain[2].delta)).rejects.toThrow(chain[1].manifest.content_digest);
    for (const { delta } of chain.slice(1)) await importFile(dataDir, delta);
    expect(await nextStartSays(dataDir)).toBe("v4");
    for (const file of [chain[3].delta, chain[3].file]) {
      expect((await importFile(dataDir, file)).event.outcome).toBe("unchanged");
    }
  });

  test("one that gives other content than it names is refused", async () => {
    const { delta } = await makeSnapshot(2, { base: (await makeSnapshot(1)).file });
    const wrong = resigned(delta, (manifest) => manifest.content_digest = "0".repeat(64));
    await expect(importFile(await dataDirWith(1), wrong)).rejects.toMatchObject({ code: "content_mismatch" });
  });

  test("one is not applied to a damaged base", async () => {
    const dataDir = await dataDirWith(1);
    const { delta } = await makeSnapshot(2, { base: (await makeSnapshot(1)).file });
    damage(installedFile(dataDir, 1, "payload.db"));
    await expect(importFile(dataDir, delta)).rejects.toThrow("files here are damaged");
  });
});

describe("rolling back", () => {
  test("it goes back step by step, survives a restart, and stops at the oldest kept", async () => {
    const dataDir = await dataDirWith(1, 2, 3);
    for (const expected of ["v2", "v1"]) {
      await store.rollBack(dataDir);
      expect(await nextStartSays(dataDir)).toBe(expected);
    }
    await expect(store.rollBack(dataDir)).rejects.toThrow("no snapshot earlier than the live 1");
    expect(auditLog(dataDir).at(-1)).toMatchObject({ event: "snapshot_rolled_back", sequence: 1 });
  });

  test("only an explicit import or --to goes forward again", async () => {
    const dataDir = await dataDirWith(1, 2);
    await store.rollBack(dataDir);
    await expect(importSequence(dataDir, 2, { via: "watch" })).rejects.toMatchObject({ code: "old_sequence" });
    await importSequence(dataDir, 2);
    await store.rollBack(dataDir);
    await store.rollBack(dataDir, { to: 2 });
    expect([await nextStartSays(dataDir), await keptSequences(dataDir)]).toEqual(["v2", [2, 1]]);
  });

  test("a later rollback passes over the snapshot that was rejected", async () => {
    const dataDir = await dataDirWith(1, 2);
    await store.rollBack(dataDir);
    await importSequence(dataDir, 3);
    await store.rollBack(dataDir);
    expect(await nextStartSays(dataDir)).toBe("v1");
  });

  test("it refuses a damaged snapshot", async () => {
    const dataDir = await dataDirWith(1, 2);
    damage(installedFile(dataDir, 1, "payload.db"));
    await expect(store.rollBack(dataDir)).rejects.toThrow("database is damaged");
    expect(await nextStartSays(dataDir)).toBe("v2");
  });
});

describe("damage found at start", () => {
  test.each([
    ["payload.db", damage],
    ["payload.db", rmSync],
    ["manifest.json", damage],
    ["manifest.json.minisig", damage],
    ["receipt.json", rmSync],
    ["", (folder: string) => rmSync(folder, { recursive: true })],
  ])("to %j falls back to the snapshot before, loudly, until a repair", async (name, harm) => {
    const dataDir = await dataDirWith(1, 2);
    harm(installedFile(dataDir, 2, name));
    expect((await store.readStatus(dataDir)).ready).toBe(false);
    const { appliance, logs, says } = await startInProcess(dataDir);
    expect(says()).toBe("v1");
    expect(logs.join()).toContain("Fell back");
    expect(await appliance.status()).toMatchObject({
      last_import: { outcome: "fell_back" },
      warnings: [expect.stringContaining("Sequence 2 cannot be served")],
    });
    await store.waitForServer(dataDir, await importSequence(dataDir, 2));
    expect([says(), (await appliance.status()).warnings]).toEqual(["v2", []]);
  });

  test("with nothing to fall back to, nothing is served, not even a snapshot that was rejected", async () => {
    const dataDir = await dataDirWith(1, 2);
    await store.rollBack(dataDir);
    damage(installedFile(dataDir, 1, "payload.db"));
    const { appliance } = await startInProcess(dataDir);
    expect(appliance.current()).toBeUndefined();
    expect((await appliance.status()).warnings[0]).toContain("database is damaged");
  });

  test("to the indexes is mended from the signed data, for a command too", async () => {
    const dataDir = await dataDirWith(1, 2);
    damage(installedFile(dataDir, 2, "index/cves.columns"));
    using installed = await store.openInstalled(dataDir);
    expect(installed.manifest.sequence).toBe(2);
    expect(installed.warnings).toMatchObject([{ notice: expect.stringContaining("built again") }]);
    expect(await nextStartSays(dataDir)).toBe("v2");
  });

  test("indexes of another release are built again without alarm", async () => {
    const dataDir = await dataDirWith(1);
    const receipt = installedFile(dataDir, 1, "receipt.json");
    writeFileSync(receipt, JSON.stringify({ ...JSON.parse(readFileSync(receipt, "utf8")), index_version: 0 }));
    const { appliance, says } = await startInProcess(dataDir);
    expect([says(), (await appliance.status()).warnings]).toEqual(["v1", []]);
    expect(auditLog(dataDir).at(-1)).toMatchObject({ event: "indexes_rebuilt", reason: "outdated" });
  });

  test.each([
    ["missing", rmSync],
    ["damaged", (file: string) => writeFileSync(file, "{")],
  ])("a %s state file loses no snapshot", async (word, harm) => {
    const dataDir = await dataDirWith(1, 2);
    harm(join(dataDir, "state.json"));
    const { appliance, says } = await startInProcess(dataDir);
    expect([says(), await keptSequences(dataDir)]).toEqual(["v2", [2, 1]]);
    expect((await appliance.status()).warnings).toEqual([expect.stringContaining(`state.json was ${word}`)]);
    await store.waitForServer(dataDir, await importSequence(dataDir, 3));
    expect(says()).toBe("v3");
  });

  test("a lost state file does not undo a rollback", async () => {
    const dataDir = await dataDirWith(1, 2);
    await store.rollBack(dataDir);
    rmSync(join(dataDir, "state.json"));
    expect([await nextStartSays(dataDir), await keptSequences(dataDir)]).toEqual(["v1", [1, 2]]);
  });
});

describe("keys", () => {
  test("after a rotation the old key's snapshot is served and flagged, until the new key signs it", async () => {
    const dataDir = await dataDirWith(1);
    const next = generateKeyPair();
    await store.trustKey(dataDir, next.publicKey);
    await store.untrustKey(dataDir, builderKey.id.toLowerCase());
    const { appliance, says } = await startInProcess(dataDir);
    expect(says()).toBe("v1");
    expect(await appliance.status()).toMatchObject({
      snapshot: { signer_trusted: false },
      warnings: [expect.stringContaining("no longer trusted")],
    });
    await store.waitForServer(dataDir, await importFile(dataDir, (await makeSnapshot(1, { key: next })).file));
    expect(await appliance.status()).toMatchObject({ snapshot: { signed_by: next.id }, warnings: [] });
    expect(auditLog(dataDir).map(({ event }) => event))
      .toEqual(["trust_added", "snapshot_imported", "trust_added", "trust_removed", "snapshot_imported"]);
  });

  test("another key under a trusted id is refused", async () => {
    const forged = { ...generateKeyPair().publicKey, id: builderKey.id };
    await expect(store.trustKey(await dataDirWith(), forged)).rejects.toMatchObject({ code: "key_id_taken" });
  });
});

describe("status", () => {
  const builtAt = new Date("2026-03-10T00:00:00Z");
  const sources = [
    source("nvd", 10, { date: "2026-03-08T00:00:00.000Z", max_age_days: 7 }),
    source("undated", 1, { date: "", max_age_days: 10 }),
    source("timeless", 1, { date: "2001-01-01T00:00:00.000Z", max_age_days: null }),
  ];

  test.each([
    [1, false, [false, false, false], []],
    [5, true, [true, false, false], ["nvd (7 days old)"]],
    [14, true, [true, true, false], ["expired", "nvd (16 days old), undated"]],
    [-400, false, [false, false, false], ["clock"]],
  ])("%d days after the build, stale is %s, and it is served", async (days, stale, staleSources, warnings) => {
    const dataDir = await dataDirWith();
    const expiresAt = new Date(builtAt.getTime() + 14 * DAY_MS);
    await importFile(dataDir, (await makeSnapshot(1, { builtAt, expiresAt, sources })).file);
    const status = await store.readStatus(dataDir, builtAt.getTime() + days * DAY_MS);
    expect(status).toMatchObject({
      ready: true,
      stale,
      warnings: warnings.map((text) => expect.stringContaining(text)),
    });
    expect(status.sources.map(({ stale }) => stale)).toEqual(staleSources);
  });

  test("demo data carries a standing warning", async () => {
    const dataDir = await dataDirWith();
    await importFile(dataDir, (await makeSnapshot(1, { demo: true })).file);
    expect((await store.readStatus(dataDir)).warnings).toEqual([expect.stringContaining("demo data")]);
  });

  test("the history survives a line that a full disk cut short", async () => {
    const dataDir = await dataDirWith(1);
    const { appliance } = await startInProcess(dataDir);
    appendFileSync(join(dataDir, "audit.log"), '{"at":"20');
    expect((await appliance.status()).import_totals).toEqual({ imported: 1 });
    await importFile(dataDir, join(tempDir(), "absent")).catch(() => {});
    const { import_totals, imports } = await appliance.status();
    expect(import_totals).toEqual({ imported: 1, refused: 1 });
    expect(imports.map(({ outcome }) => outcome)).toEqual(["refused", "imported"]);
  });
});
