/** Decisions and VEX through the commands, on a data directory and on a server. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { openSite, outcome, type Site } from "../contract/site.ts";
import { FULL } from "../contract/sources.ts";
import { writeFiles } from "../support/fixtures.ts";
import { run } from "../support/program.ts";
import { openVex } from "./support.ts";

const dir = writeFiles({
  "list.csv": "vendor,product,version\nacme_corp,widget,1.1\n",
  "vex.json": openVex(
    { vulnerability: FULL, products: ["cpe:2.3:a:acme_corp:widget:1.1:*:*:*:*:*:*:*"], impact_statement: "=Unused" },
    { vulnerability: FULL, products: ["pkg:oci/other"] },
  ),
});
const [LIST, VEX] = [join(dir, "list.csv"), join(dir, "vex.json")];

let site: Site;
let admin: string;
const scan = (...args: string[]) => run(["scan", LIST, "--data", site.data, "--fail-on", "kev", ...args]);
const onServer = (key: string, ...args: string[]) =>
  run([...args, "--server", site.server.url], { env: { REDOUBT_API_KEY: key } });

beforeAll(async () => {
  site = await openSite();
  admin = (await site.newKey({ role: "admin", slots: "unlimited" })).key;
});

test("--vex triages a finding, which every format counts, and keeps nothing", async () => {
  const [table, json, csv, sarif] = await Promise.all(
    ["table", "json", "csv", "sarif"].map((format) => scan("--vex", VEX, "--format", format)),
  );
  for (const { status, stdout, stderr } of [table, json, csv, sarif]) {
    expect([status, stdout + stderr]).toEqual([0, expect.stringContaining("1 triaged (1 in KEV).")]);
  }
  expect(table.stdout).not.toContain(FULL);
  expect(table.stderr).toMatch(/1 of the 2 statements .* matched nothing/);
  expect(JSON.parse(json.stdout)).toMatchObject({ matched_cves: 3, triaged: { findings: 1 } });
  expect(JSON.parse(json.stdout).results[0]).toMatchObject({ cve_id: FULL, state: "triaged" });
  expect(parse(csv.stdout, { columns: true })[0]).toMatchObject({ id: FULL, status: "triaged", reason: "'=Unused" });
  expect(JSON.parse(sarif.stdout).runs[0].results.map(({ suppressions }) => suppressions?.length))
    .toEqual([1, undefined, undefined]);
  expect(readdirSync(site.data).filter((name) => name.startsWith("systems"))).toEqual([]);
});

test("a tag's decision reaches only a scan of its systems, and a key that may not read is told", async () => {
  const request = { id: FULL, package: "widget", tag: "lab", status: "not_affected", reason: "Unused." };
  await site.post("/decisions", request, admin);
  const { key } = await site.newKey({ role: "upload" });
  const remote = (key, ...args) => onServer(key, "scan", LIST, "--fail-on", "kev", ...args);
  const kept = ["--system", "pc", "--tag", "lab"];
  const results = await Promise.all([scan(), scan(...kept), remote(admin, ...kept), remote(key, ...kept)]);
  expect(results.map(({ status }) => status)).toEqual([2, 0, 0, 2]);
  expect(results[3].stderr).toContain("None of the site's decisions were applied. This key may not read them.");
});

test("an imported document applies to every scan but POST /scan, and is exported", async () => {
  expect((await onServer(admin, "decision", "import", VEX)).stdout).toContain("Made 1 decision and ended 0");
  const [local, remote, roleless] = await Promise.all(
    [scan(), ...[admin, site.pro].map((key) => onServer(key, "scan", LIST, "--fail-on", "kev"))],
  );
  expect([local.status, remote.status, roleless.status]).toEqual([0, 0, 2]);
  expect(roleless.stderr).not.toContain("decisions");
  expect((await site.scan([{ vendor: "acme_corp", product: "widget", version: "1.1" }], admin)).body.matched_cves).toBe(
    3,
  );
  const exported = await site.command(["decision", "export", "--format", "cyclonedx"]);
  expect((await site.post("/vex", exported, admin)).body).toMatchObject({ made: 0, statements: [{}, {}] });
  expect(outcome(await site.post("/vex", "{}", admin))).toBe("422 invalid_vex");
  expect(outcome(await site.call("/vex?system=nothing", admin))).toBe("404 system_not_found");
});
