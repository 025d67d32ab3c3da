/** What Dependency-Track's clients send and expect. Its projects are systems here. */
import { createHash } from "node:crypto";
import { z } from "zod";
import { memoize } from "../../base/mod.ts";
import { boolean, type Decision, type FindingRow, folded, MAX_TAGS, tagSchema } from "../../model/mod.ts";

/** Clients choose what to send by this: 4.12 is the first with `projectTags`. */
export const VERSION_ANSWER = JSON.stringify({ application: "Redoubt", version: "4.12.0" });

const CACHED_UUIDS = 100_000;
const SEVERITIES = ["CRITICAL", "HIGH", "MEDIUM", "LOW", "INFO", "UNASSIGNED"] as const;
const STATES = {
  not_affected: "NOT_AFFECTED",
  false_positive: "FALSE_POSITIVE",
  accepted: "EXPLOITABLE",
  investigating: "IN_TRIAGE",
} satisfies Record<Decision["status"], string>;

const text = z.string({ error: "must be text" }).trim().nullish();

/** A form has the tags between commas, and JSON has a list of names or of `{name}`. */
function tagNames(value: unknown): unknown {
  const tags = typeof value === "string" ? value.split(",") : value ?? [];
  return Array.isArray(tags) ? tags.map((tag) => tag?.name ?? tag).filter((tag) => String(tag).trim() !== "") : tags;
}

export const projectFieldsSchema = z.object({
  project: text.describe("The project's UUID"),
  projectName: text,
  projectVersion: text,
  projectTags: z.preprocess(tagNames, z.array(tagSchema).max(MAX_TAGS)).optional(),
  autoCreate: z.preprocess((value) => String(value || false), boolean).optional(),
}, { error: "must be a JSON object" });
export type ProjectFields = z.infer<typeof projectFieldsSchema>;

export const bomRequestSchema = projectFieldsSchema.extend({ bom: z.string({ error: "must be the file, in base64" }) });
export const bomAnswerSchema = z.object({ token: z.string(), projectUuid: z.string() });
export const tokenAnswerSchema = z.object({ processing: z.literal(false) });

export const lookupQuerySchema = z.object({ name: z.string().optional(), version: z.string().optional() });
export const projectSchema = z.object({
  uuid: z.string(),
  name: z.string(),
  version: z.string(),
  active: z.literal(true),
  tags: z.array(z.object({ name: z.string() })),
  lastBomImport: z.number(),
});

export const projectFindingsQuerySchema = z.object({
  suppressed: boolean.default(false).describe("Whether to include triaged findings"),
});
export const projectFindingSchema = z.object({
  component: z.object({
    ...{ uuid: z.string(), name: z.string(), version: z.string(), project: z.string() },
    purl: z.string().optional(),
  }),
  vulnerability: z.object({
    ...{ uuid: z.string(), source: z.string(), vulnId: z.string(), severity: z.enum(SEVERITIES) },
    severityRank: z.number().int(),
    title: z.string().optional(),
    recommendation: z.string().optional(),
    cvssV3BaseScore: z.number().optional(),
    epssScore: z.number().optional(),
  }),
  analysis: z.object({ state: z.string().optional(), isSuppressed: z.boolean() }),
  matrix: z.string(),
});

/** It follows from the text, so that nothing need be kept and replicas agree. Clients check that it is of version 4. */
function uuidOf(text: string): string {
  return createHash("sha256").update(text).digest("hex")
    .replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export const projectUuid: (system: string) => string = memoize((name: string) => uuidOf(folded(name)), CACHED_UUIDS);

export function systemNameFor(name: string, version: string | null | undefined): string {
  return version ? `${name}@${version}` : name;
}

export function projectFindingOf(row: FindingRow, purl: string | undefined): z.infer<typeof projectFindingSchema> {
  const { system, slug: name, version, cvss, patched_in, decision } = row;
  const vulnId = "cve_id" in row ? row.cve_id : row.advisory_id;
  const unrated = cvss === null ? "UNASSIGNED" : "INFO";
  const severity = row.malicious ? "CRITICAL" : row.severity === "NONE" ? unrated : row.severity;
  const project = projectUuid(system);
  const [component, flaw] = [uuidOf(JSON.stringify([project, name, version])), uuidOf(vulnId)];
  return {
    component: { uuid: component, name, version, purl, project },
    vulnerability: {
      uuid: flaw,
      source: "cve_id" in row ? "NVD" : vulnId.startsWith("GHSA-") ? "GITHUB" : "OSV",
      vulnId,
      severity,
      severityRank: SEVERITIES.indexOf(severity),
      ..."cve_id" in row ? { epssScore: row.epss } : { title: row.summary },
      recommendation: patched_in ? `Upgrade to ${patched_in} or later.` : undefined,
      cvssV3BaseScore: cvss ?? undefined,
    },
    analysis: { state: decision && STATES[decision.status], isSuppressed: row.state === "triaged" },
    matrix: `${project}:${component}:${flaw}`,
  };
}
