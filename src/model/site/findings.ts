import { z } from "zod";
import { SEVERITIES } from "../cve.ts";
import { boolean, date, oneOf } from "../query.ts";
import { advisoryRowSchema, cveRowSchema } from "../scan.ts";
import { decisionSchema } from "./decisions.ts";
import { label, pageQueryShape } from "./lists.ts";
import { scopeQuerySchema } from "./systems.ts";

const FINDING_STATES = ["open", "triaged", "closed"] as const;
export type FindingState = typeof FINDING_STATES[number];

const count = z.number().int();

const kept = {
  system: z.string(),
  state: z.enum(FINDING_STATES),
  first_seen: z.string(),
  upgrade_to: z.string().optional().describe("The version advised for the component as a whole"),
  decision: decisionSchema.optional(),
  closed_at: z.string().optional(),
  closed_because: z.enum(["upgraded", "removed", "advisory_changed"]).optional(),
  unverified: z.literal(true).optional().describe("The live snapshot neither confirms it nor clears it"),
};

export const findingRowSchema = z.union([cveRowSchema.extend(kept), advisoryRowSchema.extend(kept)]);
export type FindingRow = z.infer<typeof findingRowSchema>;

const reach = {
  findings: count,
  systems: count,
  system_names: z.array(z.string()).describe("The first few"),
};

export const flawGroupSchema = z.object({
  id: z.string(),
  ...cveRowSchema.pick({ cvss: true, severity: true, epss: true, cisa_kev: true, has_exploit: true }).shape,
  ...cveRowSchema.pick({ cve_id: true, aliases: true, malicious: true }).partial().shape,
  ...advisoryRowSchema.pick({ advisory_id: true, summary: true }).partial().shape,
  has_fix: z.boolean(),
  packages: z.array(z.string()).describe("The first few"),
  ...reach,
});
export type FlawGroup = z.infer<typeof flawGroupSchema>;

export const upgradeGroupSchema = z.object({
  slug: z.string().describe("The package, or the source package of several"),
  version: z.string().describe("The installed versions, the first few"),
  upgrade_to: z.string(),
  clears: count.describe("The findings that it clears"),
  flaws: count.describe("The distinct flaws among them"),
  cisa_kev: count.describe("Those of the flaws that are in KEV"),
  severity: z.enum(SEVERITIES).describe("The worst that it clears"),
  ids: z.array(z.string()).describe("The most urgent of the flaws"),
  ...reach,
});
export type UpgradeGroup = z.infer<typeof upgradeGroupSchema>;

export const findingsFilterSchema = scopeQuerySchema.extend({
  id: label(200).optional().describe("A CVE id or any alias"),
  package: label(2000).optional().describe("The package's name, its source package's, or a purl"),
  severity: oneOf(SEVERITIES).optional(),
  cisa_kev: boolean.optional(),
  malicious: boolean.optional(),
  has_fix: boolean.optional(),
  since: date.optional().describe("First seen after this time"),
  state: oneOf([...FINDING_STATES, "all"] as const).default("open"),
});
export type FindingsFilter = z.infer<typeof findingsFilterSchema>;

export const FINDING_ORDERS = ["urgency", "cvss", "epss", "findings", "id"] as const;

export const findingsQuerySchema = findingsFilterSchema.extend({
  group: oneOf(["flaw", "upgrade"] as const).optional(),
  sort: oneOf(FINDING_ORDERS).default("urgency").describe("Upgrades are ordered only by urgency or findings"),
  format: oneOf(["json", "csv"] as const).default("json").describe("CSV holds all rows, and not one page"),
  ...pageQueryShape,
});
export type FindingsQuery = z.infer<typeof findingsQuerySchema>;
