import type { Work } from "../../base/mod.ts";
import { type Block, blockKey, blocksOf, isOverWide, spanOf } from "../../model/mod.ts";
import { countUpTo } from "./address_table.ts";
import { blockAt, type IpLayout, MAX_CONFIDENCE, partitionOf } from "./layout.ts";
import type { NeverBlock } from "./never_block.ts";

/** A block that is left of a range after it was cut around space never to block. */
export interface Piece extends Block {
  /** The range that it was cut from. */
  entry: number;
  /** Its place in feed order, on the scale of {@link rankOf}. */
  rank: number;
}

/** What one site's feeds leave out, and what they hold in its place. */
export interface Withholding {
  /** 1 for each entry that is not handed out whole. */
  flags: Uint8Array;
  count: number;
  /** In feed order. */
  pieces: Piece[];
}

/** A number that puts entries in feed order. */
export function rankOf({ entries }: IpLayout, entry: number, position = entry): number {
  return (MAX_CONFIDENCE - entries.confidence[entry]!) * 2 ** 32 + position;
}

/** Why an entry is kept out of the feeds wherever it lies. */
export function ownReason(layout: IpLayout, entry: number): string | undefined {
  if (layout.entries.confidence[entry] === 0) return "Listed only by sources that are not reliable enough to block on";
  const isRange = layout.entries.hostBits[entry]! > 0;
  return isRange && isOverWide(blockAt(layout, entry)) ? "Listed only as part of an over-wide range" : undefined;
}

export function* withhold(layout: IpLayout, neverBlock: NeverBlock): Work<Withholding> {
  const { entries, slots, partitionStarts } = layout;
  const flags = new Uint8Array(entries.slot.length);
  for (const { first, last } of neverBlock.spans) {
    flags.fill(1, countUpTo(entries.addresses, first - 1n), countUpTo(entries.addresses, last));
    yield;
  }
  // Where nested ranges leave the same block, the narrower one stands for it.
  const pieces = new Map<string, Piece>();
  const ranges = slots.entry.subarray(partitionStarts[partitionOf(0, true)], partitionStarts[partitionOf(0, true) + 1]);
  for (const entry of ranges) {
    const left = ownReason(layout, entry) ? [] : neverBlock.cut(spanOf(blockAt(layout, entry)));
    if (left) flags[entry] = 1;
    for (const span of left ?? []) {
      for (const block of blocksOf(span)) {
        const position = countUpTo(entries.addresses, block.first - 1n);
        if (isListed(layout, block, position) || (pieces.get(blockKey(block))?.entry ?? -1) > entry) continue;
        pieces.set(blockKey(block), { ...block, entry, rank: rankOf(layout, entry, position - 0.5) });
      }
      yield;
    }
    yield;
  }
  let count = 0;
  for (let entry = 0; entry < flags.length; entry++) {
    if (entries.confidence[entry] === 0) flags[entry] = 1;
    count += flags[entry]!;
    if (entry % 0x4000 === 0) yield;
  }
  const ordered = [...pieces.values()].sort((a, b) => a.rank - b.rank || (a.first < b.first ? -1 : 1));
  return { flags, count, pieces: ordered };
}

/** Whether a feed has a row of its own for `block`. The entries at its address start at `position`. */
function isListed(layout: IpLayout, block: Block, position: number): boolean {
  const end = countUpTo(layout.entries.addresses, block.first);
  for (let entry = position; entry < end; entry++) {
    if (layout.entries.hostBits[entry] === block.hostBits) return true;
  }
  return false;
}
