import { Buffer } from "node:buffer";
import { CsvError, type Options, parse } from "csv-parse/sync";
import { quote } from "../../base/mod.ts";
import { decodePieces, savedEncodingOf } from "../../io/mod.ts";
import { invalid } from "../errors.ts";
import { countOf, MAX_LINES, requireAtMost } from "../limits.ts";
import type { InventoryOptions, Listing } from "../listing.ts";
import { linesOf } from "../syntax.ts";
import { type Header, headerOf } from "./header.ts";
import { HEADER_SEARCH_LINES, Table, tidy } from "./table.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_CELLS = 30_000_000;
/** Rows with quotes take twice as long to read. */
const MAX_QUOTED_MIB = 128;
const MAX_ROW_LENGTH = 4_000_000;
const MULTILINE_ADVICE = 'Correct its quotes, or give "--multiline split" to take each line as a row';

interface Dialect {
  delimiter: string;
  /** The header's. */
  line: number;
}

/** Reads a table of components, whose text begins with `start`. Undefined if it has no header row that we know. */
export async function readCsv(
  { bytes, start }: { bytes: Uint8Array; start: string },
  options: InventoryOptions,
): Promise<Listing | undefined> {
  // A heading that the user names may have letters that only the right code page gives.
  let encoding = options.column && await savedEncodingOf(bytes);
  const blocks = (): Generator<string> => wholeLines(decodePieces(bytes, encoding));
  const dialect = dialectOf(options.column ? blocks().next().value!.slice(0, start.length) : start, options);
  if (!dialect) return undefined;
  let [lines, cells, quoted] = [0, 0, 0];
  for (const block of blocks()) {
    requireAtMost(lines += countOf(block, "\n"), MAX_LINES, "lines");
    requireAtMost(cells += countOf(block, dialect.delimiter), MAX_CELLS, "cells");
    if (block.includes('"')) quoted += Buffer.byteLength(block);
    requireAtMost(quoted / 2 ** 20, MAX_QUOTED_MIB, "MiB of rows with quotes");
  }

  const table = new Table(options);
  const onRow = (line: number, cells: string[]): void => {
    table.add(line, cells);
    requireAligned({ line, cells }, table.header!, { ...dialect, keepsLines: options.multiline === "keep" });
  };
  encoding ??= await savedEncodingOf(bytes);
  parseRows(blocks(), { ...dialect, splits: options.multiline === "split" }, onRow);
  return table.listing;
}

/** The text in blocks that end with a line, each line ended by `\n`. */
function* wholeLines(pieces: Iterable<string>): Generator<string> {
  let rest = "";
  for (const piece of pieces) {
    // A carriage return at the very end may be half of a pair.
    const end = Math.max(piece.lastIndexOf("\n"), piece.slice(0, -1).lastIndexOf("\r")) + 1;
    if (end > 0) yield (rest + piece.slice(0, end)).replace(/\r\n?/g, "\n");
    rest = (end > 0 ? "" : rest) + piece.slice(end);
    requireAtMost(rest.length, MAX_ROW_LENGTH, "characters on one line");
  }
  if (rest !== "") yield rest.replace(/\r?$/, "\n");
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

type OnRow = (line: number, cells: string[]) => void;

/** With `splits`, each line is a row. Otherwise a cell in quotes may run over several lines, and several blocks. */
function parseRows(blocks: Iterable<string>, dialect: Dialect & { splits: boolean }, onRow: OnRow): void {
  /** The lines that have been read, and those after them, whose quote is still open. */
  let [done, open] = [0, ""];
  for (const block of blocks) {
    let text = open + block;
    // Titles are cut off, since a quote in one would open a field.
    for (; done + 1 < dialect.line && text !== ""; done++) text = text.slice(text.indexOf("\n") + 1);
    if (dialect.splits || !text.includes('"')) {
      for (const line of text.split("\n").slice(0, -1)) onRow(++done, cellsOf(line, dialect.delimiter));
      continue;
    }
    const before = done;
    try {
      open = "";
      parse(text, {
        ...syntaxOf(dialect.delimiter),
        record_delimiter: "\n",
        on_record: (cells, { lines }) => void onRow(done = before + lines, cells.map(tidy)),
      });
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      open = text.split("\n").slice(done - before).join("\n");
      if (error.code !== "CSV_QUOTE_NOT_CLOSED" || open.length > MAX_ROW_LENGTH) throw notCsv(done, error.message);
    }
  }
  if (open !== "") throw notCsv(done, "Quote Not Closed");
}

function notCsv(line: number, cause: string): Error {
  return invalid(`The row after line ${line} is not valid CSV (${cause.split(":")[0]}). ${MULTILINE_ADVICE}.`);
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
