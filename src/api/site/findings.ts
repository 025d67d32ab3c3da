import { Buffer } from "node:buffer";
import { z } from "zod";
import { paced, type Work } from "../../base/mod.ts";
import {
  eventSchema,
  eventsQuerySchema,
  findingRowSchema,
  findingsQuerySchema,
  flawGroupSchema,
  listOf,
  overviewSchema,
  reportQuerySchema,
  scopeQuerySchema,
  upgradeGroupSchema,
} from "../../model/mod.ts";
import { findingsCsv } from "../../report/mod.ts";
import { reportFile } from "../../systems/mod.ts";
import { readQuery } from "../input.ts";
import { JobQueue } from "../queue.ts";
import { json, Refused, text } from "../reply.ts";
import type { Route } from "../route.ts";
import { readSite, type SiteContext, siteRoute } from "./site_route.ts";

/** About 100 MiB of CSV, and half of the rows that a spreadsheet can open. */
const MAX_CSV_ROWS = 500_000;
const PART_LENGTH = 256 * 1024;

export function findingRoutes(context: SiteContext): Route[] {
  const exports = new JobQueue(1, "exports are being written");
  return [
    siteRoute("GET /findings", {
      role: "read",
      id: "listFindings",
      summary:
        "The site's findings, the most urgent first: each on its own, by flaw, or by the upgrade that clears them",
      query: findingsQuerySchema,
      answer: [listOf(z.union([findingRowSchema, flawGroupSchema, upgradeGroupSchema])), "text/csv"],
    }, async (call) => {
      const query = readQuery(findingsQuerySchema, call.url);
      if (query.format === "json") {
        const reader = await readSite(context, call);
        return json(JSON.stringify(reader.page(await reader.findingsFor(query), query)));
      }
      return await exports.run(async () => {
        const rows = await (await readSite(context, call)).findingsFor(query);
        requireExportable(rows);
        return text(await paced(inParts(findingsCsv(rows.from(0), query.group))), "text/csv");
      });
    }),
    siteRoute("GET /report", {
      role: "read",
      id: "getReport",
      summary: "One self-contained file on the site: what is new, what is urgent and what to upgrade",
      query: reportQuerySchema,
      answer: ["text/html", "text/csv", z.looseObject({})],
    }, (call) => {
      const query = readQuery(reportQuerySchema, call.url);
      return exports.run(async () => {
        const warnings = await context.appliance.current()?.warnings() ?? [];
        const reader = await readSite(context, call);
        if (query.format === "csv") requireExportable(reader.findings({ ...query, state: "open" }));
        const parts = await paced(inParts(await reportFile(reader, query, { warnings })));
        return query.format === "json" ? json(parts) : text(parts, `text/${query.format}`);
      });
    }),
    siteRoute("GET /overview", {
      role: "read",
      id: "getOverview",
      summary: "The totals and the trend of the site, of a tag or of a system",
      query: scopeQuerySchema,
      answer: overviewSchema,
    }, async (call) => {
      const query = readQuery(scopeQuerySchema, call.url);
      return json(JSON.stringify(await (await readSite(context, call)).overview(query)));
    }),
    siteRoute("GET /events", {
      role: "read",
      id: "listEvents",
      summary: "What has happened to the site's systems and findings, in order",
      query: eventsQuerySchema,
      answer: listOf(eventSchema),
    }, async (call) => {
      const [query, reader] = [readQuery(eventsQuerySchema, call.url), await readSite(context, call)];
      return json(JSON.stringify(reader.envelope(await context.site.events.read(query), query)));
    }),
  ];
}

function requireExportable({ total }: { total: number }): void {
  if (total <= MAX_CSV_ROWS) return;
  const message = `The export would have ${total} rows, and the limit is ${MAX_CSV_ROWS}. ` +
    'Add a filter or a group, or run "redoubt findings --format csv --data DIR" on the appliance.';
  throw new Refused(422, "too_many_findings", message);
}

function* inParts(lines: Iterable<string>): Work<Uint8Array<ArrayBuffer>[]> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  let part = "";
  for (const line of lines) {
    if ((part += line).length < PART_LENGTH) continue;
    parts.push(Buffer.from(part));
    part = "";
    yield;
  }
  return part === "" ? parts : [...parts, Buffer.from(part)];
}
