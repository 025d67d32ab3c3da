import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { cpeMatch, epssFile, kevCatalogue, nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { run, start, tempDir } from "../support/program.ts";

const INVENTORY = "Vendor;Product;Version\nAcme;Widget;1.0.0\nAcme;Widget;9.0.0\nAcme;Gadget;1.0.0\n";

async function must(...args) {
  const { status, stdout, stderr } = await run(args);
  expect(status, stderr).toBe(0);
  return stdout;
}

async function install(files) {
  const home = tempDir();
  const [data, snapshot] = [join(home, "data"), join(home, "main-1.snapshot.zip")];
  await must("snapshot", "keygen", "--out", home);
  await must("snapshot", "build", writeFiles(files), "--key", join(home, "signing.key"), "--out", snapshot);
  await must("trust", "add", join(home, "signing.pub"), "--data", data);
  await must("snapshot", "import", snapshot, "--data", data);
  return data;
}

const flaw = (id, score, fix) =>
  nvdCve(id, { score, matches: [cpeMatch("acme:widget", { versionEndExcluding: fix })] });

let data;
beforeAll(async () => {
  data = await install({
    "nvd.json": nvdFeed([
      flaw("CVE-2024-0001", 8.8, "1.1"),
      flaw("CVE-2024-0002", 7.5, "1.4"),
      flaw("CVE-2024-0003", 5, "1.2"),
    ]),
    "kev.json": kevCatalogue(["CVE-2024-0003"]),
    "epss.csv": epssFile({ "CVE-2024-0001": 0.1, "CVE-2024-0002": 0.9, "CVE-2024-0003": 0.01 }),
  });
}, 120_000);

test("the table puts KEV first, then goes by EPSS, and names the upgrade and the unchecked", async () => {
  const file = join(writeFiles({ "stock.csv.gz": gzipSync(INVENTORY) }), "stock.csv.gz");
  const table = await must("scan", file, "--data", data);
  expect(table.match(/CVE-\S+/g)).toEqual(["CVE-2024-0003", "CVE-2024-0002", "CVE-2024-0001"]);
  expect(table).toMatch(/^Widget +1\.0\.0 +1\.4 +3 +0$/m);
  expect(table).toContain("3 findings in 1 component (2 high, 1 medium; 1 in KEV). 2 checked, 1 unchecked");
});

test.each([["critical,stale", 0], ["high", 2]])("--fail-on %s gives status %i", async (conditions, status) => {
  const result = await run(["scan", "-", "--data", data, "--format", "csv", "--fail-on", conditions], {
    input: INVENTORY,
  });
  expect(result).toMatchObject({ status, stderr: expect.stringContaining("1 unchecked") });
});

test("a gate fails on a component with no data beside a clean one, unless that is allowed", async () => {
  const input = "vendor,product,version\nAcme,Widget,9.0.0\nRed Hat 8,polkit,0.115-11.el8\n";
  const gate = (...more) => run(["scan", "-", "--data", data, "--fail-on", "KEV,high", ...more], { input });
  expect(await gate()).toMatchObject({ status: 2, stderr: expect.stringMatching(/\(no data\)\. .*--allow-unchecked/) });
  expect((await gate("--allow-unchecked")).status).toBe(0);
});

test("--min-severity shortens the report, and not what the gate sees", async () => {
  const args = ["scan", "-", "--data", data, "--json", "--min-severity", "high", "--fail-on", "kev"];
  const { status, stdout } = await run(args, { input: INVENTORY });
  expect([status, JSON.parse(stdout)]).toMatchObject([2, { matched_cves: 2, filtered: { findings: 1, cisa_kev: 1 } }]);
});

test("a server gives the same report as its data directory, again and again on one slot", async () => {
  const { key } = JSON.parse(await must("key", "create", "--plan", "solo", "--data", data, "--json"));
  const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
  const report = async (...source) => {
    const { stdout, stderr } = await run(["scan", "-", "--json", ...source], {
      input: INVENTORY,
      env: { REDOUBT_API_KEY: key },
    });
    expect(stdout, stderr).not.toBe("");
    return JSON.parse(stdout);
  };
  const local = await report("--data", data);
  expect(await report("--server", server.url)).toEqual(local);
  expect(await report("--server", server.url)).toEqual(local);
  await server.stop();
});

test("old data is said to be stale", async () => {
  const old = await install({ "nvd.json": nvdFeed([flaw("CVE-2024-0001", 8.8, "0.1")], "2024-03-01T00:00:00.000") });
  expect(await run(["scan", "-", "--data", old, "--fail-on", "stale"], { input: INVENTORY }))
    .toMatchObject({ status: 2, stdout: expect.stringContaining("STALE") });
});

test("a data directory with no snapshot is a failure, not a clean report", async () => {
  expect(await run(["scan", "-", "--data", tempDir()], { input: INVENTORY }))
    .toEqual({ status: 1, stdout: "", stderr: expect.stringContaining("snapshot") });
});

test.each([
  ["NVD alone", {}, [503, 503], 2],
  ["an overlay's flag and score", { "site.csv": "cve_id,cisa_kev,epss\nCVE-2024-0001,true,0.5\n" }, [200, 200], 0],
  ["an overlay that sets neither", { "site.csv": "cve_id,cisa_kev\nCVE-2024-0001,false\n" }, [503, 503], 2],
])("with %s, missing KEV and EPSS data is never taken for none found", async (_, more, statuses, exit) => {
  const data = await install({ "nvd.json": nvdFeed([flaw("CVE-2024-0001", 8.8, "0.1")]), ...more });
  const { key } = JSON.parse(await must("key", "create", "--plan", "pro", "--data", data, "--json"));
  const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
  const ask = async (query) =>
    (await fetch(`${server.url}/api/v1/cve?${query}`, { headers: { authorization: `Bearer ${key}` } })).status;
  expect(await Promise.all(["cisa_kev=true", "epss_min=0.1", "cisa_kev=false", "epss_min=0"].map(ask)))
    .toEqual([...statuses, 200, 200]);
  for (const source of [["--data", data], ["--server", server.url]]) {
    const { status, stderr } = await run(["scan", "-", ...source, "--fail-on", "kev"], {
      input: INVENTORY,
      env: { REDOUBT_API_KEY: key },
    });
    expect([status, stderr.includes("holds no KEV data")]).toEqual([exit, exit === 2]);
  }
  await server.stop();
});
