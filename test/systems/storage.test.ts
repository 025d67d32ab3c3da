import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import Database from "libsql";
import { expect, test } from "vitest";
import { scanInventory } from "../../scripts/accuracy/scan.ts";
import { cve } from "../support/advisories.ts";
import { advisory, openSite, OPERATOR, snapshotOf } from "./support.ts";

const snapshots = [
  await snapshotOf([advisory("GHSA-a", "a", "2.0.0", 1), advisory("GHSA-b", "b", "3.0.0", 0)]),
  await snapshotOf([
    advisory("GHSA-a", "a", "3.0.0", 1),
    advisory("GHSA-b", "b", "2.0.0", 2),
    advisory("GHSA-c", "a", "", 3),
  ]),
  await snapshotOf([advisory("GHSA-b", "b", "3.0.0", 2), advisory("GHSA-d", "a", "0.1.0", 4)], { sources: ["kev"] }),
  await snapshotOf([], { sources: ["other"], covered: ["PyPI"] }),
];

const system = fc.constantFrom("x", "y", "z");
const part = fc.constantFrom("main", "app");
const packages = fc.uniqueArray(
  fc.tuple(fc.constantFrom("a", "b", "c"), fc.constantFrom("1.0.0", "2.0.0", "3.0.0", "latest")).map((each) =>
    each.join("|")
  ),
  { minLength: 1, maxLength: 4 },
);
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({ upload: system, part, packages, tags: fc.subarray(["t"]), byCommand: fc.boolean() }),
  },
  { weight: 3, arbitrary: fc.record({ swap: fc.nat(snapshots.length - 1) }) },
  fc.record({ remove: system, part: fc.option(part, { nil: undefined }) }),
  fc.record({
    decide: fc.record({
      id: fc.constantFrom(cve(1), "GHSA-b"),
      package: fc.constantFrom("a", "b"),
      status: fc.constantFrom("not_affected", "investigating"),
      system,
      tag: fc.constant("t"),
    }, { requiredKeys: ["id", "package", "status"] }),
  }),
);

test("after any uploads, swaps and decisions, the findings are a fresh scan's and the unverified, also after a restart", async () => {
  const brief = (row) => `${row.slug} ${row.version} ${row.cve_id ?? row.advisory_id} ${row.patched_in}`;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 14 }), async (steps) => {
      const { site, open, world, upload, swap, decide, findings } = await openSite(snapshots[0]);
      const command = open();
      for (const { part, tags, ...step } of steps) {
        if (step.upload) await upload(step.upload, step.packages, { part, tags, to: step.byCommand ? command : site });
        if (step.swap !== undefined) await swap(snapshots[step.swap]);
        if (step.decide) await decide(step.decide);
        if (step.remove) {
          await site.remove(step.remove, { part, actor: OPERATOR })
            .catch((error) => expect(error.code).toBe("system_not_found"));
        }
      }
      const reader = await site.read();
      for (const { name, findings: counts } of reader.systems().from(0)) {
        const fresh = await scanInventory(world.snapshot.dataset, await reader.inventory(name));
        const [open, triaged] = [await findings({ system: name }), await findings({ system: name, state: "triaged" })];
        expect([...open, ...triaged].filter((row) => !row.unverified).map(brief).sort())
          .toEqual([...fresh.results, ...fresh.advisories].map(brief).sort());
        expect(counts).toMatchObject({ open: open.length, triaged: triaged.length });
      }
      const all = await findings({ state: "all" });
      expect(all.filter((row) => row.closed_at <= row.first_seen)).toEqual([]);
      expect(await findings({ state: "all" }, open())).toEqual(all);
      const offset = all.length >> 1;
      expect([...reader.findings({ state: "all" }).from(offset)]).toEqual(all.slice(offset));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a finding is stored once, however many systems have it", async () => {
  const { data, upload, findings } = await openSite(snapshots[0]);
  for (let host = 0; host < 20; host++) await upload(`host-${host}`, ["a|1.0.0", "b|1.0.0"]);
  const database = new Database(join(data, "systems.db"));
  expect([(await findings()).length, database.prepare("SELECT count(*) AS n FROM finding").get().n]).toEqual([40, 2]);
  expect(statSync(join(data, "systems.db")).mode & 0o077).toBe(0);
  database.close();
});

test.each([
  ["deleted", (file) => rmSync(file), "gone or empty"],
  ["emptied", (file) => writeFileSync(file, ""), "gone or empty"],
  ["overwritten", (file) => writeFileSync(file, "x".repeat(8192)), "redoubt restore"],
  ["of a newer format", (file) => new Database(file).exec("PRAGMA user_version = 99"), "newer than this release"],
])("a file that is %s is an error, and not a site with no findings", async (_, harm, words) => {
  const { data, upload, site, open } = await openSite(snapshots[0]);
  await upload("x", ["a|1.0.0"]);
  harm(join(data, "systems.db"));
  for (const each of [site, open()]) await expect(each.read()).rejects.toThrow(words);
  await expect(upload("y", ["a|1.0.0"])).rejects.toThrow(words);
});
