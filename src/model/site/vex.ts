import { z } from "zod";
import { oneOf } from "../query.ts";
import { systemNameSchema } from "./systems.ts";

export const VEX_STATUSES = ["not_affected", "fixed", "affected", "under_investigation"] as const;
export type VexStatus = typeof VEX_STATUSES[number];

export const vexImportQuerySchema = z.object({
  system: systemNameSchema.optional().describe("The system that the document is about"),
});
export type VexImportQuery = z.infer<typeof vexImportQuerySchema>;

export const vexExportQuerySchema = z.object({
  format: oneOf(["openvex", "cyclonedx"] as const).default("openvex"),
  system: systemNameSchema.optional().describe("Only the decisions that reach this system"),
});
export type VexExportQuery = z.infer<typeof vexExportQuerySchema>;

const count = z.number().int();

export const vexReportSchema = z.object({
  format: z.enum(["openvex", "cyclonedx", "csaf"]),
  made: count.describe("New decisions"),
  ended: count.describe("Decisions that a later statement replaced"),
  unmatched: count.describe("Statements that matched nothing"),
  statements: z.array(z.object({
    id: z.string().describe("The flaw"),
    status: z.enum(VEX_STATUSES).optional(),
    products: z.array(z.string()).describe("The first few"),
    result: z.enum(["made", "unchanged", "superseded", "unmatched"]),
    decision_ids: z.array(count),
    systems: z.array(z.string()).describe("The first few that its decisions name"),
    findings: count.describe("The findings that its decisions cover now"),
    why: z.array(z.string()).describe("Why it, or a part of it, made no decision. The first few"),
  })).describe("In the document's order"),
});
export type VexReport = z.infer<typeof vexReportSchema>;
