import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";
import { beforeAll, expect, test } from "vitest";
import { createKey, listKeys } from "../../src/access/mod.ts";
import { generateKeyPair } from "../../src/snapshot/mod.ts";
import * as store from "../../src/store/mod.ts";
import { run, start, tempDir } from "../support/program.ts";
import { builderKey, cvesSaying, makeSnapshot, withBytes } from "../support/snapshots.ts";
import { auditLog, dataDirWith, importFile, keptSequences, serve } from "./support.ts";

const spare = generateKeyPair().publicKey;
const backup = join(tempDir(), "site.backup");
const restore = (data: string, file = backup) => run(["restore", file, "--data", data]);
const statusOf = async (data: string) =>
  Object.fromEntries((await listKeys(data)).map((key) => [key.name, key.status]));
const trusted = async (data: string) => (await store.readTrustedKeys(data)).map(({ id }) => id);

let data: string, stolen: string, asOf: string;

/** The backup is taken while serving. After it, one of each kind is removed, and a newer snapshot is imported. */
beforeAll(async () => {
  data = await dataDirWith(1, 2);
  await store.trustKey(data, spare);
  await store.allow(data, ["192.0.2.1", "192.0.2.2"], { note: "ours" });
  stolen = (await createKey(data, { plan: "pro", name: "stolen" })).id;
  await createKey(data, { plan: "pro", name: "kept" });
  const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
  expect(await run(["backup", backup, "--data", data])).toMatchObject({ status: 0, stderr: "" });
  expect(await restore(data)).toMatchObject({ status: 1, stderr: expect.stringContaining("Stop it first") });
  asOf = (await store.readStatus(data)).snapshot!.as_of;
  await server.stop();
  await run(["key", "revoke", "stolen", "--data", data]);
  await store.untrustKey(data, spare.id);
  await store.disallow(data, ["192.0.2.2"]);
  await importFile(data, (await makeSnapshot(3)).file);
}, 120_000);

function copyOf(dir: string): string {
  const copy = join(tempDir(), "data");
  cpSync(dir, copy, { recursive: true });
  return copy;
}

test("into an empty directory, it serves at once, lists what is trusted again, and refuses a replay", async () => {
  expect(statSync(backup).mode & 0o777).toBe(0o600);
  const fresh = join(tempDir(), "data");
  const { stdout } = await restore(fresh);
  for (const name of [stolen, spare.id, "192.0.2.2"]) expect(stdout.split("trusted again")[1]).toContain(name);
  expect((await run(["doctor", "--data", fresh])).stdout).toMatch(new RegExp(`WARN +restore .*${stolen}`));
  expect(await store.listAllowed(fresh)).toMatchObject([{ entry: "192.0.2.1", note: "ours" }, { entry: "192.0.2.2" }]);
  await expect(importFile(fresh, (await makeSnapshot(1, { cves: cvesSaying("old") })).file)).rejects.toThrow(
    /sequence 1/,
  );
  const { get } = await serve(fresh);
  expect((await get("/cve/CVE-2024-1000")).body.description).toBe("v2");
  expect((await get(`/cve?changed_since=${asOf}`)).body.total).toBe(10);
});

test.each([
  ["whole", () => false],
  ["without its audit log", (name) => name === "audit.log"],
  ["with nothing left but its audit log", (name) => name !== "audit.log"],
])("into the old directory, %s, later revocations and removals hold", async (_, isLost) => {
  const old = copyOf(data);
  for (const name of readdirSync(old).filter(isLost)) rmSync(join(old, name), { recursive: true });
  expect(await restore(old)).toMatchObject({ status: 0 });
  expect([await statusOf(old), await trusted(old)])
    .toEqual([{ stolen: "revoked", kept: "active" }, [builderKey.publicKey.id]]);
  expect((await keptSequences(old))[0]).toBe(isLost("installed") ? 2 : 3);
  if (isLost("audit.log")) return;
  expect(await store.readAllowList(old)).toEqual(["192.0.2.1"]);
  expect(auditLog(old).slice(0, auditLog(data).length)).toEqual(auditLog(data));
});

test("a file that is cut short, changed, hostile or no backup is refused, and changes nothing", async () => {
  const bytes = readFileSync(backup), changed = Uint8Array.from(bytes);
  changed[changed.length - 6]! ^= 1;
  const hostile = pack();
  hostile.entry({ name: "backup.json" }, JSON.stringify({ kind: "redoubt-backup", format: 1, created_at: "" }));
  hostile.entry({ name: "../../outside" }, "x");
  hostile.finalize();
  const fresh = join(tempDir(), "data");
  for (const content of [bytes.subarray(0, -20), changed, gzipSync(await buffer(hostile)), gzipSync(""), "text"]) {
    expect(await restore(fresh, withBytes(content)))
      .toMatchObject({ status: 1, stderr: expect.stringMatching(/^Cannot restore .*backup.*\n$/) });
  }
  expect([await trusted(fresh), await listKeys(fresh), existsSync(join(fresh, "../outside"))]).toEqual([[], [], false]);
});

test("a backup that cannot be written fails, and is not audited", async () => {
  const before = auditLog(data);
  expect(await run(["backup", "/dev/full", "--data", data]))
    .toMatchObject({ status: 1, stderr: 'Cannot write "/dev/full": no space is left on the device.\n' });
  expect(auditLog(data)).toEqual(before);
});

test("old files copied back by hand revive no signing key, and doctor finds a revived one", async () => {
  const old = copyOf(data), file = (ending: string) => join(old, "trust", `${spare.id}.${ending}`);
  cpSync(file("removed"), file("pub"));
  expect(await trusted(old)).not.toContain(spare.id);
  rmSync(file("removed"));
  expect(await store.checkDataDir(old)).toContainEqual(expect.objectContaining({ name: "trust", result: "fail" }));
});

test("doctor notices that the clock was once ahead", async () => {
  const old = copyOf(data);
  writeFileSync(join(old, "audit.log"), '{"at":"2099-01-01T00:00:00.000Z","event":"key_rotated"}\n', { flag: "a" });
  expect(await store.checkDataDir(old)).toContainEqual(
    { name: "clock", result: "warn", message: expect.stringContaining("2099-01-01") },
  );
});

test("after the ledger is lost, an import reports every record as changed, and those that it drops", async () => {
  const old = copyOf(data);
  rmSync(join(old, "ledger"), { recursive: true });
  await store.prepareDataDir(old);
  const { warnings } = await importFile(old, (await makeSnapshot(4, { cves: cvesSaying("v3", 9) })).file);
  expect(warnings).toContainEqual(expect.stringContaining("every CVE counts as changed"));
  const { data: changed } = (await (await serve(old)).get(`/cve?changed_since=${asOf}`)).body;
  expect(changed.map(({ removed }) => removed)).toEqual([true, ...Array(9).fill(false)]);
});
