/** A set of rows, 32 to a word. */
export type Bitset = Uint32Array;

/** Always even. The ledger keeps sets of this length on disk. */
export function wordCount(rows: number): number {
  return 2 * Math.ceil(rows / 64);
}

export function hasRow(set: Bitset, row: number): boolean {
  return (set[row >>> 5]! & (1 << row)) !== 0;
}

/** Toggles `rows[from]` up to `rows[to]`. */
export function toggleRows(set: Bitset, rows: Uint32Array, from: number, to: number): void {
  for (let at = from; at < to; at++) {
    const row = rows[at]!;
    set[row >>> 5]! ^= 1 << row;
  }
}

function countBits(word: number): number {
  word = word - ((word >>> 1) & 0x55555555) | 0;
  word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
  return Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function countRows(set: Bitset): number {
  let count = 0;
  for (let at = 0; at < set.length; at++) count += countBits(set[at]! | 0);
  return count;
}

/** Up to `limit` rows in order, after skipping `offset` of them. */
export function takeRows(set: Bitset, offset: number, limit: number): number[] {
  const rows: number[] = [];
  for (let at = 0; at < set.length && rows.length < limit; at++) {
    let word = set[at]! | 0;
    if (word === 0) continue;
    const count = countBits(word);
    if (offset >= count) {
      offset -= count;
      continue;
    }
    for (; word !== 0 && rows.length < limit; word &= word - 1) {
      if (offset > 0) offset--;
      else rows.push(at * 32 + 31 - Math.clz32(word & -word));
    }
  }
  return rows;
}
