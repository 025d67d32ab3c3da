import { gzipSync } from "node:zlib";
import { z } from "zod";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { cycloneDxOf } from "../inventory/mod.ts";
import {
  decisionRowSchema,
  findingRowSchema,
  flawGroupSchema,
  listOf,
  overviewSchema,
  type SiteService,
  systemDetailSchema,
  systemSchema,
  upgradeGroupSchema,
  vexReportSchema,
} from "../model/mod.ts";
import type { ApiClient, Question } from "./client.ts";

const findingsSchema = listOf(z.union([findingRowSchema, flawGroupSchema, upgradeGroupSchema]));

/** The site that a server keeps. */
export function siteOnServer(client: ApiClient): SiteService {
  const named = (cause: unknown): never => {
    throw new RedoubtError(codeOf(cause) ?? "request_failed", `Cannot ask ${client.base.origin}: ${messageOf(cause)}`, {
      cause,
    });
  };
  const ask = async <T>(path: string, schema: z.ZodType<T>, question: Question = {}): Promise<T> =>
    (await client.ask(path, { ...question, schema, expected: "answer of Redoubt's" }).catch(named)).body;
  const system = (name: string): string => `systems/${encodeURIComponent(name)}`;
  return {
    systems: (query) => ask("systems", listOf(systemSchema), { query }),
    system: (name) => ask(system(name), systemDetailSchema),
    upload({ name, part, tags: tag, inventory }) {
      const body = gzipSync(JSON.stringify(cycloneDxOf(inventory, new Date())));
      return ask(system(name), systemDetailSchema, { method: "PUT", query: { part, tag }, body });
    },
    remove: (name, part) => ask(system(name), z.undefined(), { method: "DELETE", query: { part } }),
    overview: (query) => ask("overview", overviewSchema, { query }),
    findings: (query) => ask("findings", findingsSchema, { query: { ...query, format: "json" } }),
    findingsCsv: async (query) => [await client.download("findings", { ...query, format: "csv" }).catch(named)],
    report: async (query) => [await client.download("report", query).catch(named)],
    decisions: (query) => ask("decisions", listOf(decisionRowSchema), { query }),
    decide: (request) => ask("decisions", decisionRowSchema, { method: "POST", body: JSON.stringify(request) }),
    endDecision: (id) => ask(`decisions/${id}`, z.undefined(), { method: "DELETE" }),
    importVex: (body, query) => ask("vex", vexReportSchema, { method: "POST", query, body }),
    exportVex: (query) => ask("vex", z.looseObject({}), { query }),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
