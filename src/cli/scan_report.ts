/** The options that say how a scan is reported and when it fails, and the reporting itself. */
import process from "node:process";
import { type Command, InvalidArgumentError, Option } from "commander";
import { RedoubtError } from "../base/mod.ts";
import { type ScanOutcome, SEVERITIES, type Severity } from "../model/mod.ts";
import {
  atLeast,
  type Condition,
  CONDITIONS,
  countingTriaged,
  failures,
  type Format,
  FORMATS,
  onlyFixed,
  type Report,
  summaryLine,
  warningsForTable,
  withoutTriaged,
} from "../report/mod.ts";
import { jsonOption, warn } from "./common.ts";
import { isTyped } from "./data_or_server.ts";

/** Apart from 1, which says that the scan did not happen. */
const CONDITION_MET = 2;

export interface ReportOptions {
  format: Format;
  json?: boolean;
  all?: boolean;
  showUnchecked?: boolean;
  onlyFixed?: boolean;
  minSeverity?: Severity;
  failOn?: Condition[];
  allowUnchecked?: boolean;
}

export function addReportOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--format <format>", "how to print the result").choices(Object.keys(FORMATS)).default("table"),
    )
    .addOption(jsonOption())
    .option("--all", "list every row in the table, which otherwise fits in 100 lines")
    .option("--show-unchecked", "list every unchecked component in the table")
    .option("--only-fixed", "leave out findings that have no fix, for --fail-on too")
    .option("--min-severity <severity>", "leave findings below this out of the report", parseSeverity)
    .option("--fail-on <conditions>", `exit with status 2 on any of: ${CONDITIONS.join(", ")}`, parseConditions)
    .option("--allow-unchecked", "let --fail-on pass undecided flaws, missing data and unreadable versions")
    .addHelpText("after", "\nExit status: 0 scanned, 1 could not scan, 2 scanned and --fail-on was met.");
}

export function chooseFormat({ format, json }: ReportOptions, command: Command): Format {
  if (!isTyped("format", command)) return json ? "json" : format;
  if (isTyped("json", command) && format !== "json") {
    throw new RedoubtError("usage", `--json and --format ${format} disagree. Give one of them.`);
  }
  return format;
}

/** Prints the report, and sets the exit status. */
export function printReport(scanned: ScanOutcome, options: ReportOptions & Pick<Report, "file" | "isFolder">): void {
  const { format, minSeverity, failOn = [] } = options;
  const listed = options.onlyFixed ? onlyFixed(scanned) : scanned;
  const gated = withoutTriaged(listed);
  const failed = failures(gated, failOn, options);
  const outcome = countingTriaged(minSeverity ? atLeast(listed, minSeverity) : listed);
  const report: Report = { ...options, outcome, failed };

  process.stdout.write(FORMATS[format](report));
  for (const warning of format === "table" ? warningsForTable(report) : outcome.warnings) warn(warning);
  if (format !== "table") process.stderr.write(`${summaryLine(outcome)}\n`);
  if (failed.length === 0) return;
  const wouldPass = failures(gated, failOn, { allowUnchecked: true }).length === 0;
  const hint = wouldPass ? " To accept what could not be judged, give --allow-unchecked." : "";
  process.stderr.write(`--fail-on was met: ${failed.join("; ")}.${hint}\n`);
  process.exitCode = CONDITION_MET;
}

/** Reads one `--fail-on`, which may be repeated and may hold several conditions between commas. */
function parseConditions(text: string, previous: Condition[] = []): Condition[] {
  const conditions = text.split(",").map((word) => CONDITIONS.find((known) => known === word.trim().toLowerCase()));
  if (conditions.includes(undefined)) throw new InvalidArgumentError(`Give one or more of ${CONDITIONS.join(", ")}.`);
  return [...previous, ...conditions as Condition[]];
}

function parseSeverity(text: string): Severity {
  const severity = SEVERITIES.find((known) => known === text.trim().toUpperCase());
  if (!severity) throw new InvalidArgumentError("Give one of critical, high, medium and low.");
  return severity;
}
