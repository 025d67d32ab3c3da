import { LRUCache } from "lru-cache";
import { Bucket } from "../access/mod.ts";

const FAILURES_A_SECOND = 5;
const FAILURE_BURST = 100;
const ADDRESSES_TRACKED = 10_000;

/** Limits how fast an address may try wrong keys. Valid keys are never counted, so sharing an address is harmless. */
export class FailedSignInLimiter {
  readonly #buckets = new LRUCache<string, Bucket>({
    max: ADDRESSES_TRACKED,
    memoMethod: () => new Bucket(FAILURES_A_SECOND, FAILURE_BURST),
  });

  /** Counts one failure. Returns 0, or the seconds that the address must wait. */
  count(address: string, now: number): number {
    return this.#buckets.memo(address).take(now);
  }
}
