import { expect, test } from "vitest";
import { scanComponents } from "../../scripts/accuracy/scan.ts";
import { REAL_DATA_TIMEOUT_MS, realDataset } from "../support/real_data.ts";

test("the real data builds whole, and its best-known CVEs come back as their sources have them", async () => {
  const { report, cve, list, dataset } = await realDataset();
  const records = Object.fromEntries(report.sources.map(({ id, records }) => [id, records]));
  expect(records).toMatchObject({ nvd: 149_466, kev: 1662 });
  expect(report.warnings.filter((warning) => warning.includes("no known format"))).toEqual([]);
  expect(report.sources.flatMap(({ skipped }) => skipped).filter(({ reason }) => reason === "unreadable record"))
    .toEqual([]);
  expect(list({ cisaKev: true, changedAfter: 0 }, { limit: 1 }).total).toBe(1662);

  expect(cve("CVE-2014-0160")).toMatchObject({ cvss_score: 7.5, severity: "HIGH", cisa_kev: true, cwe_id: "CWE-125" });
  expect(cve("CVE-2021-44228")).toMatchObject({ cvss_score: 10, severity: "CRITICAL", cisa_kev: true });
  expect(cve("CVE-2021-44228").backfilled_fields).toContain("cvss_score");
  for (const id of ["CVE-2014-0160", "CVE-2021-44228"]) expect(cve(id).epss).toBeGreaterThan(0.9);
  expect(cve("CVE-2021-41773")).toMatchObject({ cvss_score: null, cisa_kev: true, has_exploit: true });

  const { results } = await scanComponents(
    dataset,
    ["1.0.1f", "1.0.1g"].map((version) => ({ vendor: "openssl", product: "openssl", version })),
  );
  expect(results.filter(({ cve_id }) => cve_id === "CVE-2014-0160")).toMatchObject([{
    version: "1.0.1f",
    patched_in: "1.0.1g",
  }]);
}, REAL_DATA_TIMEOUT_MS);
