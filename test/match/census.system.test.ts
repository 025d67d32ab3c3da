/** On the real data: no name is silent, few fixes are accused, and a patched appliance passes the gate. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { takeCensus } from "../../scripts/accuracy/census.ts";
import { checkExpected } from "../../scripts/accuracy/expected.ts";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { failures } from "../../src/report/mod.ts";
import { component } from "../support/advisories.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realDataset } from "../support/real_data.ts";

let dataset;
beforeAll(async () => void ({ dataset } = await realDataset()), REAL_DATA_TIMEOUT_MS);

const scanOne = (name: string, version: string) => scanComponents(dataset, [component(`${name}|${version}`)]);

test("every reported case holds", async () => {
  expect(await checkExpected(dataset, DATA, "reported.tsv")).toEqual({ total: 83, failed: [] });
});

test("no name that a source uses is silent at an affected version, and few fixes are accused", async () => {
  const { "Fix versions": fixes, "Starts of ranges of builds": starts, ...names } = await takeCensus(dataset, DATA);
  // These ranges are of .NET Framework's builds, and are filed under .NET, whose releases 2, 3 and 10 they are not about.
  expect(starts.clear.map((line) => line.split(":")[0]).sort())
    .toEqual(["10.0.0", "2.0.0", "3.0.0"].map((version) => `microsoft, .net, ${version}`));
  for (const [group, { total, affected, clear }] of Object.entries(names)) {
    expect(clear, group).toEqual([]);
    expect(affected.length / total, group).toBeGreaterThanOrEqual(group === "KEV's names" ? 0.8 : 0.95);
  }
  expect(fixes.affected.length / fixes.total).toBeLessThanOrEqual(0.01);
}, 180_000);

test("every entry of KEV is a standing record", () => {
  const { vulnerabilities } = JSON.parse(
    readFileSync(join(DATA, "upstream/kev/known_exploited_vulnerabilities-2026-08-07.json"), "utf8"),
  );
  expect(vulnerabilities.filter(({ cveID }) => dataset.cves.summary(cveID).rejected)).toEqual([]);
});

/** A current release is the highest fix that the data names, or the release after the last that it calls affected. */
test.each([
  ["Cisco|ASA", "9.12(4)2", "9.23(1)19"],
  ["Cisco|IOS XE", "16.6.1", "26.1.2"],
  ["Juniper|Junos OS", "21.4R3.15", "24.4R1"],
  ["Ivanti|Connect Secure", "22.7R2.3", "22.7R2.6"],
  ["SonicWall|SonicOS", "7.0.1-5035", "8.0.0-8037"],
  ["VMware|ESXi", "7.0 U3", "8.0 U3d"],
  ["VMware|vCenter Server", "7.0 U2", "9.1.0.0300"],
  ["Veeam|Backup & Replication", "12.1.2.172", "13.0.2"],
  ["Google|Chrome", "120.0.6099.71", "151.0.7922.169"],
  ["Mozilla|Firefox", "130.0", "154.0"],
  ["Mozilla|Thunderbird", "115.15.0", "154.0"],
  ["Igor Pavlov|7-Zip", "23.01", "24.09"],
  ["Apple|macOS", "14.1", "26.6.2"],
])("%s %s fails the gate for KEV, and %s passes it", async (name, old, current) => {
  const gate = async (version: string) =>
    failures({ ...await scanOne(name, version), snapshot: { lacks: [] } }, ["kev"]);
  expect(await gate(old)).toContainEqual(expect.stringMatching(/findings? in KEV/));
  expect(await gate(current)).toEqual([]);
});

test.each([
  ["Python Software Foundation|Python", "3.12.4", /^3\.12\.\d+$/],
  ["Microsoft|Windows Server 2022", "10.0.20348.1000", /^10\.0\.20348\./],
  ["Citrix|NetScaler ADC", "13.1-48.47", /^13\.1-/],
  ["Fortinet|FortiGate", "7.0.12", /^7\.0\./],
  ["PostgreSQL|PostgreSQL", "15.2", /^15\./],
])("the advice for %s %s is on its branch, and leaves what a scan of it finds", async (name, version, branch) => {
  const [{ upgrade_to, leaves = [] }] = (await scanOne(name, version)).upgrades;
  expect(upgrade_to).toMatch(branch);
  const { results } = await scanOne(name, upgrade_to);
  expect(results.map(({ cve_id }) => cve_id).sort()).toEqual(leaves.toSorted());
});
