import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scanComponents } from "../../../scripts/accuracy/scan.ts";
import { cveRecordSchema, PATCH_STATUSES } from "../../../src/model/mod.ts";
import { buildDataset } from "../../support/dataset.ts";

const STARTER = fileURLToPath(new URL("../../../snapshots", import.meta.url));

test("the starter sources show every field and patch state, and give scans something to find", async () => {
  const { cve, list, dataset, report } = await buildDataset({}, {
    paths: [STARTER],
    sourcesFiles: [`${STARTER}/ip/sources.toml`],
  });
  expect(report.warnings).toEqual([]);
  const records = list({}).data.map(({ cve_id }) => cve(cve_id));
  const isShown = (field: string) => records.some((record) => record[field] && record[field].length !== 0);
  expect(Object.keys(cveRecordSchema.shape).filter((field) => !isShown(field))).toEqual(["rejected", "removed"]);
  expect(new Set(records.map(({ patch_status }) => patch_status))).toEqual(new Set(PATCH_STATUSES));
  expect(records.filter(({ cvss }) => cvss === null).map(({ cve_id }) => cve_id)).toEqual(["CVE-2025-29927"]);

  const { results } = await scanComponents(dataset, [
    { vendor: "openssl", product: "openssl", version: "1.0.1f" },
    { vendor: "npm", product: "lodash", version: "4.17.20" },
    { vendor: "Maven", product: "org.apache.logging.log4j:log4j-core", version: "2.14.1" },
    { vendor: "PyPI", product: "PyYAML", version: "5.3.1" },
    { vendor: "debian", distro: "debian-12", product: "curl", version: "7.88.1-10" },
  ]);
  expect(Object.fromEntries(results.map(({ cve_id, patched_in }) => [cve_id, patched_in]))).toEqual({
    "CVE-2014-0160": "1.0.1g",
    "CVE-2014-0224": "1.0.1h",
    "CVE-2020-14343": "5.4",
    "CVE-2021-23337": "4.17.21",
    "CVE-2021-44228": "2.15.0",
    "CVE-2021-45046": "2.16.0",
    "CVE-2023-38545": "7.88.1-10+deb12u4",
  });
});
