import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tablesOf } from "../../src/model/mod.ts";
import { Payload, readSigningKey, sealSnapshot, writePayload } from "../../src/snapshot/mod.ts";
import { unpackSnapshot } from "../../src/snapshot/snapshot_file.ts";
import { redoubt } from "../contract/site.ts";
import { asFiles, osvPackage, osvRecord } from "../support/advisories.ts";
import { nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { run, tempDir } from "../support/program.ts";

const keys = tempDir();
await redoubt(["snapshot", "keygen", "--out", keys]);

const advisories = (ecosystem: string, count: number) =>
  Array.from(
    { length: count },
    (_, at) =>
      osvRecord(`GHSA-${ecosystem.replace(/\W/g, "")}-${at}`, [osvPackage(ecosystem, `p${at}`, "introduced 0")]),
  );
const cves = (year: number, count: number) =>
  Array.from({ length: count }, (_, at) => nvdCve(`CVE-${year}-${1000 + at}`));

/** Each small part is under a tenth of its source and of its table. */
async function build(sequence: number, { without = "" } = {}) {
  const small = ["RubyGems", "Debian:11"].filter((space) => space !== without);
  const files = {
    ...asFiles([...advisories("npm", 60), ...small.flatMap((space) => advisories(space, 2))]),
    "nvd.json": nvdFeed([...cves(2024, 60), ...without === "2019" ? [] : cves(2019, 2)]),
  };
  const out = join(tempDir(), "out.zip");
  const options = ["--key", join(keys, "signing.key"), "--out", out, "--sequence", `${sequence}`];
  await redoubt(["snapshot", "build", writeFiles(files), ...options]);
  return out;
}

async function applianceWith(file: string) {
  const data = tempDir();
  await redoubt(["trust", "add", join(keys, "signing.pub"), "--data", data]);
  await redoubt(["snapshot", "import", file, "--data", data]);
  return {
    data,
    tryImport: (next: string, ...flags: string[]) => run(["snapshot", "import", next, "--data", data, ...flags]),
  };
}

async function asFormat1(file: string) {
  const workDir = tempDir();
  const [from, to, out] = ["from.db", "to.db", "out.zip"].map((name) => join(workDir, name));
  const manifest = await unpackSnapshot(file, from);
  using payload = new Payload(from);
  writePayload(to, Object.fromEntries(tablesOf(1).map((table) => [table, payload.rows(table)])), 1);
  const [key, now] = [await readSigningKey(join(keys, "signing.key")), new Date()];
  await sealSnapshot(to, { ...manifest, coverage: undefined, builtAt: now, expiresAt: now, key, out, workDir });
  return out;
}

const whole = await build(1);
const { tryImport } = await applianceWith(whole);

test.each([
  ["RubyGems", "all of the RubyGems advisories (2 to 0)"],
  ["Debian:11", "all of the Debian:11"],
  ["2019", "all of NVD's records of 2019"],
])("a snapshot without %s is refused", async (without, words) => {
  expect(await tryImport(await build(2, { without }))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(words),
  });
});

test("the guard holds when the live snapshot's receipt is missing, and --allow-shrink lifts it", async () => {
  const { data, tryImport } = await applianceWith(whole);
  rmSync(join(data, "installed", readdirSync(join(data, "installed"))[0], "receipt.json"));
  const next = await build(2, { without: "RubyGems" });
  expect((await tryImport(next)).stderr).toContain("RubyGems");
  expect((await tryImport(next, "--allow-shrink")).status).toBe(0);
});

test("the guard holds when the installed snapshots and the state are lost", async () => {
  const { data, tryImport } = await applianceWith(whole);
  for (const name of ["installed", "state.json"]) rmSync(join(data, name), { recursive: true });
  expect((await tryImport(await build(2, { without: "RubyGems" }))).stderr).toContain("all of the RubyGems");
});

test("beside a live snapshot of format 1, the rows are counted", async () => {
  const { tryImport } = await applianceWith(await asFormat1(whole));
  expect((await tryImport(await build(2, { without: "RubyGems" }))).stderr).toContain("all of the RubyGems advisories");
  expect((await tryImport(await build(2))).status).toBe(0);
});
