import { countLeading } from "../search.ts";
import { toggleRows, wordCount } from "./bitset.ts";
import type { StoredSet } from "./row_set.ts";

/** A name that holds more than this share of the rows also has a finished set. */
const COMMON_SHARE = 1 / 128;

/** The rows filed under each name. */
export interface NameIndex {
  /** Sorted. */
  names: string[];
  /** Where each name's rows start in `rows`, and then where the last one's end. */
  starts: Uint32Array;
  rows: Uint32Array;
  /** The places in `names` of the common ones, and their sets one after another. */
  common: number[];
  commonSets: Uint32Array;
}

/** `lists` hold an item at most once for each name, and `rowOf` gives each item's row. */
export function buildNameIndex(lists: Map<string, number[]>, rowOf: Uint32Array): NameIndex {
  const names = [...lists.keys()].sort();
  const starts = new Uint32Array(names.length + 1);
  names.forEach((name, at) => starts[at + 1] = starts[at]! + lists.get(name)!.length);
  const rows = new Uint32Array(starts[names.length]!);
  names.forEach((name, at) => rows.set(Uint32Array.from(lists.get(name)!, (item) => rowOf[item]!).sort(), starts[at]));
  const common = [...names.keys()].filter((at) =>
    starts[at + 1]! - starts[at]! > Math.max(16, rowOf.length * COMMON_SHARE)
  );
  const words = wordCount(rowOf.length);
  const commonSets = new Uint32Array(common.length * words);
  common.forEach((at, place) => toggleRows(commonSets.subarray(place * words), rows, starts[at]!, starts[at + 1]!));
  return { names, starts, rows, common, commonSets };
}

/** The rows filed under `name`: a set if it is a common one, else a list in order. */
export function rowsNamed(
  { names, starts, rows, common, commonSets }: NameIndex,
  name: string,
): StoredSet | Uint32Array {
  const at = countLeading(names.length, (position) => names[position]! < name);
  if (names[at] !== name) return rows.subarray(0, 0);
  const index = common.indexOf(at);
  return index < 0 ? rows.subarray(starts[at], starts[at + 1]) : { sets: commonSets, index };
}
