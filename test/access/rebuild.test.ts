/** The real program, since a swap of files matters only between processes. */
import { copyFileSync, cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { run, start, tempDir } from "../support/program.ts";

const KEYS = ["revoked", "kept"];
const textOf = (name: string) => `a-key-that-is-called-${name}`;

test("whatever replaces access.db, stopped or serving, keys keep working and revocations hold", async () => {
  const data = tempDir();
  const [file, old] = [join(data, "access.db"), join(tempDir(), "old.db")];
  const redoubt = (args: string[], input?: string) => run([...args, "--data", data], { input });
  const create = (name: string) =>
    redoubt(["key", "create", "--plan", "pro", "--from-stdin", "--name", name], textOf(name));
  for (const name of KEYS) await create(name);
  new Database(file).exec(`VACUUM INTO '${old}'`);
  await redoubt(["key", "revoke", "revoked"]);

  for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
  copyFileSync(old, file);
  const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
  const status = async (name: string) =>
    (await fetch(`${server.url}/api/v1/status`, { headers: { authorization: `Bearer ${textOf(name)}` } })).status;
  expect(await Promise.all(KEYS.map(status))).toEqual([401, 200]);
  expect((await redoubt(["doctor"])).stdout).toMatch(/WARN +api_keys .*lost, damaged or replaced/);

  const swaps = {
    moved: () => (copyFileSync(old, `${file}.new`), renameSync(`${file}.new`, file)),
    overwritten: () => copyFileSync(old, file),
    zeroed: () => writeFileSync(file, new Uint8Array(32_768), { flag: "r+" }),
    deleted: () => rmSync(file),
  };
  for (const [name, swap] of Object.entries(swaps)) {
    await create(name);
    expect(await status(name), name).toBe(200);
    swap();
    expect(await redoubt(["key", "revoke", name]), name).toMatchObject({ status: 0 });
    await expect.poll(() => Promise.all([name, ...KEYS].map(status)), { message: name }).toEqual([401, 401, 200]);
  }
  expect(await server.stop()).toMatchObject({ status: 0 });
}, 120_000);

test("an old data directory that is copied over this one revives no key, and doctor says so", async () => {
  const [data, old] = [tempDir(), tempDir()];
  const redoubt = async (...args: string[]) => (await run([...args, "--data", data])).stdout;
  await redoubt("key", "create", "--plan", "pro", "--name", "stolen");
  cpSync(data, old, { recursive: true });
  await redoubt("key", "revoke", "stolen");
  for (const suffix of ["-wal", "-shm"]) rmSync(join(data, `access.db${suffix}`), { force: true });
  cpSync(old, data, { recursive: true });
  expect(await redoubt("key", "list")).toMatch(/stolen.* revoked/);
  expect(await redoubt("doctor")).toMatch(/WARN +api_keys .*lost, damaged or replaced/);
}, 60_000);
