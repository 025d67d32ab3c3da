/** A spreadsheet takes many versions for numbers or dates, and saves them as something else. */
import type { Warning } from "../../model/mod.ts";

const MONTH = "(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\\.?";

const DAMAGE = [
  /^\d{1,4}\/\d{1,2}(?:\/\d{1,4})?(?: |$)/, // 1/2/2003
  /^(?:18|19|20)\d\d-\d\d-\d\d(?:[ T]|$)/, // 2003-01-02
  /^\d\d[.-]\d\d[.-](?:19|20)\d\d(?: |$)/, // 01.02.2003
  new RegExp(`^(?:\\d{1,2}[-. ]+)?${MONTH}(?:[-., ]+\\d{1,4}){0,2}$`, "i"), // 1-Feb, Jan-02
  /^(?:3[6-9]|4[0-7])\d{3}$/, // a date of 1998 to 2031 as a count of days
  /^\d+(?:[.,]\d+)?e[+-]\d+$/i, // 2.02E+07
  /^\d[\d.]*(?:,\d+)+$/, // 1,1
  /^\d+\.\d*(?:0{8}|9{8})\d*$/, // 1.1000000000000001
  /^#/, // #VALUE!
];

/** The two ways to tell a spreadsheet that a cell is text: `="1.10"` and `'1.10`. */
const MARKED_AS_TEXT = /^="(.*)"$|^'(.*?)'?$/;

export interface VersionCell {
  line: number;
  text: string;
}

/** The version in each cell, which is `""` where it was damaged, and warnings that name the lines. */
export function readVersionCells(cells: VersionCell[]): { versions: string[]; warnings: Warning[] } {
  const damaged = new Set(cells.filter(({ text }) => DAMAGE.some((pattern) => pattern.test(text))));
  // One zero that survived shows that the column was text.
  const keptZeros = cells.some(({ text }) => /^\d+\.\d?0$/.test(text));
  const doubtful = keptZeros ? [] : cells.filter(({ text }) => /^\d+\.\d$/.test(text));
  const warnings: Warning[] = [];
  if (damaged.size > 0) warnings.push({ code: "damaged_versions", cells: [...damaged] });
  if (doubtful.length > 0) warnings.push({ code: "doubtful_versions", cells: doubtful });
  return {
    versions: cells.map((cell) => damaged.has(cell) ? "" : cell.text.replace(MARKED_AS_TEXT, "$1$2")),
    warnings,
  };
}
