/** A scan or an upload takes one of its key's slots. */
import type { SlotClaim } from "../access/mod.ts";
import { codeOf, messageOf } from "../base/mod.ts";
import { Refused } from "./reply.ts";
import type { Call } from "./route.ts";

/** Errors of the scan and of the readers that are the client's to mend. */
const CLIENT_FAULTS = new Set([
  "too_many_findings",
  "invalid_inventory",
  "invalid_json",
  "json_too_deep",
  "json_too_large",
]);

export function claimSlot({ account }: Call, fingerprint: string): SlotClaim {
  const claim = account.claimSlot(fingerprint);
  if (claim) return claim;
  const { id, slots } = account.record;
  throw new Refused(
    403,
    "no_free_slot",
    `This key has no free scan slot: its limit is ${slots}. List them with "redoubt key slots ${id}", then run ` +
      `"redoubt key free-slot ${id} FINGERPRINT" or "redoubt key update ${id} --slots N".`,
  );
}

/** The system keeps its slot only if `job` succeeds. */
export async function inSlot<T>(call: Call, fingerprint: string, job: () => Promise<T>): Promise<T> {
  const claim = claimSlot(call, fingerprint);
  let result: T | undefined;
  try {
    return result = await refusingClientFaults(job);
  } finally {
    claim.settle(result !== undefined, Date.now());
  }
}

export async function refusingClientFaults<T>(job: () => Promise<T>): Promise<T> {
  try {
    return await job();
  } catch (error) {
    const code = codeOf(error) ?? "";
    throw CLIENT_FAULTS.has(code) ? new Refused(422, code, messageOf(error)) : error;
  }
}
