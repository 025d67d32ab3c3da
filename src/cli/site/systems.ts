import type { Command } from "commander";
import { messageOf, quote, RedoubtError } from "../../base/mod.ts";
import {
  ASSET_LIST_PART,
  assetListOf,
  assetListQuerySchema,
  stoppedAt,
  type SystemDetail,
  systemNameSchema,
  systemsQuerySchema,
  uploadQuerySchema,
} from "../../model/mod.ts";
import { systemLines, systemsTable } from "../../report/mod.ts";
import { collect, report, warn } from "../common.ts";
import { addReadingOptions, loadTarget, type TargetFlags } from "../target.ts";
import { addPaging, type Flags, optionsAs, pageNote, siteCommand, siteFor } from "./service.ts";

export function addSystems(parent: Command): void {
  const systems = parent.command("systems").description("show and manage the systems whose inventories are kept");
  addPaging(siteCommand(systems, "list", "list the systems, the most urgent first"))
    .option("--tag <tag>", "only those with this tag")
    .option("--q <text>", "only those with this text in their name or a tag")
    .option("--stale [true|false]", "only those that have not reported for too long")
    .option("--unchecked [true|false]", "only those with something that could not be judged")
    .action(list);
  siteCommand(systems, "show", "show one system, and what could not be judged in it").argument("<name>").action(show);
  siteCommand(systems, "remove", "remove a system with its history").argument("<name>")
    .option("--part <name>", "remove only this part").action(remove);
  const importer = siteCommand(systems, "import", "keep each host of an asset list as a system");
  addReadingOptions(addUploadOptions(importer, ASSET_LIST_PART))
    .argument("<file>", "a CSV file or workbook with a host column; - for standard input").action(importList);
}

export function addUploadOptions(command: Command, defaultPart = "main"): Command {
  return command.option("--part <name>", `the part of the system to replace (default: ${defaultPart})`)
    .option("--tag <tag>", "a tag for the system, in place of those that it has; may be repeated", collect);
}

/** Checks `--part` and `--tag`. */
export function uploadOptionsOf(flags: object, schema = uploadQuerySchema): { part: string; tags?: string[] } {
  const { part, tag: tags } = optionsAs(schema, flags);
  return { part, tags };
}

export function systemName(text: string): string {
  const { data, error } = systemNameSchema.safeParse(text);
  if (error) throw new RedoubtError("usage", `A system's name ${error.issues[0]!.message}, not ${quote(text)}.`);
  return data;
}

async function list(flags: Flags, command: Command): Promise<void> {
  const query = optionsAs(systemsQuerySchema, flags);
  await using site = await siteFor(command);
  const systems = await site.systems(query);
  const none = 'No system is listed. Keep one with "redoubt scan --host --system NAME".';
  report(flags, systems, () => systems.total === 0 ? [none] : [...systemsTable(systems.data), ...pageNote(systems)]);
}

async function show(name: string, flags: Flags, command: Command): Promise<void> {
  await using site = await siteFor(command);
  const system = await site.system(systemName(name));
  report(flags, system, () => systemLines(system));
  system.warnings.forEach(warn);
}

async function remove(name: string, flags: Flags & { part?: string }, command: Command): Promise<void> {
  const { part } = flags;
  await using site = await siteFor(command);
  await site.remove(systemName(name), part);
  report(flags, { removed: name, part }, () => [`Removed ${part ? `the part ${quote(part)} of ` : ""}${quote(name)}.`]);
}

async function importList(file: string, flags: Flags & TargetFlags, command: Command): Promise<void> {
  const options = uploadOptionsOf(flags, assetListQuerySchema);
  const { inventory } = await loadTarget("import", file, flags);
  const list = assetListOf(inventory, file);
  await using site = await siteFor(command);
  const systems: SystemDetail[] = [];
  for (const [at, host] of list.hosts.entries()) {
    systems.push(
      await site.upload({ ...options, ...host }).catch((cause) => {
        throw new RedoubtError("import_failed", `${stoppedAt(list, at)} ${messageOf(cause)}`, { cause });
      }),
    );
  }
  report(flags, { systems }, () => [...systemsTable(systems), `Kept ${systems.length} systems.`]);
  list.warnings.forEach(warn);
}
