/** How routes come by their snapshot, and page through it. */
import type { Appliance, Served } from "../appliance/mod.ts";
import { quote } from "../base/mod.ts";
import { DAMAGED_DATA } from "../dataset/mod.ts";
import type { Envelope, PageRange } from "../model/mod.ts";
import { json, refusal, Refused, type Reply } from "./reply.ts";
import type { Call, Provenance } from "./route.ts";

/** The live snapshot, noted as the source of this call's answer. */
export function liveSnapshot(appliance: Appliance, call: Call, id: "id" | "ipId" = "id"): Served {
  const served = appliance.current();
  if (!served) throw noSnapshot();
  call.provenance = provenanceOf(served, id);
  return served;
}

export function provenanceOf(served: Served, id: "id" | "ipId"): Provenance {
  return { id: served[id], builtAt: served.manifest.built_at, staleAt: served.staleAt };
}

function noSnapshot(): Refused {
  return new Refused(503, "no_snapshot", `No snapshot is live. Load one with "redoubt snapshot import".`);
}

export function damagedData(message: string): Reply {
  return refusal(503, DAMAGED_DATA, message, { "Retry-After": "30" });
}

/** Whether a load balancer should send requests here. */
export function readiness(appliance: Appliance): Reply {
  if (!appliance.current()) return noSnapshot().reply;
  if (appliance.isDamaged()) return damagedData('The live indexes are damaged. See "redoubt status".');
  return json(`{"status":"ready"}`);
}

/** An empty answer would read as "nothing to fear", so a missing kind of data is a refusal. */
export function requirePart<T>(part: T | undefined, kind: string): T {
  if (part !== undefined) return part;
  throw noData(kind);
}

export function noData(kind: string): Refused {
  return new Refused(503, "no_data", `The live snapshot holds no ${kind}. Import one that was built with them.`);
}

/** Refuses a call whose `snapshot=` names another snapshot than the one that it is about to be answered from. */
export function requirePinned(call: Call): void {
  const pin = call.url.search === "" ? undefined : call.url.searchParams.get("snapshot")?.trim();
  if (!pin || pin === call.provenance?.id) return;
  const message = `Snapshot ${quote(pin)} is not the live one. Start again from page 1, with its X-Snapshot-Id.`;
  throw new Refused(409, "snapshot_changed", message);
}

/** Past the end of any list, and still safe in 32-bit arithmetic. */
const MAX_OFFSET = 2 ** 30;

export function paging(page: number, limit: number, asOf: string): PageRange & { envelope: Envelope } {
  return {
    offset: Math.min((page - 1) * limit, MAX_OFFSET),
    limit,
    envelope: (total) => ({
      before: `{"data":[`,
      after: `],"total":${total},"count":${total},"page":${page},"limit":${limit},` +
        `"total_pages":${Math.ceil(total / limit)},"as_of":"${asOf}"}`,
    }),
  };
}
