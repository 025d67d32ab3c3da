import type { Work } from "../../base/mod.ts";
import { countLeading } from "../search.ts";
import { type IpLayout, MAX_CONFIDENCE, partitionOf } from "./layout.ts";
import { rankOf, type Withholding } from "./withholding.ts";

/**
 * The rows of one selection in feed order, as runs of neighbouring slots. A row is named by its slot or, if it is a piece
 * of a range, by the complement (`~`) of the piece's position.
 */
export class Feed {
  /** The first row of each run. */
  readonly #starts: number[] = [];
  /** The number of rows before each run. */
  readonly #before: number[] = [];
  /** For each confidence, the number of rows that have at least that. */
  readonly #atLeast = new Uint32Array(MAX_CONFIDENCE + 2);
  #length = 0;
  #lastRow = NaN;

  /** Merges the selection's partitions and pieces, less all that is withheld. */
  static *plan(
    layout: IpLayout,
    { flags, pieces }: Withholding,
    { selection, includeRanges }: { selection: number; includeRanges: boolean },
  ): Work<Feed> {
    const { entries: { confidence, selections }, slots, partitionStarts } = layout;
    const feed = new Feed();
    const partition = partitionOf(selection, false);
    let single = partitionStarts[partition]!,
      range = partitionStarts[partition + 1]!,
      piece = includeRanges ? 0 : pieces.length;
    const singlesEnd = range, rangesEnd = includeRanges ? partitionStarts[partition + 2]! : range;
    const rankAt = (slot: number, end: number): number => slot < end ? rankOf(layout, slots.entry[slot]!) : Infinity;
    const addSlot = (slot: number): void => {
      const entry = slots.entry[slot]!;
      if (flags[entry] === 0) feed.#add(slot, confidence[entry]!);
    };
    for (let step = 1;; step++) {
      const singleRank = rankAt(single, singlesEnd), rangeRank = rankAt(range, rangesEnd);
      const pieceRank = piece < pieces.length ? pieces[piece]!.rank : Infinity;
      if (singleRank < rangeRank && singleRank < pieceRank) addSlot(single++);
      else if (rangeRank < pieceRank) addSlot(range++);
      else if (piece < pieces.length) {
        const { entry } = pieces[piece]!;
        if (selections[entry]! >> selection & 1) feed.#add(~piece, confidence[entry]!);
        piece++;
      } else break;
      if (step % 0x1000 === 0) yield;
    }
    for (let level = MAX_CONFIDENCE; level >= 0; level--) feed.#atLeast[level]! += feed.#atLeast[level + 1]!;
    return feed;
  }

  #add(row: number, confidence: number): void {
    if (row <= 0 || row !== this.#lastRow + 1) {
      this.#starts.push(row);
      this.#before.push(this.#length);
    }
    this.#lastRow = row;
    this.#atLeast[confidence]!++;
    this.#length++;
  }

  /** The number of rows with at least this confidence. They are the first ones. */
  count(minConfidence = 0): number {
    return this.#atLeast[Math.max(0, Math.ceil(minConfidence))] ?? 0;
  }

  /** The rows from position `from` up to `to`, as runs. A piece is always a run of its own. */
  runs(from: number, to: number): { row: number; length: number }[] {
    const runs: { row: number; length: number }[] = [];
    let run = countLeading(this.#before.length, (index) => this.#before[index]! <= from) - 1;
    for (let position = from; position < to; run++) {
      const end = Math.min(to, this.#before[run + 1] ?? this.#length);
      runs.push({ row: this.#starts[run]! + position - this.#before[run]!, length: end - position });
      position = end;
    }
    return runs;
  }
}
