/** Excel's workbooks. Sheets are streamed, since a small file can hold far more cells than fit in memory. */
import { Buffer } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { codeOf, messageOf, quote } from "../../base/mod.ts";
import { copyOf, type ZipMember, zipMembers } from "../../io/mod.ts";
import type { Warning } from "../../model/mod.ts";
import { invalid } from "../errors.ts";
import { MAX_LINES, requireAtMost } from "../limits.ts";
import type { InventoryOptions, Listing } from "../listing.ts";
import { elementsAt, textAt, type XmlElement, type XmlOptions, XmlReader } from "../xml.ts";
import { wantedHeader } from "./header.ts";
import { Table, tidy } from "./table.ts";

const WORKBOOK = "xl/workbook.xml";
/** Sheets pack to about a tenth of their size. */
const MAX_PACKED_MIB = 64;
const MAX_SHEETS_MIB = 192;
const MAX_PARTS = 10_000;
/** Excel's own limit. */
const MAX_COLUMNS = 16_384;
const BUILT_IN_DATES = /^(?:1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;
/** Day 0 of a sheet's dates. */
const EPOCH = Date.UTC(1899, 11, 30);
const DAY_MS = 86_400_000;

interface Workbook {
  strings: string[];
  /** For each cell style, whether it shows a number as a date. */
  isDate: boolean[];
}

/** Reads every sheet that has a header row. Undefined if the ZIP archive is no workbook. */
export async function readXlsx(bytes: Uint8Array, options: InventoryOptions): Promise<Listing | undefined> {
  try {
    const parts = new Map<string, ZipMember>();
    // Members of an archive in memory stay readable after the walk.
    for await (const part of zipMembers(bytes)) {
      if (/^xl\/.*\.(?:xml|rels)$/.test(part.name)) requireAtMost(parts.set(part.name, part).size, MAX_PARTS, "parts");
    }
    if (!parts.has(WORKBOOK)) return undefined;
    requireAtMost(bytes.length / 2 ** 20, MAX_PACKED_MIB, "MiB");
    const size = [...parts.values()].reduce((sum, { size }) => sum + size, 0);
    requireAtMost(size / 2 ** 20, MAX_SHEETS_MIB, "MiB of sheets");
    return await readSheets(parts, options);
  } catch (error) {
    throw codeOf(error) === "invalid_inventory"
      ? error
      : invalid(`It cannot be unpacked: ${messageOf(error)}. Save it again.`);
  }
}

async function readSheets(parts: Map<string, ZipMember>, options: InventoryOptions): Promise<Listing> {
  const workbook = {
    strings: await sharedStrings(parts.get("xl/sharedStrings.xml")),
    isDate: await dateStyles(parts.get("xl/styles.xml")),
  };
  const targets = new Map(
    elementsAt(await xmlOf(parts.get("xl/_rels/workbook.xml.rels")), "Relationship")
      .map(({ attributes: { Id, Target = "" } }) => [Id, Target.startsWith("/") ? Target.slice(1) : `xl/${Target}`]),
  );
  const table = new Table(options);
  const skipped: string[] = [];
  let [rows, hasTable] = [0, false];
  for (const { attributes } of elementsAt(await xmlOf(parts.get(WORKBOOK)), "sheets/sheet")) {
    const name = attributes.name ?? "";
    const target = targets.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1]) ?? "";
    const sheet = parts.get(target);
    if (!parts.delete(target)) throw invalid(`Its sheet ${quote(name)} is missing. Save the workbook again.`);
    let [line, hasCells] = [0, false];
    table.header = undefined;
    await xmlOf(sheet, {
      takes(row): boolean {
        if (row.name !== "row") return false;
        requireAtMost(++rows, MAX_LINES, "rows");
        const cells = cellsOf(row, workbook);
        hasCells ||= cells.some(Boolean);
        table.add(line = Number(row.attributes.r) || line + 1, cells);
        return true;
      },
    });
    if (table.header) hasTable = true;
    else if (hasCells) skipped.push(name);
  }
  if (!hasTable) throw invalid(`No sheet has ${wantedHeader(options)}`);
  const { components, warnings = [] } = table.listing;
  const left: Warning[] = skipped.length > 0 ? [{ code: "sheets_skipped", names: skipped }] : [];
  return { components, warnings: [...warnings, ...left] };
}

async function xmlOf(part: ZipMember | undefined, options?: XmlOptions): Promise<XmlElement | undefined> {
  if (!part) return undefined;
  const [reader, decoder, content] = [new XmlReader(options), new StringDecoder(), await part.content()];
  for await (const chunk of content instanceof Uint8Array ? [content] : content) {
    reader.write(decoder.write(Buffer.from(chunk)));
  }
  return reader.end();
}

async function sharedStrings(part: ZipMember | undefined): Promise<string[]> {
  const strings: string[] = [];
  await xmlOf(part, {
    takes(item): boolean {
      if (item.name === "si") requireAtMost(strings.push(copyOf(tidy(richText(item)))), MAX_LINES, "different texts");
      return item.name === "si";
    },
  });
  return strings;
}

/** Text that changes its font midway comes in runs. */
function richText(item: XmlElement | undefined): string {
  return [...elementsAt(item, "t"), ...elementsAt(item, "r/t")].map(({ text }) => text).join("").replaceAll(
    "_x000D_",
    "",
  );
}

async function dateStyles(part: ZipMember | undefined): Promise<boolean[]> {
  const styles = await xmlOf(part);
  const custom = new Map(
    elementsAt(styles, "numFmts/numFmt").map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  return elementsAt(styles, "cellXfs/xf").map(({ attributes: { numFmtId = "" } }) => {
    const code = custom.get(numFmtId)?.slice(0, 255).replace(/"[^"]*"|\[[^\]]*\]|\\./g, "");
    return code === undefined ? BUILT_IN_DATES.test(numFmtId) : /[dmyh]/i.test(code);
  });
}

function cellsOf(row: XmlElement, workbook: Workbook): string[] {
  const cells: string[] = [];
  let column = -1;
  for (const cell of elementsAt(row, "c")) {
    const letters = /^[A-Z]{1,3}/.exec(cell.attributes.r ?? "")?.[0];
    column = letters ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1 : column + 1;
    requireAtMost(column + 1, MAX_COLUMNS, "columns");
    const text = textOf(cell, workbook);
    if (text === "") continue;
    while (cells.length < column) cells.push("");
    cells[column] = text;
  }
  return cells;
}

/** As the cell would be saved in CSV, where a version that became a date is then noticed. */
function textOf(cell: XmlElement, { strings, isDate }: Workbook): string {
  const { t: type = "n", s: style = "0" } = cell.attributes;
  const value = textAt(cell, "v");
  if (type === "inlineStr") return tidy(richText(elementsAt(cell, "is")[0]));
  if (value === "") return "";
  if (type === "s") return strings[Number(value)] ?? "#REF!";
  if (type !== "n") return tidy(value);
  return isDate[Number(style)] ? new Date(EPOCH + Number(value) * DAY_MS).toJSON() ?? "#NUM!" : String(Number(value));
}
