import { z } from "zod";
import { date, oneOf } from "../query.ts";
import { label, pageQueryShape } from "./lists.ts";
import { systemNameSchema, tagSchema } from "./systems.ts";

export const DECISION_STATUSES = ["not_affected", "false_positive", "accepted", "investigating"] as const;
export type DecisionStatus = typeof DECISION_STATUSES[number];

const MAX_REASON = 4000;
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
  ended_at: z.string().optional(),
  ended_by: z.string().optional(),
  ended_because: z.enum(["removed", "expired", "entered_kev", "gained_exploit"]).optional(),
});
export type Decision = z.infer<typeof decisionSchema>;

export const decisionRowSchema = decisionSchema.extend({
  findings: z.number().int().describe("The findings that it covers now"),
});
export type DecisionRow = z.infer<typeof decisionRowSchema>;

export const decisionsQuerySchema = z.object({
  state: oneOf(["active", "ended", "all"] as const).default("active"),
  id: label(200).optional(),
  system: systemNameSchema.optional().describe("Those that reach this system"),
  ...pageQueryShape,
});
export type DecisionsQuery = z.infer<typeof decisionsQuerySchema>;
