import { busy } from "./queue.ts";

interface Limits {
  total: number;
  perKey: number;
}

/** One request's part of a budget. */
export interface Share {
  /** Throws a 429, and keeps the old size, if the new one does not fit. A size of 0 gives everything back. */
  resize(bytes: number): void;
}

/** Caps the memory that requests hold for one purpose. No key may take it all. */
export class MemoryBudget {
  #held = 0;
  readonly #heldByKey = new Map<string, number>();

  /** `reason` completes "Too many ... at once". */
  constructor(readonly limits: Limits, readonly reason: string) {}

  /** Whether what is held now is within other, lower limits. */
  isWithin({ total, perKey }: Limits, keyId: string): boolean {
    return this.#held <= total && (this.#heldByKey.get(keyId) ?? 0) <= perKey;
  }

  open(keyId: string): Share {
    let size = 0;
    return {
      resize: (bytes) => {
        const growth = bytes - size;
        const heldByKey = (this.#heldByKey.get(keyId) ?? 0) + growth;
        if (heldByKey > this.limits.perKey || this.#held + growth > this.limits.total) throw busy(this.reason);
        this.#heldByKey.set(keyId, heldByKey);
        this.#held += growth;
        size = bytes;
      },
    };
  }
}
