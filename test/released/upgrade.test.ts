/** An appliance that serves a format 1 snapshot moves on to format 2, and back. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { Payload, readManifest, sealSnapshot, writePayload } from "../../src/snapshot/mod.ts";
import { unpackSnapshot } from "../../src/snapshot/snapshot_file.ts";
import { tablesOf } from "../../src/model/mod.ts";
import { redoubt } from "../contract/site.ts";
import { run, tempDir } from "../support/program.ts";
import { builderKey, publicKeyFile, resigned } from "../support/snapshots.ts";

const released = (name: string) => fileURLToPath(new URL(`format-1/${name}`, import.meta.url));

/** The released snapshot's rows and one of a new table, in format 2, with a delta from the released file. */
async function successor() {
  const workDir = tempDir();
  const old = await unpackSnapshot(released("full.zip"), join(workDir, "old.db"));
  using payload = new Payload(join(workDir, "old.db"));
  const rows = Object.fromEntries(tablesOf(1).map((table) => [table, payload.rows(table)]));
  writePayload(join(workDir, "new.db"), { ...rows, lifecycle: [["~", "{}"]] });
  const out = join(workDir, "next.snapshot.zip");
  const { delta } = await sealSnapshot(join(workDir, "new.db"), {
    ...old,
    base: released("full.zip"),
    sequence: old.sequence + 5,
    builtAt: new Date(),
    expiresAt: new Date(),
    key: builderKey,
    out,
    workDir,
  });
  return { full: out, delta: delta! };
}

async function applianceOnFormat1() {
  const data = ["--data", tempDir()];
  for (const key of [released("signing.pub"), publicKeyFile()]) await redoubt(["trust", "add", key, ...data]);
  await redoubt(["snapshot", "import", released("full.zip"), ...data]);
  return data;
}

test("a format 2 delta applies to a format 1 base, and can be rolled back", async () => {
  const [{ delta }, data] = [await successor(), await applianceOnFormat1()];
  expect(await readManifest(delta)).toMatchObject({ format: 2, rows: { lifecycle: 1 } });
  await redoubt(["snapshot", "import", delta, ...data]);
  await redoubt(["snapshot", "rollback", ...data]);
  const { sequence } = await readManifest(released("full.zip"));
  expect(JSON.parse(await redoubt(["status", "--json", ...data])).snapshot).toMatchObject({ sequence });
});

test("snapshots of two formats are compared", async () => {
  const { full } = await successor();
  expect(await redoubt(["snapshot", "diff", released("full.zip"), full])).toMatch(/End-of-life dates +1 added/);
  expect(await redoubt(["snapshot", "diff", full, released("full.zip")])).toMatch(/End-of-life dates +0 added, 1 rem/);
});

test("a table that this release does not know is refused, never passed over", async () => {
  const [{ full }, data] = [await successor(), await applianceOnFormat1()];
  const file = resigned(full, (manifest) => manifest.rows.firmware = 3);
  expect((await run(["snapshot", "import", file, ...data])).stderr).toMatch(/"firmware".*Upgrade Redoubt/);
});
