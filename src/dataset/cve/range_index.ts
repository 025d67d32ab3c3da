import { countLeading } from "../search.ts";
import { toggleRows, wordCount } from "./bitset.ts";
import type { StoredSet } from "./row_set.ts";

const STEPS = 64;

/**
 * Finds the rows whose value passes a bound, in time that does not depend on how many do. It keeps the set of the
 * highest rows at 64 evenly spaced sizes, and corrects the nearest by the few rows between.
 */
export interface RangeIndex {
  /** By row. NaN passes no bound. */
  values: Float64Array;
  /** The rows that have a value, highest first. */
  order: Uint32Array;
  /** The sets, one after another, from the empty to the full. */
  steps: Uint32Array;
}

function stepSize(order: Uint32Array): number {
  return Math.max(1, Math.ceil(order.length / STEPS));
}

export function buildRangeIndex(values: Float64Array): RangeIndex {
  const order = new Uint32Array(values.length).map((_, row) => row).filter((row) => !Number.isNaN(values[row]));
  order.sort((a, b) => values[a]! > values[b]! ? -1 : values[a]! < values[b]! ? 1 : a - b);
  const words = wordCount(values.length);
  const steps = new Uint32Array((STEPS + 1) * words);
  const set = new Uint32Array(words);
  for (let step = 1, size = stepSize(order); step <= STEPS; step++) {
    toggleRows(set, order, (step - 1) * size, Math.min(step * size, order.length));
    steps.set(set, step * words);
  }
  return { values, order, steps };
}

/** The rows whose value passes `test`, which must pass every value above one that it passes. */
export function highestRows(index: RangeIndex, test: (value: number) => boolean): StoredSet {
  const { values, order, steps } = index;
  const count = countLeading(order.length, (position) => test(values[order[position]!]!));
  const size = stepSize(order);
  const step = Math.round(count / size);
  const inStep = Math.min(step * size, order.length);
  return { sets: steps, index: step, except: order.subarray(Math.min(count, inStep), Math.max(count, inStep)) };
}
