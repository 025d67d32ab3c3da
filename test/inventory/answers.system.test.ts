import { expect, test } from "vitest";
import { checkExpected } from "../../scripts/accuracy/expected.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realDataset } from "../support/real_data.ts";

test("files that are hard to read right give the expected findings", async () => {
  const { total, failed } = await checkExpected((await realDataset()).dataset, DATA, "files/expected.tsv");
  expect(total).toBeGreaterThan(20);
  expect(failed).toEqual([]);
}, REAL_DATA_TIMEOUT_MS);
