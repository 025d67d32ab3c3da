/** A site in the test's own process, on a real data directory, with snapshots that the test swaps. */
import { onTestFinished } from "vitest";
import { finish } from "../../src/base/mod.ts";
import { inventoryOf } from "../../src/inventory/mod.ts";
import { findingsFilterSchema } from "../../src/model/mod.ts";
import { prepareDataDir } from "../../src/store/mod.ts";
import { Site } from "../../src/systems/mod.ts";
import { asFiles, component, cve, osvPackage, osvRecord } from "../support/advisories.ts";
import { coverageOf } from "../support/coverage.ts";
import { buildDataset } from "../support/dataset.ts";
import { tempDir } from "../support/program.ts";

export const OPERATOR = { name: "operator" };

/** An advisory for an npm package, fixed in `fix`. Flaw 0 has no CVE id. */
export function advisory(id: string, name: string, fix: string, flaw: number) {
  const events = fix ? `introduced 0, fixed ${fix}` : "introduced 0";
  return osvRecord(id, [osvPackage("npm", name, events)], flaw ? { aliases: [cve(flaw)] } : {});
}

let sequence = 0;

/** `files` are further sources. `sources` says which the manifest lists. */
export async function snapshotOf(records: object[], { files = {}, sources = ["osv", "kev"], covered = ["npm"] } = {}) {
  const { dataset } = await buildDataset({ ...asFiles([...records, coverageOf(...covered)].flat()), ...files });
  const manifest = {
    sequence: ++sequence,
    content_digest: String(sequence),
    sources: sources.map((id) => ({ id, records: 1 })),
    built_at: "2030-01-01T00:00:00Z",
    rows: {},
  };
  return { id: `test-${sequence}`, manifest, dataset, [Symbol.dispose]() {} };
}

export async function openSite(first) {
  const data = tempDir();
  await prepareDataDir(data);
  const world = { snapshot: first, now: Date.UTC(2030, 0, 1) };
  const open = () => {
    const site = new Site(data, {
      snapshot: () => Promise.resolve(world.snapshot),
      onWarning: (message) => {
        throw new Error(message);
      },
      now: () => world.now,
    });
    onTestFinished(() => site.close());
    return site;
  };
  const site = open();
  const findings = async (filter = {}, from = site) => [
    ...(await from.read()).findings(findingsFilterSchema.parse(filter)).from(0),
  ];
  return {
    data,
    world,
    site,
    findings,
    /** Another process's view of the same directory. */
    open,
    /** Each component is written as `product|version`, of npm, or as `vendor|product|version`. */
    async upload(name: string, texts: string[], { part = "main", tags, unread, to = site } = {}) {
      world.now += 60_000;
      const components = texts.map((text) =>
        component(text.split("|").length === 2 ? `npm|${text}` : text, { locations: [`/${part}/lock`] })
      );
      const inventory = finish(inventoryOf({ components, unread }));
      return (await to.upload({ name, part, tags, inventory }, { actor: OPERATOR })).system;
    },
    async swap(snapshot) {
      Object.assign(world, { snapshot, now: world.now + 60_000 });
      await site.catchUp();
    },
    async decide(request) {
      return (await site.decide([{ status: "not_affected", reason: "Not used.", ...request }], OPERATOR))[0];
    },
    /** Every finding in a few words. */
    async brief(filter = { state: "all" }) {
      return (await findings(filter)).map((row) =>
        [row.system, row.slug, row.version, row.cve_id?.slice(-1) ?? row.advisory_id, row.closed_because ?? row.state]
          .join(" ") + (row.unverified ? "?" : "")
      ).sort();
    },
    async events(after = 0) {
      return (await site.events.read({ after, order: "oldest", limit: 1000, page: 1 })).data;
    },
  };
}
