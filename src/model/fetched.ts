import { z } from "zod";
import { THREAT_TYPES } from "./ip.ts";

/** The file in which `snapshot fetch` tells `snapshot build` where each download came from, and when. */
export const FETCHED_FILE = "redoubt-fetched.json";

const originSchema = z.looseObject({
  source: z.string().describe("The catalogue's id for it"),
  fetched_at: z.string().describe("When the publisher last confirmed this copy"),
  last_modified: z.string().optional().describe("The publisher's own date for it, UTC ISO 8601"),
  licence: z.string().optional(),
  credit: z.string().optional(),
  threat_type: z.enum(THREAT_TYPES).optional().describe("Set if the catalogue declares it a list of addresses"),
  sha256: z.string().optional(),
  has_records: z.boolean().optional(),
  definition: z.string().optional().describe("A digest of what was asked for; the URL itself may hold a key"),
  mirror: z.number().optional().describe("Which of its mirrors it came from, counting from 1"),
  validators: z.object({ etag: z.string().optional(), lastModified: z.string().optional() }).optional(),
});
export type Origin = z.infer<typeof originSchema>;

export const fetchedSchema = z.looseObject({
  format: z.literal(1),
  /** By path from this file's folder, with `/`. */
  files: z.record(z.string(), originSchema),
  /** The paths of files that were wanted and have never arrived. */
  missing: z.array(z.string()).default([]),
});
export type Fetched = z.infer<typeof fetchedSchema>;
