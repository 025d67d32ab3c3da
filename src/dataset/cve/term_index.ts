/** An inverted index, from a term to the rows that have it. It stays on disk. */
import { Buffer } from "node:buffer";
import { FileWriter } from "../../io/mod.ts";
import { DerivedFile } from "../derived_file.ts";
import { Dictionary, DictionaryWriter } from "../products/dictionary.ts";
import { toggleRows, wordCount } from "./bitset.ts";
import type { StoredSet } from "./row_set.ts";

/** A term that more than this share of the rows have is kept as a set, and any other as a list. */
const COMMON_SHARE = 1 / 64;

export type Postings = Iterable<[term: string, rows: Uint32Array]>;

export interface TermIndex {
  /** A set for a common term, else a list in order. Undefined for a term that no row has. */
  rowsWith(term: string): StoredSet | Uint32Array | undefined;
  close(): void;
}

/** Gathers the terms of each item, as numbers: millions of them take four bytes each. */
export class TermCollector {
  readonly #numbers = new Map<string, number>();
  /** By term: how many items have it, and the last that did. */
  readonly #counts: number[] = [];
  readonly #lastItems: number[] = [];
  /** Each item's terms, one item after another, and where each item starts. */
  #terms = new Uint32Array(1024);
  readonly #starts = [0];

  /** Adds the next item. */
  add(terms: string[]): void {
    const item = this.#starts.length;
    let end = this.#starts.at(-1)!;
    if (end + terms.length > this.#terms.length) {
      const old = this.#terms;
      (this.#terms = new Uint32Array(Math.ceil(1.5 * (end + terms.length)))).set(old);
    }
    for (const term of terms) {
      const number = this.#numbers.get(term) ?? this.#addTerm(term);
      if (this.#lastItems[number] === item) continue;
      this.#lastItems[number] = item;
      this.#counts[number]!++;
      this.#terms[end++] = number;
    }
    this.#starts.push(end);
  }

  /** `order` gives each row's item. */
  *postings(order: Uint32Array): Postings {
    let total = 0;
    const ends = Uint32Array.from(this.#counts, (count) => (total += count) - count);
    const rows = new Uint32Array(total);
    order.forEach((item, row) => {
      for (let at = this.#starts[item]!; at < this.#starts[item + 1]!; at++) rows[ends[this.#terms[at]!]!++] = row;
    });
    for (const [term, number] of this.#numbers) {
      yield [term, rows.subarray(ends[number]! - this.#counts[number]!, ends[number])];
    }
  }

  #addTerm(term: string): number {
    // A copy, since a word keeps alive the text that it was cut from.
    this.#numbers.set(Buffer.from(term).toString(), this.#counts.length);
    this.#lastItems.push(0);
    return this.#counts.push(0) - 1;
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
