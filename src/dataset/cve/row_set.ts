import { type Bitset, countRows, hasRow, takeRows, toggleRows, wordCount } from "./bitset.ts";

/** One of the sets that lie one after another in `sets`, less or plus some rows. */
export interface StoredSet {
  sets: Uint32Array;
  index: number;
  /** Rows whose membership is the opposite of what the stored set says. */
  except?: Uint32Array;
}

/** The set of rows that a query narrows. */
export class RowSet {
  readonly #all: Bitset;
  readonly #set: Bitset;
  /** Room to apply a stored set's exceptions. */
  readonly #corrected: Bitset;

  constructor(rows: number) {
    this.#all = new Uint32Array(wordCount(rows)).fill(~0, 0, rows >>> 5);
    this.#all[rows >>> 5] = 2 ** (rows % 32) - 1;
    this.#set = this.#all.slice();
    this.#corrected = this.#all.slice();
  }

  /** Starts again from every row, or from those of `start`. */
  reset(start?: StoredSet): void {
    this.#set.set(start ? this.#read(start) : this.#all);
  }

  /** Keeps the rows that are in `other`, or with `wanted` false those that are not. */
  intersect(other: StoredSet, wanted = true): void {
    const set = this.#set, operand = this.#read(other), flip = wanted ? 0 : ~0;
    for (let at = 0; at < set.length; at++) set[at]! &= operand[at]! ^ flip;
  }

  count(): number {
    return countRows(this.#set);
  }

  /** Those of `rows` that are in the set. */
  among(rows: Uint32Array): number[] {
    const held: number[] = [];
    for (let at = 0; at < rows.length; at++) if (hasRow(this.#set, rows[at]!)) held.push(rows[at]!);
    return held;
  }

  /** Up to `limit` rows in order, after skipping `offset` of them. */
  take(offset: number, limit: number): number[] {
    return takeRows(this.#set, offset, limit);
  }

  #read({ sets, index, except }: StoredSet): Bitset {
    const stored = sets.subarray(index * this.#set.length, (index + 1) * this.#set.length);
    if (!except) return stored;
    this.#corrected.set(stored);
    toggleRows(this.#corrected, except, 0, except.length);
    return this.#corrected;
  }
}
