import { beforeAll, expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import type { Dataset } from "../../src/dataset/mod.ts";
import { cnaRecord, component, cve, outcome } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { cpeMatch, kevCatalogue, nvdCve, nvdFeed } from "../support/fixtures.ts";
import { cvrfFile, lifecycleFile } from "../support/publishers.ts";

const SERVER = "Windows Server 2019";
const CLIENT = "Windows 10 Version 1809 for x64-based Systems";
const cu = (number: number) => `Microsoft Exchange Server 2019 Cumulative Update ${number}`;

const files = {
  "2024-Jan.xml": cvrfFile("2024-Jan", { 1: [`${SERVER}|5000001|`], 15: [`${cu(11)}|5000015|`] }),
  "2024-Mar.xml": cvrfFile("2024-Mar", {
    2: [
      `${SERVER}|5000002|10.0.17763.500`,
      `${SERVER} (Server Core installation)|5000002|10.0.17763.500`,
      `${CLIENT}|5000002|10.0.17763.500`,
    ],
    3: [`${SERVER}|5000002|10.0.17763.500`],
    4: [
      "Windows Server 2022|5000004|10.0.20348.900",
      "Windows Server 2022|5000005|10.0.20348.850|SecurityHotpatchUpdate",
    ],
    5: ["Windows 10 Version 22H2 for x64-based Systems|5000006|10.0.19044.700"],
    6: ["Windows 12 Version 31H1 for ARM64-based Systems|5000007|10.0.41000.40"],
    7: [`${cu(11)}|5000011|15.02.0986.036`, `${cu(13)}|5000013|15.02.1258.020`],
    8: [
      "Microsoft SQL Server 2019 for x64-based Systems (GDR)|5000021|15.0.2120.1",
      "Microsoft SQL Server 2019 for x64-based Systems (CU 28)|5000022|\u200b15.0.4390.2 ",
    ],
    9: ["Microsoft SQL Server 2019 for x64-based Systems (CU 28)|5000022|15.0.4390.2"],
    10: [
      "Microsoft Edge (Chromium-based)|Release Notes|123.0.2420.53",
      "Microsoft Edge (Chromium-based) Extended Stable|Release Notes|122.0.2365.106",
    ],
    11: [".NET 8.0|5000031|8.0.3", ".NET 6.0|5000032|6.0.28"],
    12: ["Microsoft 365 Apps for Enterprise for 64-bit Systems|Click to Run|https://example.test/releases"],
    13: [
      "Microsoft .NET Framework 3.5 AND 4.8 on Windows Server 2019|5000041|2.0.50727.9 &amp; 4.8.04690.02",
      "Microsoft .NET Framework 4.8 on Windows Server 2016|5000042|4.8.4690.1",
    ],
    16: ["Microsoft SharePoint Server 2019|5000051|16.0.10400.20"],
    17: ["Microsoft SharePoint Enterprise Server 2016|5000052|16.0.5400.10"],
    18: [".NET 8.0|5000031|8.0.3"],
    0: [`${SERVER}|5000002|10.0.17763.500`],
  }),
  "2024-Apr.xml": cvrfFile("2024-Apr", { 14: [`${SERVER}|5000003|10.0.17763.600`] }),
  "sibling.json": cnaRecord(cve(17), "Microsoft:SharePoint Server", [{ version: "0", lessThan: "16.0.99999" }]),
  "unlisted.json": cnaRecord(cve(21), "Microsoft:SharePoint Server", [{ version: "16.0.0", lessThan: "16.0.5000.1" }]),
  "branch.json": cnaRecord(cve(18), "Microsoft:.NET", [{ version: "1.0.0", lessThan: "8.0.3" }]),
  "framework.json": cnaRecord(cve(22), "Microsoft:.NET", [{ version: "4.7.0", lessThan: "10.0.10240.20402" }]),
  "older.json": cnaRecord(cve(20), "Microsoft:Windows Server 2019", [{ version: "10.0.0", lessThan: "10.0.17763.90" }]),
  "copy.json": cnaRecord(cve(2), "Microsoft:Windows Server 2019", [{ version: "10.0.0", lessThan: "10.0.17763.9999" }]),
};

let dataset: Dataset;
let report: Awaited<ReturnType<typeof buildDataset>>["report"];
beforeAll(async () => void ({ dataset, report } = await buildDataset(files)));

test.each([
  ["Microsoft Windows Server 2019 Standard|10.0.17763.500", "14>10.0.17763.600"],
  ["Windows Server 2019|10.0.17763.600", "clear"],
  ["Windows Server 2019|17763.80", "14>10.0.17763.600 20>10.0.17763.90 2>10.0.17763.500 3>10.0.17763.500"],
  ["Windows Server 2019 (Server Core)|10.0.17763.400", "2>10.0.17763.500"],
  ["Windows 10 Enterprise LTSC 2019|10.0.17763.400", "2>10.0.17763.500"],
  ["Windows|10.0.17763.500", "14>10.0.17763.600?"],
  ["Windows Server 2022 Datacenter|10.0.20348.849", "4>10.0.20348.900"],
  ["Windows Server 2022 Datacenter|10.0.20348.850", "clear"],
  ["Windows Server 2022 Datacenter|10.0.20348.860", "4>10.0.20348.900"],
  ["Windows 10 Pro|22H2 (OS Build 19045.699)", "5>10.0.19045.700"],
  ["Windows 10 Pro|10.0.41000.39", "6>10.0.41000.40?"],
  ["Windows 10 Pro|10.0.19045", "version_not_comparable"],
  ["Windows 10 Pro|22H2", "version_not_comparable"],
  ["Windows 11 Pro|10.0.27000.1", "no_data"],
  ["Windows 10 Update Assistant|10.0.19045.1", "unknown_product"],
  ["Exchange Server|15.02.0986.035", "7>15.2.986.36"],
  ["Exchange Server 2019|15.2.986.36", "clear"],
  ["Exchange Server 2019|15.2.922.27", "7>15.2.986.36"],
  ["Exchange Server 2019|Version 15.2 (Build 1118.7)", "7>15.2.1258.20"],
  ["Exchange Server 2019|15.2.1544.4", "clear"],
  ["Microsoft SQL Server 2019 (64-bit)|15.0.2000.5", "8>15.0.2120.1"],
  ["SQL Server 2019|15.0.2120.1", "clear"],
  ["SQL Server 2019 Standard Edition|15.0.4003.23", "8>15.0.4390.2 9>15.0.4390.2"],
  ["Microsoft Edge|122.0.2365.105", "10>123.0.2420.53"],
  ["Microsoft Edge|122.0.2365.106", "clear"],
  ["Microsoft .NET Runtime - 6.0.20 (x86)|48.83.63169", "11>6.0.28"],
  [".NET|8.0.3", "clear"],
  ["Microsoft.NETCore.App|6.0.27", "11>6.0.28"],
  ["Microsoft .NET SDK 8.0.101 (x64)|8.1.123.58017", "version_not_comparable"],
  ["Win10 Pro|Microsoft Windows [Version 10.0.19045.699]", "5>10.0.19045.700"],
  ["Server 2019|Version 10.0.17763.500", "14>10.0.17763.600"],
  ["MS Exchange 2019 CU11 Nov22SU|15.2.986.35", "7>15.2.986.36"],
  ["MSSQL|2019.150.2000.5", "8>15.0.2120.1"],
  ["SharePoint Server 2016 Enterprise|16.0.4999.1", "17>16.0.5400.10 21>16.0.5000.1?"],
  ["SharePoint Server 2019|16.0.10400.20", "clear"],
  [".NET 8.0 installed on Linux|8.0.2", "11>8.0.3 18>8.0.3"],
  ["Microsoft 365 Apps for enterprise - en-us|16.0.17328.20162", "version_not_comparable"],
  [".NET Framework|4.8.4644.0", "13>4.8.4690.2"],
  [".NET Framework|4.8.4690.1", "version_not_comparable"],
  [".NET Framework 4.8|4.8.03761", "version_not_comparable"],
])("%s is %s", async (text, expected) => {
  expect(await outcome(dataset, `Microsoft Corporation|${text}`)).toBe(expected);
});

const scan = (text: string) => scanComponents(dataset, [component(`Microsoft|${text}`)]);

test("a finding names its update, and the advice is the one that clears most", async () => {
  const { results, upgrades } = await scan("Windows Server 2019|10.0.17763.400");
  expect(results.find(({ cve_id }) => cve_id === cve(3)))
    .toMatchObject({ kb: "KB5000002", cvss: 7.8, matched_by: { source: "msrc" } });
  expect(upgrades).toMatchObject([{ upgrade_to: "10.0.17763.600", kb: "KB5000003" }]);
});

test("a fix with no build is undecided only for builds that lack a later month's update", async () => {
  expect((await scan("Windows Server 2019|10.0.17763.499")).undecided).toMatchObject([{ ids: [cve(1)] }]);
  expect((await scan("Windows Server 2019|10.0.17763.500")).undecided).toBeUndefined();
  expect((await scan("Exchange Server 2019|15.2.1258.19")).undecided).toMatchObject([{ ids: [cve(15)] }]);
});

test("the months that the snapshot lacks, and a build that names two products, are said aloud", async () => {
  const { warnings } = await scan("Windows|10.0.17763.600");
  expect(warnings).toContainEqual(expect.stringMatching(/of 2024-05 to \S+, 2024-02, 2016-04 to 2023-12,/));
  expect(warnings).toContainEqual(expect.stringContaining("Windows 10 Version 1809 or Windows Server 2019"));
});

test("a scan says what to do where no build can show the fix", async () => {
  const setting = cvrfFile("2024-May", { 30: [SERVER] });
  const { dataset } = await buildDataset({ ...files, "2024-May.xml": setting });
  const { warnings } = await scanComponents(dataset, [component(`Microsoft|${SERVER}|10.0.17763.600`)]);
  expect(warnings).toContainEqual(expect.stringMatching(`^No Windows update fixes ${cve(30)},.*decision add`));
  expect((await scan("365 Apps|16.0.17328.20162")).warnings.join()).toContain("the latest of its channel");
});

test("a document from before its Patch Tuesday does not stand for the month", async () => {
  const early = cvrfFile("2024-May", { 30: ["Microsoft Edge (Chromium-based)|Release Notes|124.0.2478.80"] }, {
    revised: "2024-05-03",
  });
  const { report } = await buildDataset({ ...files, "2024-May.xml": early });
  expect(report.warnings).toContainEqual(expect.stringContaining("of 2024-05 to "));
});

test("without Microsoft's updates, the CVE list is used under the release's name, and the scan says so", async () => {
  const { dataset } = await buildDataset({ "older.json": files["older.json"] });
  const { results, warnings } = await scanComponents(dataset, [
    component("Microsoft|Microsoft Windows Server Datacenter|10.0.17763.1"),
  ]);
  expect(results).toMatchObject([{ cve_id: cve(20) }]);
  expect(warnings).toContainEqual(
    expect.stringContaining("none of Microsoft's security updates for Windows Server 2019"),
  );
});

test("one bad entry is reported, and a cut-off document fails the build", async () => {
  expect(report.sources.find(({ id }) => id === "msrc")?.skipped).toMatchObject([{
    reason: "no CVE or advisory id",
    count: 1,
  }]);
  await expect(buildDataset({ "2024-Mar.xml": files["2024-Mar.xml"].slice(0, -200) })).rejects.toThrow("truncated");
});

test("a month is missing too when another source is newer than Microsoft's last document", async () => {
  const later = {
    ...lifecycleFile([{ name: "a", label: "A", cycles: ["1|true"] }]),
    generated_at: "2025-02-12T00:00:00Z",
  };
  const { report } = await buildDataset({ "2024-Apr.xml": files["2024-Apr.xml"], "later.json": later });
  expect(report.warnings).toContainEqual(expect.stringContaining("2024-05 to 2025-02"));
});

test("a flaw of Windows that names no build is undecided until a later update", async () => {
  const kev = kevCatalogue([cve(90)]);
  Object.assign(kev.vulnerabilities[0], { vendorProject: "Microsoft", product: "Netlogon", dateAdded: "2024-04-02" });
  const matches = [cpeMatch("microsoft:windows_server_2019:-")];
  const nvd = nvdFeed([nvdCve(cve(91), { matches, published: "2023-11-20T00:00:00.000" })]);
  const { dataset } = await buildDataset({ ...files, "kev.json": kev, "nvd.json": nvd });
  const undecidedAt = async (build: string) =>
    (await scanComponents(dataset, [component(`Microsoft|${SERVER}|10.0.17763.${build}`)])).undecided?.[0].ids ?? [];
  expect(await undecidedAt("500")).toEqual(expect.arrayContaining([cve(90), cve(91)]));
  expect(await undecidedAt("600")).toEqual([]);
});
