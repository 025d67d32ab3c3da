import { Buffer } from "node:buffer";
import { type Block, formatCidr } from "../../model/mod.ts";
import type { DerivedFile } from "../derived_file.ts";
import { blockAt, type IpLayout, recordText } from "./layout.ts";
import type { Piece } from "./withholding.ts";

/** Reads the rows that a `Feed` names: slots, and complements of the positions of pieces. */
export class Rows {
  constructor(readonly layout: IpLayout, readonly file: DerivedFile, readonly pieces: Piece[]) {}

  block(row: number): Block {
    return row < 0 ? this.pieces[~row]! : blockAt(this.layout, this.layout.slots.entry[row]!);
  }

  /** The record's JSON. */
  text(row: number): string {
    const { entries, slots: { offsets } } = this.layout;
    if (row >= 0) return this.file.text(offsets[row]!, offsets[row + 1]! - 1);
    const piece = this.pieces[~row]!;
    const whole = this.text(entries.slot[piece.entry]!);
    return recordText(formatCidr(piece), whole.slice(whole.indexOf(",") + 1, -1));
  }

  /** The records of the runs, joined by commas, between two texts. */
  join(
    runs: { row: number; length: number }[],
    { before, after }: { before: string; after: string },
  ): Uint8Array<ArrayBuffer> {
    const { offsets } = this.layout.slots;
    const texts = runs.map(({ row }) => row < 0 ? `${this.text(row)},` : undefined);
    let size = Buffer.byteLength(before) + Buffer.byteLength(after) - Math.min(1, runs.length);
    runs.forEach(({ row, length }, index) => {
      size += row < 0 ? Buffer.byteLength(texts[index]!) : offsets[row + length]! - offsets[row]!;
    });
    // The last comma needs a byte, even where nothing comes after to overwrite it.
    const body = Buffer.allocUnsafe(size + 1);
    let at = body.write(before);
    runs.forEach(({ row, length }, index) => {
      if (row < 0) at += body.write(texts[index]!, at);
      else at = this.file.readInto(body, at, offsets[row]!, offsets[row + length]!);
    });
    body.write(after, at - Math.min(1, runs.length));
    return body.subarray(0, size);
  }
}
