import { z } from "zod";
import { SEVERITIES } from "./cve.ts";
import type { Signal } from "./manifest.ts";

export const MAX_COMPONENTS = 20_000;

/** One installed thing. `vendor` is an ecosystem, a distribution, `wordpress` or a maker, and may be `""`. */
export interface Component {
  vendor: string;
  product: string;
  version?: string;
  /** The caller's own name for it, echoed in place of `product`. */
  slug?: string;
  /** A release such as `debian-12`, `Debian:12` or `alpine 3.16.2`. */
  distro?: string;
  purl?: string;
  cpe?: string;
  /** The source package that a distribution built it from, and that package's version where it differs. */
  source?: string;
  source_version?: string;
}

const matchedBySchema = z.object({
  source: z.string().describe("The source that decided"),
  name: z.string().describe("The product as that source names it"),
  range: z.string().describe("The affected versions that hold the installed one"),
  advisory: z.string().optional(),
  note: z.string().optional().describe("The source's own remark on how much the flaw matters"),
  guesses: z.array(z.string()).optional().describe("What the finding assumes, where it rests on a guess"),
});

const identity = { slug: z.string(), version: z.string() };

const findingSchema = z.object({
  ...identity,
  cve_id: z.string(),
  cvss: z.number().nullable(),
  patched_in: z.string(),
  epss: z.number(),
  cisa_kev: z.boolean(),
  has_exploit: z.boolean(),
  severity: z.enum(SEVERITIES),
  advisory_rating: z.object({ cvss: z.number().nullable(), severity: z.enum(SEVERITIES) }).optional()
    .describe("Where the CVE is unscored: the rating of the advisory that matched"),
  matched_by: matchedBySchema,
});
export type Finding = z.infer<typeof findingSchema>;

/** A finding of an advisory that has no CVE id. */
const advisoryFindingSchema = z.object({
  ...identity,
  advisory_id: z.string(),
  summary: z.string(),
  cvss: z.number().nullable(),
  severity: z.enum(SEVERITIES),
  patched_in: z.string(),
  matched_by: matchedBySchema,
});
export type AdvisoryFinding = z.infer<typeof advisoryFindingSchema>;

const UNCHECKED_REASONS = ["unknown_product", "version_missing", "version_not_comparable", "no_data"] as const;
export type UncheckedReason = typeof UNCHECKED_REASONS[number];

const uncheckedSchema = z.object({
  ...identity,
  vendor: z.string(),
  product: z.string(),
  reason: z.enum(UNCHECKED_REASONS),
  message: z.string(),
});
export type Unchecked = z.infer<typeof uncheckedSchema>;

/** The flaws of a component's product whose records give no versions that can be compared with its own. */
const undecidedSchema = z.object({
  ...identity,
  ids: z.array(z.string()).describe("CVE or advisory ids, those in KEV first"),
  cisa_kev: z.boolean().describe("Whether any of them is in KEV"),
});
export type Undecided = z.infer<typeof undecidedSchema>;

/** For a component with findings: the lowest version that clears all that have a fix, and how many have none. */
const upgradeSchema = z.object({ ...identity, upgrade_to: z.string(), unfixed: z.number().int() });
export type Upgrade = z.infer<typeof upgradeSchema>;

export const scanResponseSchema = z.object({
  matched_cves: z.number().int(),
  checked: z.number().int(),
  results: z.array(findingSchema),
  advisories: z.array(advisoryFindingSchema),
  unchecked: z.array(uncheckedSchema),
  undecided: z.array(undecidedSchema).optional().describe("Left out when there are none"),
  upgrades: z.array(upgradeSchema),
  warnings: z.array(z.string()),
});
export type ScanResponse = z.infer<typeof scanResponseSchema>;

/** A whole inventory's answer, and the data that gave it. */
export interface Outcome extends ScanResponse {
  snapshot: { id: string; built_at: string; stale: boolean; lacks: Signal[] };
}
