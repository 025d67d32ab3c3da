import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { THREAT_TYPES } from "../../src/model/mod.ts";
import { commandLine, launch, run, tempDir } from "../support/program.ts";

const STARTER_SOURCES = fileURLToPath(new URL("../../snapshots/ip/sources.toml", import.meta.url));

const home = tempDir();
const redoubt = (...args: string[]) => run([...args, "--data", join(home, "data")]);

beforeAll(async () => {
  const [keys, snapshot] = [join(home, "keys"), join(home, "a.snapshot.zip")];
  await run(["snapshot", "keygen", "--out", keys]);
  await run(["snapshot", "build", "--sources", STARTER_SOURCES, "--key", join(keys, "signing.key"), "--out", snapshot]);
  await redoubt("trust", "add", join(keys, "signing.pub"));
  expect(await redoubt("snapshot", "import", snapshot)).toMatchObject({ status: 0 });
}, 120_000);

test("the starter lists show every type", async () => {
  const { stdout } = await redoubt("blocklist", "--format", "CSV", "--no-ranges");
  expect(new Set(stdout.trim().split("\n").slice(1).map((line) => line.split(",")[1]))).toEqual(new Set(THREAT_TYPES));
});

test("a blocklist on a full device exits 1, and ends with one plain line", async () => {
  const command = commandLine(["blocklist", "--data", join(home, "data")]);
  expect(await launch(["sh", "-c", '"$@" > /dev/full', "sh", ...command]).finished)
    .toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^(Warning: .*\n)*Cannot write standard output: .*\n$/),
    });
});

test("an allowed address leaves the blocklist and the count of status, until it is removed", async () => {
  const tor = async () => (await redoubt("blocklist", "--threat-type", "tor")).stdout;
  await redoubt("allow", "add", "2001:db8:7::/48", "--note", "our relay");
  expect(await tor()).toBe("198.51.100.99\n");
  expect(JSON.parse((await redoubt("status", "--json")).stdout).counts.withheld_ips).toBe(2);
  expect((await redoubt("allow", "list")).stdout).toMatch(/2001:db8:7::\/48 +our relay/);
  await redoubt("allow", "remove", "2001:db8:7::/48");
  expect(await tor()).toBe("198.51.100.99\n2001:db8:7::99\n");
});

test("--out replaces a file whole, through a link and with its permissions, or leaves it be", async () => {
  const dir = tempDir();
  const [file, link] = [join(dir, "list.txt"), join(dir, "link")];
  writeFileSync(file, "old\n", { mode: 0o640 });
  symlinkSync(file, link);
  expect(await redoubt("blocklist", "--min-confidence", "100", "--out", link))
    .toMatchObject({ status: 1, stderr: expect.stringContaining("--allow-empty") });
  expect(readFileSync(file, "utf8")).toBe("old\n");
  const { stdout } = await redoubt("blocklist", "--family", "6", "--max", "1", "--out", link, "--json");
  expect(JSON.parse(stdout)).toEqual({ file: link, entries: 1, omitted: 3 });
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777, lstatSync(link).isSymbolicLink(), readdirSync(dir)])
    .toEqual(["2001:db8:bad::/48\n", 0o640, true, ["link", "list.txt"]]);
});
