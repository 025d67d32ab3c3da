import { z } from "zod";
import { snapshotCoverageSchema, sourceEntrySchema, spaceDateSchema } from "./manifest.ts";

export const importEventSchema = z.object({
  at: z.string(),
  outcome: z.enum(["imported", "unchanged", "refused", "rolled_back", "fell_back"]),
  via: z.string().describe("command, watch, sync or start"),
  file: z.string(),
  sequence: z.number().int().nullable(),
  code: z.string(),
  message: z.string(),
});
export type ImportEvent = z.infer<typeof importEventSchema>;

/** What `redoubt status` and `GET /status` report. */
export const statusSchema = z.object({
  ready: z.boolean(),
  stale: z.boolean(),
  snapshot: z.object({
    id: z.string(),
    name: z.string(),
    sequence: z.number().int(),
    built_at: z.string(),
    expires_at: z.string(),
    as_of: z.string().describe("When this appliance began to serve it; empty if it has not yet"),
    content_digest: z.string(),
    signed_by: z.string(),
    signer_trusted: z.boolean(),
    demo: z.boolean(),
  }).nullable(),
  counts: z.object({ cves: z.number().int(), ips: z.number().int(), withheld_ips: z.number().int() }),
  sources: z.array(sourceEntrySchema.extend({
    age_days: z.number().nullable().describe("Null if its age is unknown"),
    stale: z.boolean(),
  })),
  coverage: snapshotCoverageSchema.extend({
    dates: z.array(spaceDateSchema.extend({ age_days: z.number(), stale: z.boolean() })),
    thin: z.array(z.string()).describe("The ecosystems and releases that are covered only in part"),
    nvd_years_missing: z.array(z.number().int()).describe("The years of which much or all of NVD is missing"),
  }).nullable().describe("Null for a snapshot of format 1, which does not state it"),
  last_import: importEventSchema.nullable(),
  imports: z.array(importEventSchema).describe("Recent events, newest first"),
  import_totals: z.record(z.string(), z.number().int()).describe("Events of each outcome, ever"),
  warnings: z.array(z.string()),
  lacks: z.array(z.string()).optional().describe("kev, epss or both, if the snapshot was built without them"),
  systems: z.object({
    judged_with: z.string().nullable().describe("The id of the snapshot that the kept systems' findings rest on"),
  }).optional().describe("Only for a key that has a role"),
});
export type Status = z.infer<typeof statusSchema>;
