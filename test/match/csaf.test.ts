import { beforeAll, expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import type { Dataset } from "../../src/dataset/mod.ts";
import { asFiles, cnaRecord, component, cve, outcome } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { csafFile } from "../support/publishers.ts";

const VENDOR = "Acme Automation, Inc.";
const advisories = [
  csafFile(1, VENDOR, [
    "ACMATIC P9-100 CPU 116-3 (9XY7116-3AN00-0AB0)|vers:all/*",
    "ACMATIC P9-100 CPU 116-3 (9XY7116-3AN02-0AB0)|vers:all/<V2.9.7",
    "ACMATIC P9-100 Software Controller|<V21.9",
  ]),
  csafFile(2, VENDOR, ["ACMATIC P9-100 CPU family (incl. rugged variants)|<V2.5"]),
  csafFile(3, VENDOR, [
    "Relay 7AB85 (CP300)|>=V7.80_<V9.30",
    "Relay 7AB86 (CP300)|vers:all/*",
    "Relay 7AB85 (CP200)|vers:all/*",
  ]),
  csafFile(4, VENDOR, ["Panel Runtime V17|<V17_Upd4", "Panel Runtime V15 and earlier|vers:all/*"]),
  csafFile(5, VENDOR, ["Logic 5580|>=v34.011", "Logic 5580 Process|V35.011"], [
    "Logic 5580: Update to v34.014 and later",
    "Logic 5580 Process: Update to version V35.013",
  ]),
  csafFile(6, VENDOR, ["Link 42-1 IRC|< 2.2"]),
  csafFile(7, `Pumps Ltd, ${VENDOR}`, ["Site ADS/ADX|10 | 11"], ["Update Site ADS/ADX Version 10 with patch 10.1.5"]),
  csafFile(8, VENDOR, [
    "Drive M34 (part numbers DRVP34*)|<= 3.4",
    "Drive M34 (part numbers DRVP34*)|3.2|known_not_affected",
  ]),
  csafFile(13, VENDOR, ["17-EN2 Series A|< 5.9", "17-EN2 Series D|< 11.4"]),
  csafFile(14, VENDOR, ["Port 5110|2.1"]),
  csafFile(12, "Plotter", ["Plotter|0.91"]),
  csafFile(9, VENDOR, ["Meter|<=serial number 24061"]),
  cnaRecord(cve(5), "Acme Automation:Logic 5580", [{ version: "0", lessThan: "99" }]),
  cnaRecord(cve(10), "Acme Automation:Logic 5580", [{ version: "0", lessThan: "30" }]),
];

let dataset: Dataset;
beforeAll(async () => void ({ dataset } = await buildDataset(asFiles(advisories))));

test.each([
  ["Acme|9XY7 116-3AN02-0AB0|V2.9.4", "1>2.9.7"],
  ["Acme|9XY7116-3AN02-0AB0|V2.9.7", "clear"],
  ["Acme|9XY7116-3AN02-0AB0|V2.0", "1>2.9.7 2>2.5?"],
  ["Acme|P9-100 CPU 116-3, 9XY7116-3AN00-0AB0|V3.0", "1"],
  ["Acme|P9 100 CPU 116-3|V3.0", "1?"],
  ["|Acme ACMATIC P9-100 CPU 118|2.4", "2>2.5?"],
  ["Acme Automation|Relay 7AB85 CP300|V8.83", "3>9.30"],
  ["Acme Automation|Relay 7AB85 CP300|V7.54", "clear"],
  ["Acme Automation|Relay 7AB87 CP300|V8.83", "unknown_product"],
  ["Acme Automation|Panel Runtime|V17 Update 3", "4>17 Upd4"],
  ["Acme Automation|Panel Runtime|V17.0.0.4", "clear"],
  ["Acme Automation|Panel Runtime V14|V14 SP1", "4"],
  ["Acme Automation|Panel Runtime|V19", "clear"],
  ["Acme Automation|1756-L83E Logic 5580|34.011", "5>34.014"],
  ["Acme Automation|Logic 5580|34.014", "clear"],
  ["Acme Automation|Logic 5580|29.011", "10>30"],
  ["Acme Automation|Logic 5580 Process|35.012", "5>35.013"],
  ["Acme Automation|Link 42-1|2.1", "unknown_product"],
  ["Pumps|Site ADX|10.1.2", "7>10.1.5"],
  ["Acme|Site ADS|10.1.5", "clear"],
  ["Acme|Site ADS|11.0.1", "7"],
  ["Acme|DRVP342020|V3.3", "8"],
  ["Acme|DRVP342020|V3.2", "clear"],
  ["Acme|Meter|1.0", "version_not_comparable"],
  ["Acme|17-EN2|11.3", "13>11.4?"],
  ["Acme|17-EN2 Series A|11.3", "clear"],
  ["Acme|Port 5110|2.10", "version_not_comparable"],
  ["Plotter|Plotter|0.91", "12"],
  ["Other|Logic 5580|34.011", "unknown_product"],
])("%s is %s", async (text, expected) => {
  expect(await outcome(dataset, text)).toBe(expected);
});

test("a finding has the advisory's id, its rating and the remediation for its own product", async () => {
  const { results } = await scanComponents(dataset, [component("Acme|Logic 5580|34.011")]);
  expect(results).toMatchObject([{
    cvss: 9.8,
    remediation: "Logic 5580: Update to v34.014 and later.",
    matched_by: { source: "csaf", advisory: "PLANT-5" },
  }]);
});

test("a match by family alone says that single models were not judged", async () => {
  const { warnings } = await scanComponents(dataset, [component("Acme|ACMATIC P9-100|3.0")]);
  expect(warnings).toContainEqual(expect.stringContaining("only the family"));
});

test("a family's name leaves the flaws of its models undecided", async () => {
  const { undecided } = await scanComponents(dataset, [component("Acme|ACMATIC P9-100|V2.8")]);
  expect(undecided).toMatchObject([{ ids: [cve(1)] }]);
});

test("an advisory with no CVE id goes by its own, and a tree with no branches is read", async () => {
  const { document } = csafFile(11, VENDOR, []);
  const { dataset } = await buildDataset(asFiles([{
    document,
    product_tree: { full_product_names: [{ product_id: "a", name: "Valve Hub 2.1.0" }] },
    vulnerabilities: [{ product_status: { known_affected: ["a"] } }],
  }]));
  expect(await outcome(dataset, "Plant CERT|Valve Hub|2.1.0")).toBe("PLANT-11");
});

test("advisories that a feed lists and the build lacks are said aloud, and a bad one does not fail the build", async () => {
  const category = [{ scheme: "urn:ietf:params:rolie:category:information-type", term: "csaf" }];
  const feed = { feed: { id: "plant", category, entry: [{ id: "PLANT-1" }, { id: "PLANT-77" }] } };
  const { dataset, report } = await buildDataset(
    asFiles([advisories[0]!, feed, { document: { csaf_version: "2.0" } }]),
  );
  const { warnings } = await scanComponents(dataset, [component("Acme|9XY7116-3AN02-0AB0|V3")]);
  expect(warnings).toContainEqual(expect.stringContaining("lacks 1 of the CSAF advisories"));
  expect(report.sources.find(({ id }) => id === "csaf")?.skipped).toMatchObject([{ count: 1 }]);
});

test("a version that the CVE's own record names is not cleared by a narrower advisory", async () => {
  const { dataset } = await buildDataset(asFiles([
    csafFile(1, VENDOR, ["Gateway|<=4.0"]),
    cnaRecord(cve(1), `${VENDOR}:Gateway`, [{ version: "4.0", lessThanOrEqual: "4.38" }]),
  ]));
  const { undecided } = await scanComponents(dataset, [component(`${VENDOR}|Gateway|4.38`)]);
  expect(undecided).toMatchObject([{ ids: [cve(1)] }]);
});
