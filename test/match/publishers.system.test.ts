import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { checkExpected } from "../../scripts/accuracy/expected.ts";
import { checkEndOfLife, publisherCensus } from "../../scripts/accuracy/publishers.ts";
import { writeFiles } from "../support/fixtures.ts";
import { run } from "../support/program.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realDataset, realSnapshot } from "../support/real_data.ts";

let dataset;
beforeAll(async () => void ({ dataset } = await realDataset("advisories")), REAL_DATA_TIMEOUT_MS);

test.each([["windows.tsv", 40], ["ics.tsv", 35]])("every row of %s holds", async (name, total) => {
  expect(await checkExpected(dataset, DATA, name)).toEqual({ total, failed: [] });
});

test("every row of eol.tsv holds", async () => {
  expect(await checkEndOfLife(dataset, DATA)).toEqual({ total: 15, failed: [] });
});

test.each([["windows/cvrf/2025-Jul.xml.gz", 1], ["ics", 10]])(
  "no name in %s is silently clear",
  async (path, every) => {
    const { total, findings, silent, fixes, accused } = await publisherCensus(dataset, join(DATA, "advisories", path), {
      every,
    });
    expect(silent).toEqual([]);
    expect(findings / total).toBeGreaterThan(0.75);
    expect(accused.length / fixes).toBeLessThan(0.01);
  },
  120_000,
);

test("the command names the update to install, and fails on an ended product", async () => {
  const list = "vendor,product,version\nMicrosoft,Microsoft Exchange Server 2013,15.0.1497.40\n";
  const { dataDir } = await realSnapshot("advisories");
  const { status, stdout, stderr } = await run([
    "scan",
    join(writeFiles({ "a.csv": list }), "a.csv"),
    "--data",
    dataDir,
    "--fail-on",
    "eol",
  ]);
  expect(stdout).toMatch(/CVE-2022-41082.*15\.0\.1497\.44 +KB5019758/);
  expect(stdout).toContain("ENDED 2023-04-11");
  expect(stderr).toContain("1 component past its end of life");
  expect(status).toBe(2);
});
