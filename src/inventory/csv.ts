import { parse } from "csv-parse/sync";
import { messageOf, quote } from "../base/mod.ts";
import { type Column, type Columns, columnsOf } from "./csv_header.ts";
import { invalid } from "./errors.ts";
import type { Listing } from "./listing.ts";
import { readVersionCells } from "./spreadsheet_versions.ts";

const DELIMITERS = [",", ";", "\t", "|"];
/** How far down the header may be, below titles and notes. */
const HEADER_SEARCH_LINES = 50;

interface Header {
  line: number;
  delimiter: string;
  cells: string[];
  columns: Columns;
}

interface Row {
  line: number;
  cells: string[];
}

/** Reads a table of components. Gives undefined if the text has no header row that we know. */
export function readCsv(text: string): Listing | undefined {
  const lines = text.split(/\r\n?|\n/);
  const header = findHeader(lines);
  if (!header) return undefined;
  const rows = parseRows(lines, header).filter((row) => holdsData(row, header));
  const cell = (row: Row, column: Column): string => row.cells[header.columns[column] ?? -1] ?? "";
  for (const row of rows) requireAligned(row, header);

  const { versions, warnings } = readVersionCells(rows.map((row) => ({ line: row.line, text: cell(row, "version") })));
  const components = rows.map((row, index) => {
    const component = {
      vendor: cell(row, "ecosystem") || cell(row, "vendor"),
      product: cell(row, "product"),
      version: versions[index],
      slug: cell(row, "slug"),
      distro: cell(row, "distro"),
      purl: cell(row, "purl"),
      cpe: cell(row, "cpe"),
      source: cell(row, "source"),
      source_version: cell(row, "source_version"),
    };
    // A row with no name still counts, and comes back as unchecked.
    const isNamed = component.product || component.purl || component.cpe;
    return isNamed ? component : { ...component, vendor: "", product: `(no name on line ${row.line})` };
  });
  return { components, warnings };
}

function findHeader(lines: string[]): Header | undefined {
  for (const [index, line] of lines.slice(0, HEADER_SEARCH_LINES).entries()) {
    for (const delimiter of DELIMITERS) {
      const cells = parse(line, { delimiter, relax_quotes: true, skip_records_with_error: true })[0]?.map(tidy) ?? [];
      const columns = columnsOf(cells);
      if (columns) return { line: index + 1, delimiter, cells, columns };
    }
  }
  return undefined;
}

function parseRows(lines: string[], header: Header): Row[] {
  const rows: Row[] = [];
  // Blanking the titles keeps the line numbers true, and keeps a quote in a title from opening a field.
  const body = "\n".repeat(header.line) + lines.slice(header.line).join("\n");
  try {
    parse(body, {
      delimiter: header.delimiter,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: header.delimiter !== "\t",
      on_record: (cells, { lines: line }) => void rows.push({ line, cells: cells.map(tidy) }),
    });
  } catch (error) {
    throw invalid(`The row after line ${rows.at(-1)?.line} is not valid CSV (${messageOf(error)}). Check its quotes.`);
  }
  return rows;
}

/** Pasted text brings no-break and zero-width spaces with it. */
function tidy(cell: string): string {
  return cell.replace(/\p{Cf}/gu, "").replace(/\p{Zs}+/gu, " ").trim();
}

/** Joined exports repeat their header. */
function holdsData({ cells }: Row, header: Header): boolean {
  return cells.some((cell) => cell !== "") && cells.join() !== header.cells.join();
}

/** A stray delimiter shifts cells into the wrong columns, and a stray quote swallows the rows after it. */
function requireAligned({ line, cells }: Row, header: Header): void {
  const extra = cells.slice(header.cells.length).find((cell) => cell !== "");
  if (extra !== undefined) {
    throw invalid(
      `Line ${line} has more cells than the header, from ${quote(extra)} on. ` +
        `Put quotes around any cell that holds ${quote(header.delimiter)}.`,
    );
  }
  const broken = Object.values(header.columns).map((index) => cells[index]).find((cell) => cell?.includes("\n"));
  if (broken) throw invalid(`The cell ${quote(broken)} runs over several lines, up to line ${line}. Check its quotes.`);
}
