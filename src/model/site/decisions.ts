import { z } from "zod";
import { boolean, date, oneOf } from "../query.ts";
import { label, pageQueryShape } from "./lists.ts";
import { systemNameSchema, tagSchema } from "./systems.ts";
import { VEX_STATUSES } from "./vex.ts";

export const DECISION_STATUSES = ["not_affected", "false_positive", "accepted", "investigating"] as const;
export type DecisionStatus = typeof DECISION_STATUSES[number];

export const MAX_REASON = 4000;
const reasonError = `must say why, in at most ${MAX_REASON} characters`;

/** A member that is null or empty counts as absent, as a form sends it. */
function optional<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return z.preprocess((value) => value === null || value === "" ? undefined : value, schema.optional()).optional();
}

export const decisionRequestSchema = z.object({
  id: label(200).describe("The flaw: a CVE id or any alias"),
  package: label(2000).describe("The package's name, its source package's, or a purl"),
  version: optional(label(500)).describe("Without one, every version"),
  system: optional(systemNameSchema),
  tag: optional(tagSchema),
  status: oneOf(DECISION_STATUSES),
  justification: optional(label(200)).describe("Such as vulnerable_code_not_in_execute_path"),
  reason: z.string({ error: reasonError }).trim().min(1).max(MAX_REASON),
  expires: optional(date),
}, { error: "must be a JSON object" })
  .refine(({ status, expires }) => status !== "accepted" || expires !== undefined, {
    path: ["expires"],
    error: "is required for an accepted risk",
  });
export type DecisionRequest = z.infer<typeof decisionRequestSchema>;

export const decisionSchema = z.object({
  decision_id: z.number().int(),
  id: z.string(),
  package: z.string(),
  version: z.string().optional(),
  system: z.string().optional(),
  tag: z.string().optional(),
  status: z.enum(DECISION_STATUSES),
  justification: z.string().optional(),
  reason: z.string(),
  expires: z.string().optional(),
  created_at: z.string(),
  created_by: z.string(),
  when_made: z.object({ cisa_kev: z.boolean(), has_exploit: z.boolean() })
    .describe("What was known of the flaw then. An accepted risk lapses when either turns true"),
  vex: z.object({
    status: z.enum(VEX_STATUSES),
    stated_at: z.string(),
    author: z.string().optional(),
    product: z.string().optional().describe("The subject of the inventory that it matched. It lapses with that"),
  }).optional().describe("The statement that it was read from"),
  ended_at: z.string().optional(),
  ended_by: z.string().optional(),
  ended_because: z.enum(["removed", "expired", "entered_kev", "gained_exploit", "superseded", "product_changed"])
    .optional(),
});
export type Decision = z.infer<typeof decisionSchema>;

/** What `redoubt scan` adds to a row that a decision covers. One from `--vex` has no `decision_id`. */
export interface Triage {
  state?: "open" | "triaged";
  decision?: Pick<Decision, "status" | "justification" | "reason" | "expires" | "vex"> & { decision_id?: number };
}

export const decisionRowSchema = decisionSchema.extend({
  findings: z.number().int().describe("The findings that it covers now"),
});
export type DecisionRow = z.infer<typeof decisionRowSchema>;

export const decisionsQuerySchema = z.object({
  state: oneOf(["active", "ended", "all"] as const).default("active"),
  id: label(200).optional(),
  system: systemNameSchema.optional().describe("Those that reach this system"),
  site_wide: boolean.optional().describe("Whether they name no system and no tag"),
  ...pageQueryShape,
});
export type DecisionsQuery = z.infer<typeof decisionsQuerySchema>;
