import { z } from "zod";
import { vexExportQuerySchema, vexImportQuerySchema, vexReportSchema } from "../../model/mod.ts";
import { readVex } from "../../triage/mod.ts";
import { readQuery } from "../input.ts";
import { JobQueue } from "../queue.ts";
import { json } from "../reply.ts";
import type { Route } from "../route.ts";
import { actorOf, readSite, type SiteContext, siteRoute } from "./site_route.ts";

export function vexRoutes(context: SiteContext): Route[] {
  const { site, bodies } = context;
  const documents = new JobQueue(1, "VEX documents are being read or written");
  return [
    siteRoute("POST /vex", {
      role: "triage",
      id: "importVex",
      summary: "Read OpenVEX, CycloneDX VEX or CSAF VEX as decisions, and say what each statement matched",
      query: vexImportQuerySchema,
      body: [z.looseObject({}), "application/octet-stream"],
      answer: vexReportSchema,
    }, async (call) => {
      const query = readQuery(vexImportQuerySchema, call.url);
      using body = await bodies.readFile(call);
      const report = await documents.run(async () =>
        site.importVex(await readVex(body.bytes), { ...query, actor: actorOf(call) })
      );
      return json(JSON.stringify(report));
    }),
    siteRoute("GET /vex", {
      role: "read",
      id: "exportVex",
      summary: "The decisions in force, as OpenVEX or CycloneDX VEX",
      query: vexExportQuerySchema,
      answer: z.looseObject({}),
    }, (call) => {
      const query = readQuery(vexExportQuerySchema, call.url);
      return documents.run(async () => json(JSON.stringify(await (await readSite(context, call)).vex(query))));
    }),
  ];
}
