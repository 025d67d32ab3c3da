import { beforeAll, expect, test } from "vitest";
import { takeDistributionCensus } from "../../scripts/accuracy/distributions.ts";
import { checkExpected } from "../../scripts/accuracy/expected.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realDataset } from "../support/real_data.ts";

let dataset;
beforeAll(async () => void ({ dataset } = await realDataset("advisories")), REAL_DATA_TIMEOUT_MS);

test.each([["distributions.tsv", 50], ["malicious.tsv", 13]])("every row of %s holds", async (name, total) => {
  expect(await checkExpected(dataset, DATA, name)).toEqual({ total, failed: [] });
});

test("no package that a distribution or a report of malware names is silently clear", async () => {
  for (const { total, affected, clear } of Object.values(await takeDistributionCensus(dataset, DATA))) {
    expect(clear).toEqual([]);
    expect(affected.length).toBeGreaterThan(0.95 * total);
  }
}, 180_000);
