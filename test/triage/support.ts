/** Small VEX documents, and a site whose inventories have a subject. */
import { finish } from "../../src/base/mod.ts";
import { inventoryOf } from "../../src/inventory/mod.ts";
import { readVex } from "../../src/triage/mod.ts";
import { cve } from "../support/advisories.ts";
import { advisory, openSite, OPERATOR, snapshotOf } from "../systems/support.ts";

/** Each statement is about flaw 1 and says `not_affected`, unless it says otherwise. */
export function openVex(...statements: object[]) {
  return {
    "@context": "https://openvex.dev/ns/v0.2.0",
    author: "Vendor",
    timestamp: "2029-01-01T00:00:00Z",
    statements: statements.map((each) => ({ vulnerability: { name: cve(1) }, status: "not_affected", ...each })),
  };
}

export function inside(product: string, ...subcomponents: string[]) {
  return { products: [{ "@id": product, subcomponents: subcomponents.map((id) => ({ "@id": id })) }] };
}

export function bytesOf(document: unknown) {
  if (document instanceof Uint8Array) return document;
  return Buffer.from(typeof document === "string" ? document : JSON.stringify(document));
}

/** By default, `left` has flaw 1 and `right` has flaw 2. */
export async function vexSite(snapshot?) {
  const records = [advisory("GHSA-left", "left", "9.0.0", 1), advisory("GHSA-right", "right", "9.0.0", 2)];
  const opened = await openSite(snapshot ?? await snapshotOf(records));
  const { site } = opened;
  return {
    ...opened,
    /** A component is a purl, or its members. */
    async keep(name: string, listed: (string | object)[], { subject, part = "main", tags } = {}) {
      const components = listed.map((each) => ({
        ...{ vendor: "", product: "" },
        ...typeof each === "string" ? { purl: each } : each,
      }));
      const inventory = finish(inventoryOf({ components, subject: subject && { type: "application", ...subject } }));
      await site.upload({ name, part, tags, inventory }, { actor: OPERATOR });
    },
    async importVex(document: unknown, system?: string) {
      return await site.importVex(await readVex(bytesOf(document)), { system, actor: OPERATOR });
    },
    triaged: async () => (await opened.findings({ state: "triaged" })).map((row) => `${row.system} ${row.slug}`).sort(),
    /** The decisions in force, without what differs from site to site. */
    decisions: async () =>
      (await site.read()).activeDecisions.map((each) =>
        JSON.stringify(each, "id package version system tag status justification reason expires".split(" "))
      ).sort(),
  };
}
