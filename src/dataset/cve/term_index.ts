/** An inverted index, from a term to the rows that have it. It stays on disk. */
import { FileWriter } from "../../io/mod.ts";
import { DerivedFile } from "../derived_file.ts";
import { Dictionary, DictionaryWriter } from "../products/dictionary.ts";
import { toggleRows, wordCount } from "./bitset.ts";
import type { StoredSet } from "./row_set.ts";
import { TermTable } from "./term_table.ts";
import type { TermVisitor } from "./terms.ts";

/** A term that more than this share of the rows have is kept as a set, and any other as a list. */
const COMMON_SHARE = 1 / 64;

export type Postings = Iterable<[term: string, rows: Uint32Array]>;

export interface TermIndex {
  /** A set for a common term, else a list in order. Undefined for a term that no row has. */
  rowsWith(term: string): StoredSet | Uint32Array | undefined;
  close(): void;
}

/** How many numbers are kept in one array. A single array would be there twice whenever it grew. */
const CHUNK = 1 << 16;

/** Gathers the terms of each item, as numbers: millions of them take four bytes each. */
export class TermCollector {
  readonly #table = new TermTable();
  /** By term: how many items have it, and the last that did. */
  readonly #counts: number[] = [];
  readonly #lastItems: number[] = [];
  /** Each item's terms, one item after another, and where each item starts. */
  readonly #chunks: Uint32Array[] = [];
  readonly #starts = [0];
  #total = 0;

  /** Gives a term to the current item. */
  readonly add: TermVisitor = (text, start, end) => {
    const number = this.#table.numberOf(text, start, end);
    const item = this.#starts.length;
    if (this.#lastItems[number] === item) return;
    this.#lastItems[number] = item;
    this.#counts[number] = (this.#counts[number] ?? 0) + 1;
    if (this.#total % CHUNK === 0) this.#chunks.push(new Uint32Array(CHUNK));
    this.#chunks[this.#chunks.length - 1]![this.#total++ % CHUNK] = number;
  };

  endItem(): void {
    this.#starts.push(this.#total);
  }

  /** `order` gives each row's item. It can be called once. */
  *postings(order: Uint32Array): Postings {
    let total = 0;
    const ends = Uint32Array.from(this.#counts, (count) => (total += count) - count);
    const rows = new Uint32Array(total);
    order.forEach((item, row) => {
      for (let at = this.#starts[item]!; at < this.#starts[item + 1]!; at++) {
        rows[ends[this.#chunks[Math.floor(at / CHUNK)]![at % CHUNK]!]!++] = row;
      }
    });
    this.#chunks.length = 0;
    for (const [number, end] of ends.entries()) {
      yield [this.#table.term(number), rows.subarray(end - this.#counts[number]!, end)];
    }
  }
}

/** Where a term's rows lie in their file, in bytes, and whether they are a set. */
type Entry = [start: number, end: number, isSet: boolean];

/** Writes the files whose names start with `path`. */
export function writeTermIndex(path: string, postings: Postings, rowCount: number): void {
  using dictionary = new DictionaryWriter(path);
  using out = new FileWriter(`${path}.rows`);
  for (const [term, rows] of postings) {
    const isSet = rows.length > Math.max(16, rowCount * COMMON_SHARE);
    const stored = isSet ? new Uint32Array(wordCount(rowCount)) : rows;
    if (isSet) toggleRows(stored, rows, 0, rows.length);
    const entry: Entry = [out.size, out.size + stored.byteLength, isSet];
    dictionary.add(term, JSON.stringify(entry));
    out.write(new Uint8Array(stored.buffer, stored.byteOffset, stored.byteLength));
  }
  dictionary.finish();
}

export async function openTermIndex(path: string): Promise<TermIndex> {
  const dictionary = await Dictionary.open(path);
  const file = new DerivedFile(`${path}.rows`);
  return {
    rowsWith(term): ReturnType<TermIndex["rowsWith"]> {
      const entry = dictionary.get(term);
      if (entry === undefined) return undefined;
      const [start, end, isSet] = JSON.parse(entry) as Entry;
      const rows = new Uint32Array((end - start) / 4);
      file.readInto(new Uint8Array(rows.buffer), 0, start, end);
      return isSet ? { sets: rows, index: 0 } : rows;
    },
    close(): void {
      dictionary.close();
      file.close();
    },
  };
}

/** For a few records. */
export function termIndexInMemory(postings: Postings): TermIndex {
  const rows = new Map(postings);
  return { rowsWith: (term) => rows.get(term), close(): void {} };
}
