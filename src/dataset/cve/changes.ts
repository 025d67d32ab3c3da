import { highestRows, type RangeIndex } from "./range_index.ts";
import type { StoredSet } from "./row_set.ts";

/** In place of a time: "whenever this snapshot goes live", which is not yet known while its ledger is worked out. */
export const AT_ACTIVATION = Infinity;

export interface ChangeColumns {
  /** By the rows of the dataset. */
  changedAt: RangeIndex;
  /** The records that are gone, by id descending, and when each went. */
  removedRanks: Float64Array;
  removedAt: Float64Array;
}

export interface Removal {
  rank: number;
  changedAt: number;
}

/** When this appliance began to serve each record's present content. */
export class Changes {
  /** The live snapshot's stamp, UTC ISO 8601. */
  readonly asOf: string;
  readonly #columns: ChangeColumns;
  readonly #stamp: number;

  constructor(columns: ChangeColumns, stamp: number) {
    this.#columns = columns;
    this.#stamp = stamp;
    this.asOf = new Date(stamp).toISOString();
  }

  /** UTC ISO 8601. */
  changedAt(row: number): string {
    const time = this.#columns.changedAt.values[row]!;
    return time === AT_ACTIVATION ? this.asOf : new Date(time).toISOString();
  }

  /** The rows that changed after `time`. */
  rowsAfter(time: number): StoredSet {
    return highestRows(this.#columns.changedAt, (changedAt) => Math.min(changedAt, this.#stamp) > time);
  }

  /** By id descending. */
  removedAfter(time: number): Removal[] {
    const { removedRanks, removedAt } = this.#columns;
    const removals: Removal[] = [];
    for (let at = 0; at < removedAt.length; at++) {
      const changedAt = Math.min(removedAt[at]!, this.#stamp);
      if (changedAt > time) removals.push({ rank: removedRanks[at]!, changedAt });
    }
    return removals;
  }
}
