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

test.each([
  ["CVE-2030-0001", "not_affected", { ids: ["CVE-2030-0002"], cisa_kev: false }],
  ["CVE-2030-0002", "not_affected", { ids: ["CVE-2030-0001"], cisa_kev: true }],
  ["CVE-2030-0001", "investigating", { ids: ["CVE-2030-0001", "CVE-2030-0002"], cisa_kev: true }],
  ["CVE-2030-0001", "accepted", { ids: ["CVE-2030-0001", "CVE-2030-0002"], cisa_kev: true }],
])("a decision on the undecided %s that says %s leaves %j", async (id, status, left) => {
  const inventory = finish(inventoryOf({ components: [{ vendor: "npm", product: "left", version: "1.0.0" }] }));
  const ids = ["CVE-2030-0001", "CVE-2030-0002"];
  const undecided = [{ slug: "left", version: "1.0.0", ids, cisa_kev: true, kev_ids: [ids[0]] }];
  const decisions = [{ decision_id: 1, id, package: "left", status, when_made: {} }];
  const { outcome } = await triageScan({ results: [], advisories: [], undecided, warnings: [] }, {
    ...{ inventory, decisions, documents: [], now: 0 },
  });
  expect(outcome.undecided).toMatchObject([left]);
  expect(outcome.warnings.length).toBe(2 - left.ids.length);
});
