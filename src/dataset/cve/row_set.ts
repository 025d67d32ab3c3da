import { type Bitset, hasRow, takeRows, wordCount } from "./bitset.ts";
import { BLOCK, type Intersect, intersectIn } from "./set_loop.ts";

const PAGE_SIZE = 65_536;

/** The places of the sets that are not an index's. Each intersection is written to the result that is not in use. */
const [ALL, RESULT_A, RESULT_B] = [0, 1, 2];
const OWN_SETS = 3;

/** One of the sets that lie one after another in `sets`, less or plus some rows. */
export interface StoredSet {
  sets: Uint32Array;
  index: number;
  /** Rows whose membership is the opposite of what the stored set says. */
  except?: Uint32Array;
}

/** The set of rows that a query narrows. */
export class RowSet {
  count = 0;
  readonly #rows: number;
  /** The words of a set in an index, and here, where it is padded with empty ones up to a whole block. */
  readonly #words: number;
  readonly #stride: number;
  readonly #memory = new WebAssembly.Memory({ initial: 1 });
  readonly #intersect: Intersect = intersectIn(this.#memory);
  /** Where the copy of each index's sets starts. They are copied when first used, so that no query copies a set. */
  readonly #places = new Map<Uint32Array, number>();
  #view: Uint32Array = new Uint32Array();
  #sets = 0;
  #current = ALL;

  /** `rows` is not 0. */
  constructor(rows: number) {
    this.#rows = rows;
    this.#words = wordCount(rows);
    this.#stride = Math.ceil(4 * this.#words / BLOCK) * BLOCK / 4;
    this.#grow(OWN_SETS);
    this.#view.fill(~0, 0, rows >>> 5);
    this.#view[rows >>> 5] = 2 ** (rows % 32) - 1;
  }

  /** Starts again from every row, or from a set that holds `count` of them. */
  reset(start?: StoredSet & { count: number }): void {
    this.#current = start ? this.#placeOf(start) : ALL;
    this.count = start?.count ?? this.#rows;
  }

  /** Keeps the rows that are in `other`, or with `wanted` false those that are not. */
  intersect(other: StoredSet, wanted = true): void {
    const operand = this.#placeOf(other);
    const stride = this.#stride, view = this.#view, size = 4 * stride;
    const before = this.#current, after = this.#current = before === RESULT_A ? RESULT_B : RESULT_A;
    let count = this.#intersect(after * size, before * size, operand * size, wanted ? 0 : -1, size);
    const { except } = other;
    for (let at = 0; except && at < except.length; at++) {
      const row = except[at]!, word = after * stride + (row >>> 5);
      const held = view[before * stride + (row >>> 5)]! >>> row & 1;
      count += held - 2 * (view[word]! >>> row & 1);
      view[word]! ^= held << row;
    }
    this.count = count;
  }

  /** Those of `rows` that are in the set. */
  among(rows: ArrayLike<number>): number[] {
    const set = this.#set();
    const held: number[] = [];
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at]!;
      if (hasRow(set, row)) held.push(row);
    }
    return held;
  }

  /** Up to `limit` rows in order, after skipping `offset` of them. */
  take(offset: number, limit: number): number[] {
    return takeRows(this.#set(), offset, Math.min(limit, this.count - offset));
  }

  #set(): Bitset {
    const start = this.#current * this.#stride;
    return this.#view.subarray(start, start + this.#words);
  }

  #placeOf({ sets, index }: StoredSet): number {
    let first = this.#places.get(sets);
    if (first === undefined) {
      const count = sets.length / this.#words;
      this.#places.set(sets, first = this.#grow(count));
      for (let at = 0; at < count; at++) {
        this.#view.set(sets.subarray(at * this.#words, (at + 1) * this.#words), (first + at) * this.#stride);
      }
    }
    return first + index;
  }

  /** Makes room for more sets, and returns the place of the first. */
  #grow(sets: number): number {
    const pages = Math.ceil(4 * this.#stride * (this.#sets += sets) / PAGE_SIZE);
    this.#memory.grow(pages - this.#memory.buffer.byteLength / PAGE_SIZE);
    this.#view = new Uint32Array(this.#memory.buffer);
    return this.#sets - sets;
  }
}
