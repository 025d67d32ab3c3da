import compile from "watr/compile";
import type { Bitset } from "./bitset.ts";

/** The bytes that one round of a loop takes. */
const BLOCK = 64;
const PAGE_SIZE = 65_536;

const forEachWord = (code: (offset: number) => string): string =>
  Array.from({ length: BLOCK / 8 }, (_, word) => code(8 * word)).join("\n");
const word = (offset: number, base: string): string => `(i64.load offset=${offset} (local.get ${base}))`;
const NEXT_BLOCK =
  `(br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const ${BLOCK}))) (local.get $size)))`;

/**
 * A list's two loops over every row. WebAssembly has 64-bit words and an instruction that counts bits, which makes
 * them several times as fast as JavaScript can. Memory holds the set, and then an operand of the same size.
 */
const LOOPS = `(module
  (import "set" "memory" (memory 1))
  (func (export "intersect") (param $size i32) (param $flip i32) (local $at i32) (local $other i32) (local $mask i64)
    (local.set $mask (i64.extend_i32_s (local.get $flip)))
    (loop $next
      (local.set $other (i32.add (local.get $at) (local.get $size)))
      ${
  forEachWord((offset) =>
    `(i64.store offset=${offset} (local.get $at)
        (i64.and ${word(offset, "$at")} (i64.xor ${word(offset, "$other")} (local.get $mask))))`
  )
}
      ${NEXT_BLOCK}))
  (func (export "count") (param $size i32) (result i32) (local $at i32) (local $count i64)
    (loop $next
      ${forEachWord((offset) => `(local.set $count (i64.add (local.get $count) (i64.popcnt ${word(offset, "$at")})))`)}
      ${NEXT_BLOCK})
    (i32.wrap_i64 (local.get $count))))`;

interface Loops {
  intersect(size: number, flip: number): void;
  count(size: number): number;
}

let compiled: WebAssembly.Module | undefined;

/** The set of rows that a query narrows. */
export class RowSet {
  readonly rows: Bitset;
  /** Room in which to make the next set to intersect with. */
  readonly operand: Bitset;
  readonly #loops: Loops;
  /** In bytes, with the padding up to a whole block, which stays empty. */
  readonly #size: number;

  /** `words` is not 0. */
  constructor(words: number) {
    this.#size = BLOCK * Math.ceil(4 * words / BLOCK);
    const pages = Math.ceil(2 * this.#size / PAGE_SIZE);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    compiled ??= new WebAssembly.Module(compile(LOOPS));
    this.#loops = new WebAssembly.Instance(compiled, { set: { memory } }).exports as unknown as Loops;
    this.rows = new Uint32Array(memory.buffer, 0, words);
    this.operand = new Uint32Array(memory.buffer, this.#size, words);
  }

  /** Keeps the rows that are in `other`, or with `wanted` false those that are not. */
  intersect(other: Bitset, wanted = true): void {
    if (other !== this.operand) this.operand.set(other);
    this.#loops.intersect(this.#size, wanted ? 0 : -1);
  }

  count(): number {
    return this.#loops.count(this.#size);
  }
}
