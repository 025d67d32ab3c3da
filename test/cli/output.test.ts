import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { createKey, exportKeys } from "../../src/access/mod.ts";
import { auditLog, dataDirWith } from "../store/support.ts";
import { commandLine, launch, tempDir } from "../support/program.ts";
import { makeSnapshot } from "../support/snapshots.ts";

const NO_SPACE = "Cannot write standard output: no space is left on the device.\n";

let data: string;
beforeAll(async () => {
  data = await dataDirWith(1);
  await createKey(data, { plan: "pro", name: "app" });
});

/** Runs the program from a shell script, in which `"$@"` is its command line. */
const inShell = (script: string, args: string[]) =>
  launch(["bash", "-c", script, "bash", ...commandLine(args)], { env: { REDOUBT_DATA: data } }).finished;

test.each([["--help"], ["status"], ["key export"], ["key create --plan pro"], ["key rotate app --overlap 0"]])(
  "%s on a full device exits 1 with one line, and changes and audits nothing",
  async (command) => {
    const before = [auditLog(data), await exportKeys(data)];
    expect(await inShell('"$@" > /dev/full', command.split(" "))).toMatchObject({ status: 1, stderr: NO_SPACE });
    expect([auditLog(data), await exportKeys(data)]).toEqual(before);
  },
);

test("a result that is streamed fails in the same way", async () => {
  const [a, b] = [await makeSnapshot(1), await makeSnapshot(2)];
  const { status, stderr } = await inShell('"$@" > /dev/full', ["snapshot", "diff", a.file, b.file, "--json"]);
  expect([status, stderr.endsWith(NO_SPACE)]).toEqual([1, true]);
});

test("a file that takes only part of the result is left as it was", async () => {
  const dir = tempDir();
  const file = join(dir, "out.txt");
  // The limit is in KiB, and holds for the program's other files too, so the file starts just under it.
  const old = "x".repeat((32 << 20) - 100);
  writeFileSync(file, old);
  const { status, stderr } = await inShell(`trap '' XFSZ; ulimit -f ${32 << 10}; "$@" >> ${file}`, ["--help"]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^Cannot write standard output: .*\n$/)]);
  expect([readFileSync(file, "utf8") === old, readdirSync(dir)]).toEqual([true, ["out.txt"]]);
});

test("--out on a full device exits 1, and a reader that leaves early is no failure", async () => {
  expect(await inShell('"$@"', ["key", "export", "--out", "/dev/full"]))
    .toMatchObject({ status: 1, stderr: 'Cannot write "/dev/full": no space is left on the device.\n' });
  expect(await inShell('set -o pipefail; "$@" | true', ["status"])).toMatchObject({ status: 0, stderr: "" });
});
