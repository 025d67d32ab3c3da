import { expect, test } from "vitest";
import { finish } from "../../src/base/mod.ts";
import { inventoryOf } from "../../src/inventory/mod.ts";
import { triageScan } from "../../src/triage/mod.ts";

test.each([
  [{}, "2031-01-01", "triaged"],
  [{}, "2029-01-01", undefined],
  [{ cisa_kev: true }, "2031-01-01", undefined],
  [{ has_exploit: true }, "2031-01-01", undefined],
])("in a scan, a flaw with %j that was accepted until %s is %s", async (facts, expires, state) => {
  const inventory = finish(inventoryOf({ components: [{ vendor: "npm", product: "left", version: "1.0.0" }] }));
  const row = { slug: "left", version: "1.0.0", cve_id: "CVE-2030-0001", matched_by: {}, ...facts };
  const decision = { decision_id: 1, id: row.cve_id, package: "left", status: "accepted", expires, when_made: {} };
  const { outcome } = await triageScan({ results: [row], advisories: [] }, {
    ...{ inventory, decisions: [decision], documents: [], now: Date.UTC(2030, 0) },
  });
  expect(outcome.results.map((each) => each.state)).toEqual([state]);
});
