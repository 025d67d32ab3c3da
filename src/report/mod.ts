/** A scan in each format, and the gates of `--fail-on`. */
import { csvReport } from "./csv.ts";
import { scanHtml } from "./html/scan.tsx";
import { type Report, terminalSafeJson } from "./report.ts";
import { sarifReport } from "./sarif.ts";
import { tableReport } from "./table.ts";

export { answerOf, answerToSend, unreadRows, withReadingNotes } from "./answer.ts";
export { type Condition, CONDITIONS, failures } from "./fail_on.ts";
export { atLeast, countingTriaged, onlyFixed, withoutTriaged } from "./filters.ts";
export { siteHtml } from "./html/site.tsx";
export { type Report, terminalSafeJson } from "./report.ts";
export { findingsCsv } from "./site_csv.ts";
export { decisionsTable, findingsTable, siteSummary, swapLines, systemLines, systemsTable } from "./site_table.ts";
export { summaryLine } from "./summary.ts";
export { warningsForTable } from "./table.ts";
export { vexLines } from "./vex_table.ts";

/** Each format's whole text. None holds a control character other than its own line ends. */
export const FORMATS = {
  table: tableReport,
  json: ({ outcome, failed }: Report): string => terminalSafeJson({ ...outcome, failed }),
  csv: csvReport,
  sarif: sarifReport,
  html: scanHtml,
};
export type Format = keyof typeof FORMATS;
