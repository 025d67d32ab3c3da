/** The answer of `POST /scan`. */
import { z } from "zod";
import { SEVERITIES } from "./cve.ts";
import type { Signal } from "./manifest.ts";
import type { Triage } from "./site/mod.ts";
import { UNCHECKED_REASONS } from "./wording/mod.ts";

const matchedBySchema = z.object({
  source: z.string().describe("The source that decided"),
  name: z.string().describe("The product as that source names it"),
  range: z.string().describe("The affected versions that hold the installed one"),
  advisory: z.string().optional(),
  note: z.string().optional().describe("The source's own remark on how much the flaw matters"),
  guesses: z.array(z.string()).optional().describe("What the finding assumes, where it rests on a guess"),
});

const identity = {
  slug: z.string(),
  version: z.string(),
  package: z.string().optional().describe("Which package it is, where several share this slug and version"),
  hosts: z.array(z.string()).optional().describe("The hosts that have it, where the inventory names them"),
  locations: z.array(z.string()).optional().describe("The files in which it was found"),
};
export type RowIdentity = z.infer<z.ZodObject<typeof identity>>;

const kb = z.string().optional().describe("The Microsoft update that installs that version, such as KB5053596");
const remediation = z.string().optional().describe("What the vendor's advisory says to do");
const aliases = z.array(z.string()).optional().describe("Other databases' ids for the flaw");

const source_package = z.string().optional().describe("The source package that a distribution built it from");

/** What a distribution or an advisory says of a finding, each only where it is known. */
const labels = {
  source_package,
  distro_rating: z.string().optional().describe("The distribution's own word, such as unimportant or Moderate"),
  fix_state: z.string().optional().describe("Why there is no fix, such as will not fix, no-dsa or deferred"),
  notice: z.string().optional().describe("It is no flaw but a notice, such as unmaintained or unsound"),
  malicious: z.literal(true).optional().describe("This version of the package is malware"),
};

export const cveRowSchema = z.object({
  ...identity,
  cve_id: z.string(),
  aliases,
  cvss: z.number().nullable().describe("The CVE's score, else that of the advisory that matched"),
  patched_in: z.string(),
  kb,
  remediation,
  epss: z.number(),
  cisa_kev: z.boolean(),
  has_exploit: z.boolean(),
  severity: z.enum(SEVERITIES),
  advisory_rating: z.object({ cvss: z.number().nullable(), severity: z.enum(SEVERITIES) }).optional()
    .describe("Where the CVE is unscored: the rating of the advisory that matched"),
  ...labels,
  matched_by: matchedBySchema,
});
export type CveRow = z.infer<typeof cveRowSchema>;

/** A finding of an advisory that has no CVE id. */
export const advisoryRowSchema = z.object({
  ...identity,
  advisory_id: z.string(),
  aliases,
  summary: z.string(),
  cvss: z.number().nullable(),
  severity: z.enum(SEVERITIES),
  patched_in: z.string(),
  remediation,
  kb,
  ...labels,
  matched_by: matchedBySchema,
});
export type AdvisoryRow = z.infer<typeof advisoryRowSchema>;

/** The id of a row's flaw and its aliases, in upper case. */
export function flawIdsOf(
  row: Pick<CveRow, "aliases" | "matched_by"> & { cve_id?: string; advisory_id?: string },
): string[] {
  const ids = [row.cve_id ?? row.advisory_id, ...row.aliases ?? [], row.matched_by.advisory];
  return [...new Set(ids.flatMap((id) => id?.toUpperCase() || []))];
}

const uncheckedSchema = z.object({
  ...identity,
  vendor: z.string(),
  product: z.string(),
  reason: z.enum(UNCHECKED_REASONS),
  message: z.string(),
});
export type UncheckedRow = z.infer<typeof uncheckedSchema>;

/** The flaws of a component's product whose records give no versions that can be compared with its own. */
const undecidedSchema = z.object({
  ...identity,
  ids: z.array(z.string()).describe("CVE or advisory ids, those in KEV first"),
  cisa_kev: z.boolean().describe("Whether any of them is in KEV"),
  kev_ids: z.array(z.string()).optional().describe("Those in KEV, if there are any"),
  severities: z.record(z.string(), z.number().int()).optional()
    .describe("How many of them have each severity, or are UNSCORED"),
});
export type UndecidedRow = z.infer<typeof undecidedSchema>;

/** For a component with findings: the lowest version that clears all that have a fix, and how many have none. */
const upgradeSchema = z.object({
  ...identity,
  source_package,
  upgrade_to: z.string(),
  kb,
  unfixed: z.number().int(),
  leaves: z.array(z.string()).optional().describe("The ids of the flaws that the advised version has"),
});
export type UpgradeRow = z.infer<typeof upgradeSchema>;

/** The release cycle of a component, or of the operating system that some are from. */
const endOfLifeSchema = z.object({
  ...identity,
  product: z.string(),
  cycle: z.string(),
  date: z.string().nullable().describe("The day on which support ends; null if it has ended on an unknown day"),
  ended: z.boolean(),
});
export type EndOfLifeRow = z.infer<typeof endOfLifeSchema>;

export const scanResponseSchema = z.object({
  matched_cves: z.number().int(),
  checked: z.number().int(),
  results: z.array(cveRowSchema),
  advisories: z.array(advisoryRowSchema),
  unchecked: z.array(uncheckedSchema),
  undecided: z.array(undecidedSchema).optional().describe("Left out when there are none"),
  upgrades: z.array(upgradeSchema),
  end_of_life: z.array(endOfLifeSchema).optional()
    .describe("Future dates included. Left out when the snapshot has no end-of-life dates"),
  warnings: z.array(z.string()),
});
export type ScanResponse = z.infer<typeof scanResponseSchema>;

/** A whole inventory's answer, and the data that gave it. */
export interface ScanOutcome extends ScanResponse {
  results: (CveRow & Triage)[];
  advisories: (AdvisoryRow & Triage)[];
  snapshot: { id: string; built_at: string; stale: boolean; lacks: Signal[] };
}
