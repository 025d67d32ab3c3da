import { expect, test } from "vitest";
import { DAY_MS } from "../../src/base/mod.ts";
import { cve } from "../support/advisories.ts";
import { kevCatalogue } from "../support/fixtures.ts";
import { advisory, openSite, OPERATOR, snapshotOf } from "./support.ts";

const PAD = advisory("GHSA-pad", "pad", "2.0.0", 1);
const base = await snapshotOf([PAD, advisory("GHSA-trim", "trim", "1.5.0", 0)]);
const wider = await snapshotOf([
  PAD,
  advisory("GHSA-trim", "trim", "1.5.0", 3),
  advisory("GHSA-new", "pad", "3.0.0", 2),
], {
  files: { "kev.json": kevCatalogue([cve(1)]) },
});
const narrowed = await snapshotOf([advisory("GHSA-pad", "pad", "1.0.0", 1), advisory("GHSA-trim", "trim", "1.5.0", 0)]);
const withoutNpm = await snapshotOf([], { sources: ["kev", "other"], covered: ["PyPI"] });
const otherSource = await snapshotOf([advisory("GHSA-else", "pad", "0.0.1", 9)], { sources: ["kev"] });
const withdrawn = await snapshotOf([advisory("GHSA-else", "pad", "0.0.1", 9)]);

test("an upgrade, a removal and a changed advisory each close a finding, and say which", async () => {
  const { upload, swap, brief } = await openSite(base);
  for (const name of ["a", "b", "c"]) await upload(name, ["pad|1.0.0", "trim|2.0.0"]);
  await upload("a", ["pad|2.0.0", "trim|2.0.0"]);
  await upload("b", ["trim|2.0.0"]);
  await swap(narrowed);
  expect(await brief()).toEqual(["a pad 1.0.0 1 upgraded", "b pad 1.0.0 1 removed", "c pad 1.0.0 1 advisory_changed"]);
});

test.each([["the ecosystem", withoutNpm], ["the source", otherSource]])(
  "a snapshot that lacks %s closes nothing, and reopens nothing",
  async (_, lacking) => {
    const { upload, swap, brief } = await openSite(base);
    for (const name of ["a", "b"]) await upload(name, ["pad|1.0.0"]);
    await upload("b", ["pad|2.0.0"]);
    await swap(lacking);
    await swap({ ...lacking, id: "the next one" });
    expect(await brief()).toEqual(["a pad 1.0.0 1 open?", "b pad 1.0.0 1 upgraded"]);
    await swap(base);
    expect(await brief({})).toEqual(["a pad 1.0.0 1 open"]);
  },
);

test("an advisory that is gone from a snapshot which lacks nothing was withdrawn", async () => {
  const { upload, swap, brief } = await openSite(base);
  await upload("a", ["pad|1.0.0"]);
  await swap(withdrawn);
  expect(await brief()).toEqual(["a pad 1.0.0 1 advisory_changed"]);
});

test("a new version that can't be judged keeps the finding, on that system alone", async () => {
  const { upload, brief } = await openSite(base);
  await upload("a", ["pad|1.0.0"]);
  for (const name of ["a", "a", "b"]) await upload(name, ["pad|latest"]);
  expect(await brief()).toEqual(["a pad latest 1 open?"]);
  await upload("a", ["pad|2.0.0"]);
  expect(await brief()).toEqual(["a pad latest 1 upgraded"]);
});

test("an upgrade under a snapshot that lacks the source closes the finding once the source is back", async () => {
  const { upload, swap, brief } = await openSite(base);
  await upload("a", ["pad|1.0.0"]);
  await swap(otherSource);
  await upload("a", ["pad|2.0.0"]);
  expect(await brief()).toEqual(["a pad 2.0.0 1 open?"]);
  await swap(base);
  expect(await brief()).toEqual(["a pad 2.0.0 1 upgraded"]);
});

test("a file that can't be read this time keeps its packages, and counts as unchecked", async () => {
  const { upload, brief } = await openSite(base);
  await upload("a", ["pad|1.0.0"]);
  const system = await upload("a", ["trim|2.0.0"], { unread: [{ location: "/main/lock", problem: "It is cut off." }] });
  expect([system.unchecked_components.map(({ reason }) => reason), await brief()])
    .toEqual([["unreadable_file"], ["a pad 1.0.0 1 open"]]);
});

test("first_seen survives an upload, an upgrade that is still affected, a new CVE id and a rollback", async () => {
  const { upload, swap, findings } = await openSite(base);
  const { created_at } = await upload("a", ["pad|1.0.0", "trim|1.0.0"]);
  await upload("a", ["pad|1.1.0", "trim|1.1.0"]);
  await swap(wider);
  const seen = async (filter = {}) =>
    (await findings(filter)).map((row) => [row.cve_id ?? row.advisory_id, row.first_seen]);
  const after = await seen();
  expect(after).toEqual([[cve(1), created_at], [cve(3), created_at], [cve(2), expect.not.stringMatching(created_at)]]);
  expect(await seen({ since: created_at })).toEqual([after[2]]);
  await swap(base);
  expect(await seen()).toEqual([["GHSA-trim", created_at], [cve(1), created_at]]);
  await swap(wider);
  expect(await seen()).toEqual(after);
});

test("a swap gives one event for each flaw and a digest, and an upload one for the system", async () => {
  const { upload, swap, events } = await openSite(base);
  for (const name of ["b", "a", "A"]) await upload(name, ["pad|1.0.0"]);
  await swap(wider);
  await upload("a", ["pad|3.0.0"]);
  expect(await events()).toMatchObject([
    { sequence: 1, type: "system.added", system: "b", findings: { open: 1 } },
    { sequence: 2, type: "system.added", system: "a" },
    { sequence: 3, type: "flaw.new", id: cve(2), systems: 2, system_names: ["a", "b"] },
    { sequence: 4, type: "flaw.worse", id: cve(1), because: ["entered_kev"] },
    { sequence: 5, type: "snapshot.digest", opened: 2, worse: 2, closed: 0, new_in_kev: 1, systems: 2 },
    { sequence: 6, type: "system.changed", system: "a", opened: 0, closed: 2 },
  ]);
});

test("a silent system is told of once, and keeps its findings", async () => {
  const { upload, world, site, events, brief } = await openSite(base);
  await upload("a", ["pad|1.0.0"]);
  world.now += 31 * DAY_MS;
  await site.catchUp();
  await site.catchUp();
  expect([await events(1), (await site.read()).system("A").stale, await brief()])
    .toMatchObject([[{ type: "system.stale", system: "a" }], true, ["a pad 1.0.0 1 open"]]);
});

test("the narrowest decision wins, then the newest, under any alias", async () => {
  const { upload, decide, brief, site } = await openSite(base);
  for (const name of ["a", "b", "c"]) await upload(name, ["pad|1.0.0"], { tags: name === "c" ? [] : ["Web"] });
  await decide({ id: cve(1), package: "pad", system: "A", status: "false_positive" });
  await decide({ id: "ghsa-pad", package: "pkg:npm/pad", tag: "web", status: "investigating" });
  const wide = await decide({ id: cve(1), package: "PAD" });
  await decide({ id: cve(1), package: "pad", version: "1.0.1", status: "investigating" });
  expect([wide.findings, await brief()]).toEqual([1, [
    "a pad 1.0.0 1 triaged",
    "b pad 1.0.0 1 open",
    "c pad 1.0.0 1 triaged",
  ]]);
  await site.endDecision(wide.decision_id, OPERATOR);
  expect((await site.read()).totals().findings).toMatchObject({ open: 2, triaged: 1 });
});

test.each([["expired", 11, base], ["entered_kev", 1, wider]])(
  "an accepted risk lapses: %s",
  async (because, days, next) => {
    const { upload, decide, world, swap, brief, events } = await openSite(base);
    await upload("a", ["pad|1.0.0"]);
    const expires = new Date(world.now + 10 * DAY_MS).toISOString();
    await decide({ id: "GHSA-pad", package: "pad", status: "accepted", expires });
    expect(await brief()).toEqual(["a pad 1.0.0 1 triaged"]);
    world.now += days * DAY_MS;
    await swap(next);
    expect(await brief({ id: cve(1) })).toEqual(["a pad 1.0.0 1 open"]);
    expect((await events()).at(-1)).toMatchObject({ type: "decision.lapsed", because });
  },
);

test("findings are grouped by flaw and by upgrade, and the trend has each day's counts", async () => {
  const { upload, swap, site, world } = await openSite(base);
  await upload("a", ["pad|1.0.0", "trim|1.0.0"], { tags: ["web"] });
  await upload("b", ["pad|1.1.0"]);
  world.now += DAY_MS;
  await swap(wider);
  const reader = await site.read();
  expect([...reader.flaws({ state: "open" }).from(0)].map(({ id, systems }) => [id, systems]))
    .toEqual([[cve(1), 2], [cve(3), 1], [cve(2), 2]]);
  expect([...reader.upgrades({ state: "open" }).from(0)]).toMatchObject([
    { slug: "pad", upgrade_to: "3.0.0", clears: 4, flaws: 2, cisa_kev: 1, systems: 2 },
    { slug: "trim", upgrade_to: "1.5.0", clears: 1 },
  ]);
  const trend = async (scope) =>
    (await reader.overview(scope)).trend.map(({ day, open, cisa_kev }) => [day, open, cisa_kev]);
  expect(await trend({})).toEqual([["2030-01-01", 3, 0], ["2030-01-02", 5, 2]]);
  expect(await trend({ tag: "web" })).toEqual([["2030-01-01", 2, 0], ["2030-01-02", 3, 1]]);
});
