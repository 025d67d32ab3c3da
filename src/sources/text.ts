import { pipeline, Readable } from "node:stream";
import { parse } from "csv-parse";
import { lineBatches, MAX_LINE_LENGTH } from "../io/mod.ts";
import type { InputFile } from "./format.ts";

/** Calls `visit` with each line, without its ending (LF, CRLF or CR), and its number from 1. */
export async function eachLine(
  file: Pick<InputFile, "chunks">,
  visit: (line: string, number: number) => void,
): Promise<void> {
  const tooLong = (): Error => new Error(`a line is longer than ${MAX_LINE_LENGTH >> 20} MiB`);
  let number = 0;
  for await (const batch of lineBatches(file.chunks(), tooLong)) for (const line of batch) visit(line, ++number);
}

/** A CSV table's header, as {@link findHeader} found it. */
export interface CsvHeader {
  delimiter: string;
  /** In lower case, with only letters and digits left: `CVE ID` and `cve_id` are both `cveid`. */
  columns: string[];
  /** From 1. Titles and comments may stand above it. */
  line: number;
}

/** Finds the first of a file's top lines that `isHeader` accepts, under any delimiter that spreadsheets write. */
export function findHeader(head: string, isHeader: (columns: string[]) => boolean): CsvHeader | undefined {
  const top = head.slice(0, 4096).split(/\r\n|\n|\r/, 20);
  for (const [index, text] of top.entries()) {
    for (const delimiter of [",", ";", "\t", "|"]) {
      if (!text.includes(delimiter)) continue;
      const columns = text.split(delimiter).map((cell) => cell.toLowerCase().replace(/[^a-z0-9]/g, ""));
      if (isHeader(columns)) return { delimiter, columns, line: index + 1 };
    }
  }
  return undefined;
}

/** The rows below a header, with trimmed cells by column name, less the empty rows. `line` is where a row ends. */
export async function* csvRows(
  file: Pick<InputFile, "chunks">,
  header: CsvHeader,
): AsyncGenerator<{ cells: Record<string, string>; line: number }> {
  const parser = parse({
    delimiter: header.delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    from_line: header.line + 1,
    bom: true,
    info: true,
    ltrim: true,
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: MAX_LINE_LENGTH,
  });
  pipeline(Readable.from(file.chunks()), parser, () => {});
  for await (const { record, info } of parser as AsyncIterable<{ record: string[]; info: { lines: number } }>) {
    const values = record.map((cell) => cell.trim());
    if (values.every((cell) => cell === "")) continue;
    yield { cells: Object.fromEntries(header.columns.map((name, at) => [name, values[at] ?? ""])), line: info.lines };
  }
}
