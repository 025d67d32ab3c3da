import { basename } from "node:path";
import { isoTime } from "../../base/mod.ts";
import { parseCveId, type SourceInfo } from "../../model/mod.ts";
import type { InputFile, SourceFormat } from "../format.ts";
import { type CsvHeader, eachLine, findHeader } from "../text.ts";

export const EPSS: SourceInfo = {
  id: "epss",
  title: "Exploit Prediction Scoring System",
  licence: "Free to use with attribution",
  credit: "FIRST, https://www.first.org/epss",
  max_age_days: 14,
};

const COLUMNS = ["cve", "epss", "percentile"];
const CVE_COLUMN = /^cve(id)?$/;
const SCORE_COLUMN = /^epss(score)?$/;
const KNOWN_COLUMN = /^(cve(id)?|epss(score)?|(epss)?percentile|date|model(version)?|scoredate|)$/;
const HEADLESS_ROW = /^CVE-\d{4}-\d+([;,\t])[01]\.\d+\1[01](\.\d+)?\s*$/m;

/** FIRST's daily CSV, and the same three columns with no header. */
export const epssFormat: SourceFormat = {
  source: EPSS,
  detect: ({ head }) => layoutOf(head) !== undefined,
  async read(file, sink): Promise<void> {
    const { delimiter, columns, line } = layoutOf(file.head)!;
    const cveAt = columns.findIndex((name) => CVE_COLUMN.test(name));
    const scoreAt = columns.findIndex((name) => SCORE_COLUMN.test(name));
    const date = dateOf(file);
    // No cell here holds a delimiter unless it is quoted, and splitting is many times faster than a CSV parser.
    const quotedAware = new RegExp(`[${delimiter}](?=(?:[^"]*"[^"]*")*[^"]*$)`);
    await eachLine(file, (text, number) => {
      if (number <= line || /^(#|[\s,;|"]*$)/.test(text)) return;
      const isQuoted = text.length < 1024 && text.includes('"');
      const cells = isQuoted ? text.split(quotedAware).map((cell) => cell.replaceAll('"', "")) : text.split(delimiter);
      const id = parseCveId(cells[cveAt] ?? "");
      const score = readProbability(cells[scoreAt] ?? "");
      if (!id) sink.skip("no valid CVE id", `${file.name}, line ${number}`);
      else if (score === undefined) sink.skip("score is not from 0 to 1", `${file.name}, line ${number}: ${text}`);
      else sink.epss(id, score, date);
    });
  },
};

function layoutOf(head: string): CsvHeader | undefined {
  const top = head.slice(0, 1024);
  if (/^\s*[{[]/.test(top)) return undefined;
  const headless = HEADLESS_ROW.exec(top);
  if (headless && top.slice(0, headless.index).trim() === "") {
    return { delimiter: headless[1]!, columns: COLUMNS, line: 0 };
  }
  if (!/epss/i.test(top)) return undefined;
  return findHeader(
    top,
    (columns) =>
      columns.some((name) => CVE_COLUMN.test(name)) && columns.some((name) => SCORE_COLUMN.test(name)) &&
      (columns.includes("percentile") || columns.every((name) => KNOWN_COLUMN.test(name))),
  );
}

/** The stated date; else the download's; else one in the name of the file or of its archive. */
function dateOf(file: InputFile): string {
  const stated = /score_date:\s*([\dT:.+Z-]+)/i.exec(file.head.slice(0, 1024))?.[1];
  const named = /\d{4}-\d\d-\d\d/.exec(`${file.name} ${basename(file.diskPath)}`)?.[0];
  return isoTime(stated) || isoTime(file.origin?.last_modified ?? file.origin?.fetched_at) || isoTime(named);
}

/** Takes a decimal comma and a percentage too, since neither is ambiguous for a number up to 1. */
function readProbability(cell: string): number | undefined {
  const parts = /^\s*(\d*[.,]?\d+(?:e[+-]?\d+)?)\s*(%?)\s*$/i.exec(cell);
  if (!parts) return undefined;
  const written = Number(parts[1]!.replace(",", "."));
  const value = parts[2] ? Number((written / 100).toPrecision(12)) : written;
  return value <= 1 ? value : undefined;
}
