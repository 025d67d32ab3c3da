import { Buffer } from "node:buffer";
import { randomInt } from "node:crypto";

/** Numbers terms from 0, in the order of their first use. Unlike a `Map`, it needs no string made of each. */
export class TermTable {
  /** Random, so that no text can be written to fill one run of slots. */
  readonly #seed = randomInt(2 ** 31);
  /** An open-addressing hash table, at most half full. A slot is a pair: a term's number plus 1, and its hash. */
  #slots = new Int32Array(1024);
  /** The terms' UTF-16, one after another, and where each starts. */
  #codes = new Uint16Array(1024);
  readonly #starts = [0];

  /** The number of the term that lies in `text` from `start` up to `end`. */
  numberOf(text: string, start: number, end: number): number {
    let hash = this.#seed;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
    hash ^= hash >>> 15;
    const slots = this.#slots, mask = slots.length - 2;
    for (let slot = hash & mask; slots[slot] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot + 1] === hash && this.#equals(slots[slot]! - 1, text, start, end)) return slots[slot]! - 1;
    }
    return this.#add(text.slice(start, end), hash);
  }

  term(number: number): string {
    const [start, end] = [this.#starts[number]!, this.#starts[number + 1]!];
    return Buffer.from(this.#codes.buffer, 2 * start, 2 * (end - start)).toString("utf16le");
  }

  #equals(number: number, text: string, start: number, end: number): boolean {
    const shift = this.#starts[number]! - start;
    if (this.#starts[number + 1] !== end + shift) return false;
    for (let at = start; at < end; at++) if (this.#codes[at + shift] !== text.charCodeAt(at)) return false;
    return true;
  }

  #add(term: string, hash: number): number {
    const start = this.#starts.at(-1)!;
    if (start + term.length > this.#codes.length) {
      const old = this.#codes;
      (this.#codes = new Uint16Array(2 * (start + term.length))).set(old);
    }
    for (let at = 0; at < term.length; at++) this.#codes[start + at] = term.charCodeAt(at);
    const count = this.#starts.push(start + term.length) - 1;
    if (4 * count > this.#slots.length) {
      const old = this.#slots;
      this.#slots = new Int32Array(2 * old.length);
      for (let slot = 0; slot < old.length; slot += 2) if (old[slot] !== 0) this.#place(old[slot]!, old[slot + 1]!);
    }
    this.#place(count, hash);
    return count - 1;
  }

  #place(entry: number, hash: number): void {
    const mask = this.#slots.length - 2;
    let slot = hash & mask;
    while (this.#slots[slot] !== 0) slot = (slot + 2) & mask;
    this.#slots[slot] = entry;
    this.#slots[slot + 1] = hash;
  }
}
