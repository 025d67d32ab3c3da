import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { schemaFaults } from "../support/schemas.ts";
import { run } from "../support/program.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realSnapshot } from "../support/real_data.ts";

let dataDir;
beforeAll(async () => void ({ dataDir } = await realSnapshot()), REAL_DATA_TIMEOUT_MS);

const inventory = (name) => join(DATA, "inventories", name);

async function scan(file, input?) {
  const { status, stdout, stderr } = await run(["scan", file, "--data", dataDir, "--json"], { input });
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

// Each count is the file's distinct packages, plus its subject or Go's standard library where it has one.
test.each([
  ["alpine-syft.spdx.json.gz", 14, ["libssl1.1", "CVE-2023-0286", "1.1.1t-r0"]],
  ["debian-12-dpkg.tsv", 714, ["zlib1g", "CVE-2023-45853", ""]],
  ["dropwizard-1.3.15.cdx.json.gz", 168, ["org.yaml:snakeyaml", "CVE-2022-1471", "2.0"]],
  ["fluentd-trivy.cdx.json.gz", 160, ["libc6", "CVE-2024-2961", "2.28-10+deb10u3"]],
  ["juice-shop-11.1.2.cdx.json.gz", 841, ["lodash", "CVE-2021-23337", "4.17.21"]],
  ["laravel-7.12.0.cdx.json.gz", 63, ["laravel/framework", "CVE-2024-52301", "7.30.7"]],
  ["mongo-syft.cdx.json.gz", 174, ["stdlib", "CVE-2023-45288", "1.21.9"]],
  ["proton-bridge-1.6.3.cdx.json.gz", 202, ["golang.org/x/net", "CVE-2023-45288", "0.23.0"]],
])("%s has all its %i components accounted for, and the finding %j", async (name, count, finding) => {
  const { checked, unchecked, results } = await scan(inventory(name));
  expect(checked + unchecked.length).toBe(count);
  expect(results.map((row) => [row.slug, row.cve_id, row.patched_in])).toContainEqual(finding);
});

test("packages of a release with no data are unchecked, and not matched by their guessed CPEs", async () => {
  const { unchecked, results } = await scan(inventory("mongo-syft.cdx.json.gz"));
  expect(unchecked.filter((each) => each.reason === "no_data")).toHaveLength(153);
  expect(results.filter((row) => row.version.includes("ubuntu"))).toEqual([]);
});

test("a Debian list from before its updates gets only fixes that dpkg calls newer", async () => {
  const aged = readFileSync(inventory("debian-12-dpkg.tsv"), "utf8").replace(/\+deb12u\d+/g, "");
  const sourceVersions = new Map(aged.split("\n").map((line) => line.split("\t")).map((cells) => [cells[0], cells[3]]));
  const fixed = (await scan("-", aged)).results.filter((row) => row.patched_in);
  const pairs = new Set(fixed.map((row) => `${sourceVersions.get(row.slug)} lt ${row.patched_in}`));
  expect(pairs.size).toBeGreaterThan(20);
  expect([...pairs].filter((pair) => spawnSync("dpkg", ["--compare-versions", ...pair.split(" ")]).status !== 0))
    .toEqual([]);
});

test.each(readdirSync(inventory("")).filter((name) => name !== "README.md"))(
  "the table of %s fits in 100 lines with its warnings, each printed once",
  async (name) => {
    const { stdout, stderr } = await run(["scan", inventory(name), "--data", dataDir]);
    expect((stdout + stderr).split("\n").length).toBeLessThanOrEqual(100);
    expect([...new Set(stderr.split("\n"))]).toEqual(stderr.split("\n"));
  },
);

test("a SARIF report passes its schema", async () => {
  const args = ["scan", inventory("mongo-syft.cdx.json.gz"), "--data", dataDir, "--format", "sarif"];
  expect(schemaFaults("sarif-2.1.0/sarif-schema-2.1.0.json", JSON.parse((await run(args)).stdout))).toEqual([]);
});
