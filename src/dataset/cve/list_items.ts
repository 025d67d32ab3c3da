import { Buffer } from "node:buffer";
import type { DerivedFile } from "../derived_file.ts";
import { closing, CLOSING_SIZE, lastPart, PART_COUNT } from "./answer.ts";
import type { Changes } from "./changes.ts";
import type { CveColumns } from "./columns.ts";

export type AnswerReader = Pick<DerivedFile, "readInto" | "close">;

const KEPT_ROWS = 32_768;
const KEPT_BYTES = 24 << 20;
const WIDEST_PART = lastPart("pro", false);

/**
 * Writes records into lists. Every list starts from the highest ids, so a record among those is kept once it has been
 * read: a system call for each item would cost more than all the rest of the answer.
 */
export class ListItems {
  /** Each item as the widest tier sees it. The pages take no memory until they are written. */
  readonly #kept: Buffer;
  /** Where each row's item ends in `#kept`, or 0. */
  readonly #ends = new Uint32Array(KEPT_ROWS);
  #used = 0;

  constructor(readonly columns: CveColumns, readonly answers: AnswerReader, readonly changes: Changes) {
    const rows = Math.min(KEPT_ROWS, columns.ranks.length);
    let size = 0;
    for (let row = 0; row < rows; row++) size += this.size(row, WIDEST_PART);
    this.#kept = Buffer.allocUnsafeSlow(Math.min(size, KEPT_BYTES));
  }

  /** The bytes of a row's item, for a caller who may see up to `part`. */
  size(row: number, part: number): number {
    return this.columns.sizes[row * PART_COUNT + part]! + CLOSING_SIZE;
  }

  /** Writes the item into `body` from `at`, and returns where it ends. */
  write(body: Buffer, at: number, row: number, part: number): number {
    const end = row < KEPT_ROWS ? this.#ends[row] || this.#keep(row) : 0;
    if (end === 0) return this.#read(body, at, row, part);
    const size = this.size(row, part), whole = this.size(row, WIDEST_PART);
    this.#kept.copy(body, at, end - whole, end - whole + size);
    if (size < whole) this.#kept.copy(body, at + size - CLOSING_SIZE, end - CLOSING_SIZE, end);
    return at + size;
  }

  #keep(row: number): number {
    if (this.#used + this.size(row, WIDEST_PART) > this.#kept.length) return 0;
    return this.#ends[row] = this.#used = this.#read(this.#kept, this.#used, row, WIDEST_PART);
  }

  #read(target: Buffer, at: number, row: number, part: number): number {
    const start = this.columns.starts[row]!;
    at = this.answers.readInto(target, at, start, start + this.size(row, part) - CLOSING_SIZE);
    return at + target.write(closing(this.changes.changedAt(row)), at, "latin1");
  }
}
