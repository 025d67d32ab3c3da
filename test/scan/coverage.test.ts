/** Thin and unreadable data is said aloud, in `status` and in the scans that it touches. */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { redoubt } from "../contract/site.ts";
import { osvPackage, osvRecord, secdbFile } from "../support/advisories.ts";
import { nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { run, tempDir } from "../support/program.ts";

const advisory = (id: string, ecosystem: string, name: string) =>
  JSON.stringify(osvRecord(id, [osvPackage(ecosystem, name, "introduced 0, fixed 1.0.0")]));
const zip = (files: Record<string, string>) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]))));

const dir = tempDir();
const sources = writeFiles({
  "nvd.json": nvdFeed([nvdCve("CVE-2024-1000")]),
  "alpine.json": secdbFile("v3.20", { curl: { "8.0.0-r0": ["CVE-2024-1000"] } }),
  "npm.zip": zip({ "GHSA-a.json": advisory("GHSA-a", "npm", "lodash") }),
  "PyPI.zip": zip({
    "GHSA-b.json": advisory("GHSA-b", "PyPI", "flask"),
    "GHSA-c.json": advisory("GHSA-c", "PyPI", "django").slice(0, -9),
    "GHSA-d.json": "",
  }),
});
await redoubt(["snapshot", "keygen", "--out", dir]);

async function imported(sources: string) {
  const [data, file] = [["--data", join(tempDir(), "data")], join(tempDir(), "out.zip")];
  await redoubt(["snapshot", "build", sources, "--key", join(dir, "signing.key"), "--out", file]);
  await redoubt(["trust", "add", join(dir, "signing.pub"), ...data]);
  await redoubt(["snapshot", "import", file, ...data]);
  return data;
}
const data = await imported(sources);

async function warningsOn(row: string, flags = data) {
  const file = join(writeFiles({ "list.csv": `vendor,product,version\n${row}\n` }), "list.csv");
  return JSON.parse((await run(["scan", file, "--json", ...flags])).stdout).warnings.join("\n");
}

test("one advisory is not coverage of its ecosystem, and other gaps stay out of the scan", async () => {
  const warnings = await warningsOn("npm,lodash,4.17.20");
  expect(warnings).toContain("few npm advisories");
  expect(warnings).not.toMatch(/NVD|could not read/);
});

test("unreadable advisories are counted in scans of their archive's ecosystem", async () => {
  expect(await warningsOn("PyPI,flask,2.0")).toContain('could not read 2 records of the source "ghsa"');
});

test("missing years of NVD are named in scans of vendors' products", async () => {
  expect(await warningsOn("acme,widget,1.0")).toMatch(/lacks much or all of NVD for 1999 to 20\d\d/);
});

test("status shows the coverage, and never calls an undated source fresh", async () => {
  const text = await redoubt(["status", ...data]);
  for (const line of [/^npm +1 +THIN$/m, /^NVD +1 +THIN 1999 to/m, /^Unreadable +2$/m, /^alpine-secdb.*age unknown/m]) {
    expect(text).toMatch(line);
  }
});

test("a frozen ecosystem or release does not hide behind a fresh one of the same source", async () => {
  const aged = (id: string, days: number, ...spaces: string[]) => ({
    [`${id}.json`]: osvRecord(id, spaces.map((space) => osvPackage(space, "a", "introduced 0, fixed 1.0.0")), {
      modified: new Date(Date.now() - days * 86_400_000).toISOString(),
    }),
  });
  const data = await imported(writeFiles({
    ...aged("GHSA-frozen", 400, "npm"),
    ...aged("GHSA-fresh", 1, "PyPI"),
    ...aged("GHSA-both", 1, "npm", "PyPI"),
    ...aged("MAL-2024-1", 1, "npm"),
    ...aged("DSA-1-1", 200, "Debian:11"),
    ...aged("DSA-2-1", 1, "Debian:12"),
  }));
  const status = await redoubt(["status", ...data]);
  for (const line of [/^Snapshot.*STALE$/m, /^npm +ghsa .* 400.0 days +STALE$/m, /^Debian 11 .* 200.0 days +QUIET$/m]) {
    expect(status).toMatch(line);
  }
  expect(status.match(/(?<=Warning: The newest advisory on )\w+/g)).toEqual(["npm"]);
  expect(await warningsOn("npm,a,2.0.0", data)).toMatch(/newest advisory on npm .* is 400 days old/);
  expect(await warningsOn("debian-11,a,2.0-1", data)).toMatch(/newest advisory on Debian 11 .* is 200 days old/);
  expect(await warningsOn(",a,2.0-1+deb11u1", data)).toMatch(/newest advisory on Debian 11/);
  expect(await warningsOn("PyPI,a,2.0\ndebian-12,a,2.0-1+deb11u1", data)).not.toContain("newest advisory");
}, 60_000);
