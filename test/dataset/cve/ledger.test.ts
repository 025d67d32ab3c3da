import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { advanceLedger } from "../../../src/dataset/mod.ts";
import { openDerived } from "../../support/dataset.ts";
import { tempDir } from "../../support/program.ts";
import { deriveRecords, type Records } from "../../support/records.ts";

const ID = "CVE-2024-0001";
const UPSTREAM = "2024-02-01T00:00:00.000Z";
const NOW = Date.parse("2025-01-01");
const base = { description: "A flaw.", last_modified: UPSTREAM, epss: 0.101 };

async function swap(before: Records, after: Records, between: (ledgerDir: string) => void = () => {}) {
  const ledgerDir = tempDir();
  const first = await openDerived(deriveRecords(before), { ledgerDir, now: NOW });
  between(ledgerDir);
  const second = await openDerived(deriveRecords(after), { ledgerDir, now: NOW + 1000 });
  return { ...second, changed: second.list({ changedAfter: Date.parse(first.changes.asOf) }).data };
}

test("in a first snapshot a record changed at its upstream's date, and a slow clock does not precede that", async () => {
  const { cve, changes, list } = await openDerived(deriveRecords({ [ID]: base }), { now: 0 });
  expect(cve(ID).changed_at).toBe(UPSTREAM);
  expect(list({ changedAfter: Date.parse(changes.asOf) }).total).toBe(0);
});

test.each([
  ["its text", { description: "Worse." }, true],
  ["its match ranges", { ranges_digest: "other" }, true],
  ["a rule", { sigma_rule: "title: x" }, true],
  ["EPSS in the second decimal", { epss: 0.105 }, true],
  ["EPSS in the third decimal", { epss: 0.104 }, false],
  ["only the upstream's date", { last_modified: "2024-12-01T00:00:00.000Z" }, false],
])("a record that differs in %s has changed: %j is %s", async (_, difference, isChange) => {
  const { cve, changes, changed } = await swap({ [ID]: base }, { [ID]: { ...base, ...difference } });
  expect(changed).toHaveLength(Number(isChange));
  expect(cve(ID).changed_at).toBe(isChange ? changes.asOf : UPSTREAM);
});

test.each([
  ["damaged", (file: string) => writeFileSync(file, readFileSync(file).fill(7, readFileSync(file).length - 16))],
  ["damaged", (file: string) => writeFileSync(file, "")],
  ["missing", (file: string) => rmSync(file)],
])("a %s ledger is said aloud, and every record counts as changed", async (word, harm) => {
  const { changed, warning } = await swap({ [ID]: base }, { [ID]: base }, (dir) => harm(join(dir, "ledger")));
  expect(warning).toContain(word);
  expect(changed).toHaveLength(1);
});

test("a poller that sends back as_of holds a true copy across swaps, restarts, crashes and a wild clock", async () => {
  const ids = ["CVE-2024-0001", "CVE-2024-0002", "CVE-2024-0003", "CVE-2024-0004"];
  const texts = fc.sample(fc.dictionary(fc.constantFrom(...ids), fc.constantFrom("a", "b"), { minKeys: 1 }), {
    seed: 1,
    numRuns: 6,
  });
  const dirs = texts.map((byId) =>
    deriveRecords(Object.fromEntries(Object.entries(byId).map(([id, description]) => [id, { ...base, description }])))
  );
  const step = fc.record({
    snapshot: fc.nat(dirs.length - 1),
    now: fc.integer({ min: NOW - 3, max: NOW + 3 }),
    outcome: fc.constantFrom("polled", "polled", "unpolled", "crashed before going live"),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 8 }), async (steps) => {
      const ledgerDir = tempDir();
      const copy: Record<string, string> = {};
      let since = 0;
      for (const { snapshot, now, outcome } of steps) {
        const dir = dirs[snapshot]!;
        if (outcome === "crashed before going live") {
          await advanceLedger(ledgerDir, { id: dir, dir, builtAt: UPSTREAM, isFirst: true });
          continue;
        }
        const { list, changes, dataset } = await openDerived(dir, { ledgerDir, now });
        if (outcome === "polled") {
          for (const item of list({ changedAfter: since }).data) {
            if (item.removed) delete copy[item.cve_id];
            else copy[item.cve_id] = item.description;
          }
          expect(copy).toEqual(texts[snapshot]);
          expect(Date.parse(changes.asOf)).toBeGreaterThanOrEqual(since);
          since = Date.parse(changes.asOf);
          expect(list({ changedAfter: since }).total).toBe(0);
        }
        dataset.close();
      }
    }),
    { seed: 2, numRuns: 40 },
  );
});
