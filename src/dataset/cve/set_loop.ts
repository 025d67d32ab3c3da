import compile from "watr/compile";

/** The bytes that one round of the loop takes. */
export const BLOCK = 64;

const WORDS = Array.from({ length: BLOCK / 8 }, (_, word) => `
  (i64.store offset=${8 * word} (local.get $to)
    (local.tee $word (i64.and
      (i64.load offset=${8 * word} (local.get $a))
      (i64.xor (i64.load offset=${8 * word} (local.get $b)) (local.get $mask)))))
  (local.set $count (i64.add (local.get $count) (i64.popcnt (local.get $word))))`);

/** WebAssembly has 64-bit words and an instruction that counts bits, which make it several times as fast here. */
const SOURCE = `(module
  (import "sets" "memory" (memory 1))
  (func (export "intersect") (param $to i32) (param $a i32) (param $b i32) (param $flip i32) (param $size i32)
    (result i32) (local $mask i64) (local $word i64) (local $count i64)
    (local.set $mask (i64.extend_i32_s (local.get $flip)))
    (loop $next
      ${WORDS.join("")}
      (local.set $to (i32.add (local.get $to) (i32.const ${BLOCK})))
      (local.set $a (i32.add (local.get $a) (i32.const ${BLOCK})))
      (local.set $b (i32.add (local.get $b) (i32.const ${BLOCK})))
      (br_if $next (local.tee $size (i32.sub (local.get $size) (i32.const ${BLOCK})))))
    (i32.wrap_i64 (local.get $count))))`;

/**
 * Writes at byte `to` the rows of the set at `a` that are in the set at `b` or, with `flip` -1, that are not. Returns
 * how many they are. `size` is a whole number of blocks, and not 0.
 */
export type Intersect = (to: number, a: number, b: number, flip: 0 | -1, size: number) => number;

let compiled: WebAssembly.Module | undefined;

export function intersectIn(memory: WebAssembly.Memory): Intersect {
  compiled ??= new WebAssembly.Module(compile(SOURCE));
  return new WebAssembly.Instance(compiled, { sets: { memory } }).exports.intersect as Intersect;
}
