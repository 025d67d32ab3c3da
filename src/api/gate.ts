import { nextTurn } from "../platform/mod.ts";
import { Refused } from "./reply.ts";

/** Clients give up after 15 seconds. A refusal before that tells them why. */
const MAX_WAIT_MS = 10_000;

export function busy(reason: string): Refused {
  return new Refused(429, "busy", `Too many ${reason} at once. Try again shortly.`, { "Retry-After": "2" });
}

/** Lets a few heavy jobs run at once. The rest wait their turn, in order, for a bounded time. */
export class Gate {
  #free: number;
  readonly #waiting = new Set<() => void>();

  /** `reason` completes "Too many ... at once". */
  constructor(width: number, readonly reason: string) {
    this.#free = width;
  }

  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.#free > 0) this.#free--;
    else await this.#turn();
    try {
      return await job();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free++;
    }
  }

  #turn(): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#waiting.delete(enter);
        reject(busy(this.reason));
      }, MAX_WAIT_MS);
      const enter = (): void => {
        this.#waiting.delete(enter);
        clearTimeout(timer);
        // Through the event loop, or a long queue of short jobs would run to its end with nobody else served.
        resolve(nextTurn());
      };
      this.#waiting.add(enter);
    });
  }
}
