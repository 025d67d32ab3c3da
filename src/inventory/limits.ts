/** What one file may hold. Each limit is checked before the memory that it guards is taken. */
import { invalid } from "./errors.ts";

/** Packed or unpacked. */
export const MAX_INVENTORY_BYTES = 256 << 20;
/** As text, a file can take twice its size, and its parser as much again. Only SBOMs and tables are ever larger. */
export const MAX_WHOLE_TEXT_BYTES = 64 << 20;
/** Of the names and values that are kept from a table or from XML. */
export const MAX_KEPT_CHARACTERS = 40_000_000;
export const MAX_JSON_VALUES = 4_000_000;
const MAX_LISTED = 250_000;
/** A site's export repeats its components for each host, so it has many more rows than components. */
export const MAX_LINES = 2_000_000;

export function requireAtMost(count: number, limit: number, things: string): void {
  if (count > limit) throw invalid(`It has more than ${limit.toLocaleString("en")} ${things}. Split it.`);
}

export function requireFewComponents(count: number): void {
  requireAtMost(count, MAX_LISTED, "components");
}

export function requireWholeText(bytes: number): void {
  if (bytes <= MAX_WHOLE_TEXT_BYTES) return;
  throw invalid(
    `It is larger than ${
      MAX_WHOLE_TEXT_BYTES >> 20
    } MiB, which only a table or an unwrapped SBOM in JSON or XML may be.`,
  );
}

export function countOf(text: string, mark: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

/** Bounds what a parser will make of `text`, by counting the characters that start one of its `things`. */
export function requireFewMarks(
  text: string | Iterable<string>,
  marks: string,
  { limit, things }: { limit: number; things: string },
): void {
  if (typeof text === "string" && text.length <= limit) return;
  let count = 0;
  for (const piece of typeof text === "string" ? [text] : text) {
    for (const mark of marks) requireAtMost(count += countOf(piece, mark), limit, things);
  }
}

export function requireFewLines(text: string): void {
  for (const end of "\n\r") requireFewMarks(text, end, { limit: MAX_LINES, things: "lines" });
}
