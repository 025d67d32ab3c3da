import type { Command } from "commander";
import {
  DECISION_STATUSES,
  decisionRequestSchema,
  decisionsQuerySchema,
  vexExportQuerySchema,
  vexImportQuerySchema,
} from "../../model/mod.ts";
import { decisionsTable, vexLines } from "../../report/mod.ts";
import { parsePositiveInteger, report, warn } from "../common.ts";
import { addPaging, type Flags, optionsAs, pageNote, siteCommand, siteFor } from "./service.ts";
import { withVexFile } from "./vex.ts";

export function addDecision(parent: Command): void {
  const decision = parent.command("decision").description("record what to do about findings");
  siteCommand(decision, "add", "decide on a flaw in a package")
    .argument("[id]", "the flaw, by its CVE id or any alias")
    .option("--id <id>", "the same, as an option")
    .option("--package <name>", "the package's name, its source package's, or a purl")
    .option("--version <version>", "only at this version")
    .option("--system <name>", "only on this system")
    .option("--tag <tag>", "only on systems with this tag")
    .option("--status <status>", DECISION_STATUSES.join(", "))
    .option("--justification <label>", "such as vulnerable_code_not_in_execute_path")
    .option("--reason <text>", "why")
    .option("--expires <date>", "when it ends; an accepted risk needs one")
    .action(add);
  addPaging(siteCommand(decision, "list", "list decisions, each with the number of findings that it covers"))
    .option("--state <state>", "active (the default), ended or all")
    .option("--id <id>", "only those about this flaw")
    .option("--system <name>", "only those that reach this system")
    .action(list);
  siteCommand(decision, "remove", "end a decision; it stays in the history")
    .argument("<decision_id>", 'as "decision list" shows it', parsePositiveInteger).action(remove);
  siteCommand(decision, "import", "read OpenVEX, CycloneDX VEX or CSAF VEX as decisions")
    .argument("<file>", "the document; - for standard input")
    .option("--system <name>", "the system that it is about")
    .action(importFile);
  siteCommand(decision, "export", "print the decisions in force as a VEX document")
    .option("--format <format>", "openvex (the default) or cyclonedx")
    .option("--system <name>", "only those that reach this system")
    .action(exportAll);
}

async function add(id: string | undefined, flags: Flags, command: Command): Promise<void> {
  const request = optionsAs(decisionRequestSchema, { id, ...flags });
  await using site = await siteFor(command);
  const made = await site.decide(request);
  report(flags, made, () => [`Made decision ${made.decision_id}. The findings that it covers now: ${made.findings}.`]);
  if (made.findings === 0) {
    warn(
      "It covers no finding of a kept system. Unless it is about an undecided flaw, check its id, package, version, system and tag.",
    );
  }
}

async function list(flags: Flags, command: Command): Promise<void> {
  const query = optionsAs(decisionsQuerySchema, flags);
  await using site = await siteFor(command);
  const rows = await site.decisions(query);
  report(
    flags,
    rows,
    () => rows.total === 0 ? ["No decision is listed."] : [...decisionsTable(rows.data), ...pageNote(rows)],
  );
}

async function remove(decision_id: number, flags: Flags, command: Command): Promise<void> {
  await using site = await siteFor(command);
  await site.endDecision(decision_id);
  report(flags, { decision_id }, () => [`Ended decision ${decision_id}.`]);
}

async function importFile(file: string, flags: Flags, command: Command): Promise<void> {
  const query = optionsAs(vexImportQuerySchema, flags);
  await using site = await siteFor(command);
  const imported = await withVexFile(file, (bytes) => site.importVex(bytes, query));
  report(flags, imported, () => vexLines(imported));
}

async function exportAll(flags: Flags, command: Command): Promise<void> {
  const query = optionsAs(vexExportQuerySchema, flags);
  await using site = await siteFor(command);
  report({ json: true }, await site.exportVex(query), () => []);
}
