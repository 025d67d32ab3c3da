/** What the site's commands share: the choice of `--data` or `--server`, and their options as the API's query. */
import type { Command } from "commander";
import type { z } from "zod";
import { freeSlots } from "../../access/mod.ts";
import { codeOf, quote, RedoubtError } from "../../base/mod.ts";
import { siteOnServer } from "../../client/mod.ts";
import { type List, type SiteService, slotOfSystem } from "../../model/mod.ts";
import { findingsCsv } from "../../report/mod.ts";
import { reportFile } from "../../systems/mod.ts";
import { readVex } from "../../triage/mod.ts";
import { jsonOption } from "../common.ts";
import { addDataOrServer, type DataOrServer, dataOrServer, type DataOrServerOptions } from "../data_or_server.ts";
import { commandUser, openSite, type SiteFlags, staleAfterOption } from "./open.ts";

export interface Flags extends DataOrServerOptions, SiteFlags {
  json?: boolean;
}

export function siteCommand(parent: Command, name: string, description: string): Command {
  return addDataOrServer(parent.command(name).description(description)).addOption(jsonOption())
    .addOption(staleAfterOption().hideHelp());
}

export function addPaging(command: Command): Command {
  return command.option("--limit <n>", "rows in a page, up to 1000 (default: 100)").option(
    "--page <n>",
    "the page, from 1",
  );
}

export function siteFor(command: Command): Promise<SiteService> {
  const flags = command.opts<Flags>();
  return siteAt(dataOrServer(flags, command), flags);
}

export async function siteAt(source: DataOrServer, flags: SiteFlags = {}): Promise<SiteService> {
  if ("connect" in source) return siteOnServer(await source.connect());
  const opened = await openSite(source.data, flags);
  const [{ site }, actor] = [opened, commandUser()];
  return {
    systems: (query) => site.read().then((reader) => reader.page(reader.systems(query), query)),
    system: async (name) => (await site.read()).system(name),
    upload: async (upload) => (await site.upload(upload, { actor })).system,
    async remove(name, part) {
      const { formerKeyId } = await site.remove(name, { part, actor });
      if (!formerKeyId) return;
      await freeSlots(source.data, formerKeyId, slotOfSystem(name)).catch((error) => {
        // A key with unlimited slots took none, and one may have been lost with its replica.
        if (!["unknown_slot", "unknown_key"].includes(codeOf(error) ?? "")) throw error;
      });
    },
    overview: async (query) => await (await site.read()).overview(query),
    findings: (query) => site.read().then(async (reader) => reader.page(await reader.findingsFor(query), query)),
    findingsCsv: async (query) => findingsCsv((await (await site.read()).findingsFor(query)).from(0), query.group),
    report: async (query) => await reportFile(await site.read(), query, { warnings: await opened.warnings() }),
    decisions: (query) => site.read().then((reader) => reader.page(reader.decisions(query), query)),
    decide: async (request) => (await site.decide([request], actor))[0]!,
    endDecision: (id) => site.endDecision(id, actor),
    importVex: async (file, query) => site.importVex(await readVex(file), { ...query, actor }),
    exportVex: async (query) => (await site.read()).vex(query),
    [Symbol.asyncDispose]: () => opened[Symbol.asyncDispose](),
  };
}

/** Reads options by the schema of the API's parameters of the same names: `--cisa-kev` is `cisa_kev`. */
export function optionsAs<T>(schema: z.ZodType<T>, options: object): T {
  const values = Object.fromEntries(
    Object.entries(options).map(([name, value]) => [
      name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`),
      typeof value === "boolean" ? String(value) : value,
    ]),
  );
  const { data, error } = schema.safeParse(values);
  if (!error) return data;
  const { path: [name], message } = error.issues[0]!;
  const given = values[String(name)];
  const problem = given === undefined ? message : `${message}, not ${quote(String(given))}`;
  throw new RedoubtError("usage", `--${String(name).replaceAll("_", "-")} ${problem}.`);
}

/** Says that there are more rows than were printed. */
export function pageNote({ data, total, page, total_pages }: List<unknown>): string[] {
  return data.length < total
    ? [`Page ${page} of ${total_pages}, of ${total} rows in all. Give --page or --limit for more.`]
    : [];
}
