import PQueue from "p-queue";
import { Pacer } from "../base/mod.ts";
import { Refused } from "./reply.ts";

/** Clients give up after 15 seconds. A refusal before that tells them why, and a job that starts needs time to end. */
export const MAX_WAIT_MS = { longJob: 10_000, shortJob: 14_000 };

export function busy(reason: string): Refused {
  return new Refused(429, "busy", `Too many ${reason} at once. Try again shortly.`, { "Retry-After": "2" });
}

/** Lets a few heavy jobs run at once. The rest wait in order, and are refused with 429 if that takes too long. */
export class JobQueue {
  readonly #queue: PQueue;
  readonly #pacer = new Pacer();

  /** `reason` completes "Too many ... at once". */
  constructor(concurrency: number, readonly reason: string, readonly maxWaitMs: number = MAX_WAIT_MS.longJob) {
    this.#queue = new PQueue({ concurrency });
  }

  run<T>(job: () => Promise<T>): Promise<T> {
    const waiting = new AbortController();
    const timer = setTimeout(() => waiting.abort(busy(this.reason)), this.maxWaitMs);
    return this.#queue.add(async () => {
      clearTimeout(timer);
      // Otherwise a long queue of short jobs would run to its end with nobody else served.
      if (this.#pacer.isDue) await this.#pacer.pause();
      return await job();
    }, { signal: waiting.signal });
  }
}
