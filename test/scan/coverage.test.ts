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
const data = ["--data", join(dir, "data")];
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
await redoubt(["snapshot", "build", sources, "--key", join(dir, "signing.key"), "--out", join(dir, "out.zip")]);
await redoubt(["trust", "add", join(dir, "signing.pub"), ...data]);
await redoubt(["snapshot", "import", join(dir, "out.zip"), ...data]);

async function warningsOn(row: string) {
  const file = join(writeFiles({ "list.csv": `vendor,product,version\n${row}\n` }), "list.csv");
  return JSON.parse((await run(["scan", file, "--json", ...data])).stdout).warnings.join("\n");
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
