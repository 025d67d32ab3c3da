import process from "node:process";
import { type Command, Option } from "commander";
import { FINDING_ORDERS, findingsQuerySchema } from "../../model/mod.ts";
import { findingsTable, siteSummary } from "../../report/mod.ts";
import { report } from "../common.ts";
import { addPaging, type Flags, optionsAs, pageNote, siteCommand, siteFor } from "./service.ts";

const LINES_A_WRITE = 1000;

export function addFindings(parent: Command): void {
  addPaging(siteCommand(parent, "findings", "list the findings of the kept systems, the most urgent first"))
    .option("--system <name>", "only this system's")
    .option("--tag <tag>", "only those of systems with this tag")
    .option("--id <id>", "only this flaw, by its CVE id or any alias")
    .option("--package <name>", "only in this package, by its name, its source package's, or a purl")
    .option("--severity <severity>", "only of this severity")
    .option("--cisa-kev [true|false]", "only flaws in KEV")
    .option("--malicious [true|false]", "only malicious packages")
    .option("--has-fix [true|false]", "only those with a fix")
    .option("--since <time>", "only those first seen after this date or time")
    .option("--state <state>", "open (the default), triaged, closed or all")
    .option("--group <group>", "one row for each flaw, or for each upgrade")
    .option("--sort <order>", FINDING_ORDERS.join(", "))
    .addOption(
      new Option("--format <format>", "CSV holds every row").choices(["table", "json", "csv"]).default("table"),
    )
    .action(findings);
}

async function findings({ format, ...flags }: Flags & { format: string }, command: Command): Promise<void> {
  const query = optionsAs(findingsQuerySchema, flags);
  await using site = await siteFor(command);
  if (format === "csv") return writeAll(await site.findingsCsv(query));
  const [rows, overview] = [await site.findings(query), await site.overview({ system: query.system, tag: query.tag })];
  report({ json: flags.json || format === "json" }, rows, () => [
    ...rows.total > 0 ? findingsTable(rows.data) : ["No finding passes the filters."],
    ...pageNote(rows),
    "",
    siteSummary(overview),
  ]);
}

export function writeAll(pieces: Iterable<string | Uint8Array>): void {
  const lines: string[] = [];
  const flush = (): void => void process.stdout.write(lines.splice(0).join(""));
  for (const piece of pieces) {
    if (typeof piece !== "string") process.stdout.write(piece);
    else if (lines.push(piece) === LINES_A_WRITE) flush();
  }
  flush();
}
