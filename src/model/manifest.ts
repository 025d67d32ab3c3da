import { z } from "zod";

/** The snapshot format that this release writes, and the newest that it reads. */
export const SNAPSHOT_FORMAT = 2;

/**
 * The payload's tables, in the order that the content digest and deltas take them, each with the first format that has
 * it. A released format never gains a table.
 */
const FIRST_FORMAT = {
  advisory: 1,
  affected: 1,
  cve: 1,
  epss: 1,
  ip: 1,
  ip_meta: 1,
  lifecycle: 2,
  logo: 1,
  naming: 1,
};
export type TableName = keyof typeof FIRST_FORMAT;

/** The tables that this release writes. */
export const TABLES = Object.keys(FIRST_FORMAT) as readonly TableName[];

export function tablesOf(format: number): TableName[] {
  return TABLES.filter((table) => FIRST_FORMAT[table] <= format);
}

const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const count = z.number().int().nonnegative();

export const sourceEntrySchema = z.object({
  id: z.string(),
  title: z.string(),
  date: z.string().describe("The date of its newest content, UTC ISO 8601; empty if unknown"),
  fetched_at: z.string().optional().describe("When its oldest file was downloaded, if that is known"),
  records: count,
  licence: z.string(),
  credit: z.string(),
  max_age_days: z.number().positive().nullable().describe("Past this age the source is stale; null if it never is"),
  rolling: z.boolean().optional().describe("True for a list whose size swings from day to day, as address lists do"),
});
export type SourceEntry = z.infer<typeof sourceEntrySchema>;

/** A source as its reader describes it. */
export type SourceInfo = Omit<SourceEntry, "date" | "fetched_at" | "records">;

/** The bounds of a manifest's `missing_downloads`. */
export const MISSING_DOWNLOADS = { items: 100, length: 300 };

export const spaceDateSchema = z.object({ space: z.string(), source: z.string(), date: z.string() });

export const snapshotCoverageSchema = z.object({
  spaces: z.record(z.string(), z.record(z.string(), count))
    .describe("For each ecosystem and release, the number of statements of each kind"),
  nvd_years: z.record(z.string(), count).describe("The number of NVD records, by the year of their ids"),
  unreadable: z.array(z.object({
    source: z.string(),
    records: count,
    spaces: z.array(z.string()).describe("What the records beside them are about; empty if that is unknown"),
  })).describe("Advisories and CVE records that the builder could not read"),
  dates: z.array(spaceDateSchema).optional().describe("Each main source's newest advisory on an ecosystem or release"),
});
export type SnapshotCoverage = z.infer<typeof snapshotCoverageSchema>;

export const manifestSchema = z.object({
  format: z.number().int().positive(),
  name: z.string().regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/),
  sequence: z.number().int().positive(),
  built_at: z.iso.datetime(),
  expires_at: z.iso.datetime(),
  demo: z.boolean(),
  sources: z.array(sourceEntrySchema),
  missing_downloads: z.array(z.string().max(MISSING_DOWNLOADS.length)).max(MISSING_DOWNLOADS.items).optional()
    .describe("For each source, the files that the builder was meant to download and never got"),
  rows: z.record(z.string(), count).describe("The number of rows in each table of the whole dataset"),
  kev_records: count.optional().describe("The number of CVEs flagged as in KEV, by the catalogue or by an overlay"),
  coverage: snapshotCoverageSchema.optional().describe("From format 2 on"),
  content_digest: sha256.describe("SHA-256 of the whole dataset's rows"),
  payloads: z.array(z.object({ name: z.string(), size: count, sha256 })),
  base: z.object({ sequence: z.number().int().positive(), content_digest: sha256 }).optional()
    .describe("In a delta: the dataset that it applies to"),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** What a CVE's record reports as false or 0 when the snapshot was built without it. */
export const SIGNALS = ["kev", "epss"] as const;
export type Signal = typeof SIGNALS[number];

/** The signals of which a snapshot knows nothing, so that "none found" would be untrue. */
export function lackedSignals({ sources, rows, kev_records }: Manifest): Signal[] {
  const held = { kev: kev_records || sources.some(({ id }) => id === "kev"), epss: rows.epss };
  return SIGNALS.filter((signal) => !held[signal]);
}
