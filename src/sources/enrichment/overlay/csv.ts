import type { InputFile, Sink } from "../../format.ts";
import { type CsvHeader, csvRows, findHeader } from "../../text.ts";
import { type OverlayTable, quote, REMARKS, unknownField } from "./table.ts";

/** Placeholders that people type in place of leaving a cell empty. */
const NO_VALUE = /^(|-|n\/a|#n\/a|null)$/i;
/** Room for the cells of a row that is longer than its header. */
const SPARE_COLUMNS = 8;

function columnOf(field: string): string {
  return field.replaceAll("_", "");
}

/** The table whose keys a header has, with at least one more of its fields. */
function tableOf(columns: string[], tables: OverlayTable[]): OverlayTable | undefined {
  const has = (field: string): boolean => columns.includes(columnOf(field));
  return tables.find(({ keys, fields }) => keys.every(has) && fields.filter(has).length > 1);
}

export function overlayHeader({ head }: InputFile, tables: OverlayTable[]): CsvHeader | undefined {
  if (/^\s*[{[<]/.test(head)) return undefined;
  // KEV's own CSV has a `cveID` and a `product` too.
  return findHeader(head, (columns) => tableOf(columns, tables) !== undefined && !columns.includes("vendorproject"));
}

export async function readCsvOverlay(file: InputFile, tables: OverlayTable[], sink: Sink): Promise<void> {
  const header = overlayHeader(file, tables)!;
  const table = tableOf(header.columns, tables)!;
  const fields = fieldsOf(header, table, file.head);
  const columns = [...fields, ...Array<string>(SPARE_COLUMNS).fill("")].map((field, at) => field || `#${at + 1}`);
  for await (const { cells, line } of csvRows(file, { ...header, columns })) {
    const filled = Object.entries(cells).filter(([, cell]) => !NO_VALUE.test(cell));
    const stray = filled.find(([column]) => column.startsWith("#"));
    if (stray) {
      const advice = `Name its column, or put quotes around a cell that holds ${quote(header.delimiter)}`;
      throw new Error(`line ${line}: ${quote(stray[1])} stands under no heading. ${advice}`);
    }
    const value = Object.fromEntries(filled.map(([field, cell]) => [field, cell.replace(/\r\n?/g, "\n")]));
    table.add({ value, file: file.path, lineOf: () => line }, sink);
  }
}

/** The field of each column, or `""` for one with no heading. */
function fieldsOf({ columns, line, delimiter }: CsvHeader, table: OverlayTable, head: string): string[] {
  const typed = head.split(/\r\n|\n|\r/, line).at(-1)!.split(delimiter);
  return columns.map((column, at) => {
    if (column === "") return "";
    const heading = typed[at]!.replaceAll('"', "").trim();
    const field = [...table.fields, ...REMARKS].find((each) => columnOf(each) === column);
    if (!field) throw new Error(`line ${line}: the column ${unknownField(heading)}`);
    if (columns.indexOf(column) < at) {
      throw new Error(`line ${line}: there are two columns ${quote(heading)}. Keep one`);
    }
    return field;
  });
}
