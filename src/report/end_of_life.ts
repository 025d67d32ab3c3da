/** Products that no longer get fixes. Nobody reports their flaws any more, so few findings mean little. */
import type { EndOfLifeRow, ScanResponse } from "../model/mod.ts";
import { columnLines, componentName, placeColumns, short } from "./columns.ts";

export function endedRows({ end_of_life = [] }: ScanResponse): EndOfLifeRow[] {
  return end_of_life.filter(({ ended }) => ended);
}

export function endOfLifeSentence({ product, cycle, date, ended }: EndOfLifeRow): string {
  return `${product} ${cycle} ${ended ? "reached" : "reaches"} its end of life${date ? ` on ${date}` : ""}.`;
}

/** Only `all` lists those that have yet to end. */
export function endOfLifeLines(outcome: ScanResponse, { all, most }: { all: boolean; most: number }): string[] {
  const rows = all ? outcome.end_of_life ?? [] : endedRows(outcome);
  const shown = all ? rows : rows.slice(0, most);
  const lines = columnLines<EndOfLifeRow>([
    ["END OF LIFE", componentName],
    ["VERSION", ({ version }) => short(version) || "-"],
    ["RELEASE", ({ product, cycle }) => short(`${product} ${cycle}`)],
    ["SUPPORT", ({ date, ended }) => `${ended ? "ENDED" : "ends"} ${date ?? ""}`],
    ...placeColumns((row: EndOfLifeRow) => [row], { all }),
  ], shown);
  return [
    ...lines,
    ...rows.length > shown.length ? [`... and ${rows.length - shown.length} more, which --all lists.`] : [],
    ...endedRows(outcome).length > 0
      ? ["An ended release gets no fixes, and its newer flaws are seldom reported."]
      : [],
  ];
}
