/** What `redoubt scan` makes of an outcome: the printed report, and the verdict of `--fail-on`. */
import { csvReport } from "./csv.ts";
import { type Report, terminalSafeJson } from "./report.ts";
import { sarifReport } from "./sarif.ts";
import { tableReport } from "./table.ts";

export { type Condition, CONDITIONS, failures, parseConditions } from "./fail_on.ts";
export { summaryLine } from "./report.ts";

/** Each format's whole text. None holds a control character other than its own line ends. */
export const FORMATS = {
  table: tableReport,
  json: ({ outcome, failed }: Report): string => terminalSafeJson({ ...outcome, failed }),
  csv: csvReport,
  sarif: sarifReport,
};
export type Format = keyof typeof FORMATS;
