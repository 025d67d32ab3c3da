import { z } from "zod";
import { SEVERITIES } from "../cve.ts";
import { oneOf, whole } from "../query.ts";
import { decisionSchema } from "./decisions.ts";
import { pageQueryShape } from "./lists.ts";
import { findingCountsSchema, systemNameSchema } from "./systems.ts";

const count = z.number().int();
const stamp = { sequence: count, at: z.string() };

const flawShape = {
  id: z.string(),
  severity: z.enum(SEVERITIES),
  cisa_kev: z.boolean(),
  malicious: z.literal(true).optional(),
  systems: count,
  system_names: z.array(z.string()).describe("The first few"),
  snapshot: z.string(),
};

export const eventSchema = z.discriminatedUnion("type", [
  z.object({
    ...stamp,
    type: z.literal("system.added"),
    system: z.string(),
    components: count,
    unchecked: count,
    findings: findingCountsSchema,
  }),
  z.object({ ...stamp, type: z.literal("system.changed"), system: z.string(), opened: count, closed: count }),
  z.object({ ...stamp, type: z.literal("system.stale"), system: z.string(), updated_at: z.string() }),
  z.object({ ...stamp, type: z.literal("flaw.new"), ...flawShape }),
  z.object({
    ...stamp,
    type: z.literal("flaw.worse"),
    ...flawShape,
    because: z.array(z.enum(["entered_kev", "gained_exploit", "severity_rose"])),
  }),
  z.object({ ...stamp, type: z.literal("flaw.fixable"), ...flawShape }),
  z.object({
    ...stamp,
    type: z.literal("snapshot.digest"),
    snapshot: z.string(),
    opened: count.describe("Findings, as are the next four"),
    closed: count,
    worse: count,
    fixable: count,
    unverified: count.describe("Open findings that this snapshot is the first not to confirm"),
    new_flaws: count,
    new_in_kev: count.describe("Flaws in KEV that are new here, or that entered it"),
    systems: count.describe("Systems on which something opened or got worse"),
  }),
  z.object({
    ...stamp,
    type: z.literal("decision.lapsed"),
    ...decisionSchema.pick({ decision_id: true, id: true, package: true, system: true, tag: true }).shape,
    because: decisionSchema.shape.ended_because.unwrap(),
  }),
]);
export type SiteEvent = z.infer<typeof eventSchema>;

/** An event before it has its place in the log. */
export type NewEvent = SiteEvent extends infer Each ? Each extends unknown ? Omit<Each, "sequence" | "at"> : never
  : never;

export const eventsQuerySchema = z.object({
  after: whole(0).default(0).describe("Only events with a higher sequence"),
  type: oneOf(eventSchema.options.map(({ shape }) => shape.type.value)).optional(),
  system: systemNameSchema.optional().describe("Only this system's own events"),
  order: oneOf(["oldest", "newest"] as const).default("oldest").describe("Which come first"),
  ...pageQueryShape,
});
export type EventsQuery = z.infer<typeof eventsQuerySchema>;
