import { CsvError, type Options, parse } from "csv-parse/sync";
import { quote } from "../../base/mod.ts";
import { decodeSavedText } from "../../io/mod.ts";
import { invalid } from "../errors.ts";
import { requireFewLines, requireFewMarks } from "../limits.ts";
import type { InventoryOptions, Listing } from "../listing.ts";
import { linesOf } from "../syntax.ts";
import { type Header, headerOf } from "./header.ts";
import { HEADER_SEARCH_LINES, Table, tidy } from "./table.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_CELLS = 30_000_000;
const MULTILINE_ADVICE = 'Correct its quotes, or give "--multiline split" to take each line as a row';

interface Dialect {
  delimiter: string;
  /** The header's. */
  line: number;
}

/** Reads a table of components, whose text begins with `start`. Undefined if it has no header row that we know. */
export async function readCsv(
  { bytes, text, start }: { bytes: Uint8Array; text: string; start: string },
  options: InventoryOptions,
): Promise<Listing | undefined> {
  // A heading that the user names may have letters that only the right code page gives.
  const dialect = dialectOf(
    options.column ? await decodeSavedText(bytes.subarray(0, start.length * 2)) : start,
    options,
  );
  if (!dialect) return undefined;
  requireFewLines(text);
  requireFewMarks(text, dialect.delimiter, { limit: MAX_CELLS, things: "cells" });

  const table = new Table(options);
  const onRow = (line: number, cells: string[]): void => {
    table.add(line, cells);
    requireAligned({ line, cells }, table.header!, { ...dialect, keepsLines: options.multiline === "keep" });
  };
  const saved = await decodeSavedText(bytes);
  if (options.multiline === "split") {
    for (const { number, text } of linesOf(saved)) {
      if (number >= dialect.line) onRow(number, cellsOf(text, dialect.delimiter));
    }
  } else parseRows(saved.replace(/\r\n?/g, "\n"), dialect, onRow);
  return table.listing;
}

function dialectOf(start: string, options: InventoryOptions): Dialect | undefined {
  for (const { number: line, text } of linesOf(start)) {
    if (line > HEADER_SEARCH_LINES) break;
    // A list of purls has one column, whatever the delimiter.
    const [best] = DELIMITERS.map((delimiter) => ({ delimiter, cells: cellsOf(text, delimiter) }))
      .filter(({ cells }) => headerOf(cells, options)).sort((a, b) => b.cells.length - a.cells.length);
    if (best) return { line, delimiter: best.delimiter };
  }
  return undefined;
}

function syntaxOf(delimiter: string): Options {
  return { delimiter, relax_column_count: true, relax_quotes: true, ltrim: delimiter !== "\t" };
}

/** One line as a row. A quote that it leaves open closes at its end. */
function cellsOf(line: string, delimiter: string): string[] {
  const options = { ...syntaxOf(delimiter), skip_records_with_error: true };
  const cells = line.includes('"') ? parse(line, options)[0] ?? parse(`${line}"`, options)[0] : undefined;
  return (cells ?? line.split(delimiter)).map(tidy);
}

function parseRows(text: string, dialect: Dialect, onRow: (line: number, cells: string[]) => void): void {
  // Titles are cut off, since a quote in one would open a field.
  let from = 0;
  for (let line = 1; line < dialect.line; line++) from = text.indexOf("\n", from) + 1;
  let last = dialect.line;
  try {
    parse(text.slice(from), {
      ...syntaxOf(dialect.delimiter),
      record_delimiter: "\n",
      on_record: (cells, { lines }) => void onRow(last = lines + dialect.line - 1, cells.map(tidy)),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw invalid(`The row after line ${last} is not valid CSV (${error.message.split(":")[0]}). ${MULTILINE_ADVICE}.`);
  }
}

/** A stray delimiter shifts cells into the wrong columns, and a stray quote swallows the rows after it. */
function requireAligned(
  { line, cells }: { line: number; cells: string[] },
  header: Header,
  { delimiter, keepsLines }: Dialect & { keepsLines: boolean },
): void {
  const extra = cells.slice(header.cells.length).find((cell) => cell !== "");
  if (extra !== undefined) {
    throw invalid(
      `Line ${line} has more cells than the header, from ${quote(extra)} on. ` +
        `Put quotes around any cell that holds ${quote(delimiter)}.`,
    );
  }
  for (const [index, cell] of cells.entries()) {
    if (keepsLines || !cell.includes("\n")) continue;
    const holdsRows = cell.split("\n").slice(1).some((inner) => couldBeRow(inner.split(delimiter), header));
    if (!holdsRows && !Object.values(header.columns).includes(index)) continue;
    throw invalid(
      `The cell ${quote(cell)} runs over several lines, up to line ${line}, and seems to swallow rows. ` +
        `${MULTILINE_ADVICE}, or "--multiline keep" if the cell is meant.`,
    );
  }
}

/** Whether it has a version, a purl or a CPE no further left than its column: a delimiter in quotes shifts it right. */
function couldBeRow(cells: string[], { columns: { version, purl, cpe } }: Header): boolean {
  const from = (column: number | undefined, pattern: RegExp): boolean =>
    column !== undefined && cells.slice(column).some((cell) => pattern.test(cell));
  return (cells.length > 1 && from(version, /^\W*[a-z]{0,3}\d/i)) || from(purl, /^\W*pkg:/) || from(cpe, /^\W*cpe:/);
}
