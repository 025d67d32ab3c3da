/** What one file may hold. Each limit is checked before the memory that it guards is taken. */
import { invalid } from "./errors.ts";

/** Packed or unpacked. */
export const MAX_INVENTORY_BYTES = 256 << 20;
const MAX_LISTED = 250_000;
/** A site's export repeats its components for each host, so it has many more rows than components. */
export const MAX_LINES = 2_000_000;

export function requireAtMost(count: number, limit: number, things: string): void {
  if (count > limit) throw invalid(`It has more than ${limit.toLocaleString("en")} ${things}. Split it.`);
}

export function requireFewComponents(count: number): void {
  requireAtMost(count, MAX_LISTED, "components");
}

/** Bounds what a parser will make of `text`, by counting the characters that start one of its `things`. */
export function requireFewMarks(
  text: string,
  marks: string,
  { limit, things }: { limit: number; things: string },
): void {
  if (text.length <= limit) return;
  let count = 0;
  for (const mark of marks) {
    for (let at = text.indexOf(mark); at >= 0 && count <= limit; at = text.indexOf(mark, at + 1)) count++;
  }
  requireAtMost(count, limit, things);
}

export function requireFewLines(text: string): void {
  for (const end of "\n\r") requireFewMarks(text, end, { limit: MAX_LINES, things: "lines" });
}
