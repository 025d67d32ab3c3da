import { decisionRequestSchema, decisionRowSchema, decisionsQuerySchema, listOf } from "../../model/mod.ts";
import { readQuery, validate } from "../input.ts";
import { parseBody } from "../json.ts";
import { json, noContent } from "../reply.ts";
import type { Route } from "../route.ts";
import { actorOf, readSite, type SiteContext, siteRoute } from "./site_route.ts";

export function decisionRoutes(context: SiteContext): Route[] {
  const { site, bodies } = context;
  return [
    siteRoute("POST /decisions", {
      role: "triage",
      id: "createDecision",
      summary: "Decide what to do about a flaw in a package, on a system, under a tag, or across the site",
      body: decisionRequestSchema,
      answer: decisionRowSchema,
      creates: true,
    }, async (call) => {
      using body = await bodies.read(call);
      const [decision] = await site.decide([validate(decisionRequestSchema, parseBody(body.bytes))], actorOf(call));
      return json(JSON.stringify(decision), 201);
    }),
    siteRoute("GET /decisions", {
      role: "read",
      id: "listDecisions",
      summary: "Decisions, the newest first, each with the number of findings that it covers",
      query: decisionsQuerySchema,
      answer: listOf(decisionRowSchema),
    }, async (call) => {
      const [query, reader] = [readQuery(decisionsQuerySchema, call.url), await readSite(context, call)];
      return json(JSON.stringify(reader.page(reader.decisions(query), query)));
    }),
    siteRoute("DELETE /decisions/:decision_id", {
      role: "triage",
      id: "deleteDecision",
      summary: "End a decision. It stays in the history",
    }, async (call) => {
      await site.endDecision(Number(/^\d+$/.exec(call.params.decision_id!)?.[0]), actorOf(call));
      return noContent();
    }),
  ];
}
