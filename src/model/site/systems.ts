import { z } from "zod";
import { boolean } from "../query.ts";
import { scanResponseSchema } from "../scan.ts";
import { folded, label, pageQueryShape } from "./lists.ts";

export const MAX_TAGS = 50;

/** A URL's path can't hold a segment of dots alone. */
export const systemNameSchema = label(200).regex(/[^.]/, { error: "must not be only dots" });
export const tagSchema = label(100);
const partNameSchema = label(100);

/** The fingerprint under which a kept system has one of a key's slots. */
export function slotOfSystem(name: string): string {
  return `the kept system ${folded(name)}.`;
}

const count = z.number().int();

/** All but `triaged` count open findings. */
export const findingCountsSchema = z.object({
  open: count,
  triaged: count,
  malicious: count,
  cisa_kev: count,
  critical: count,
  high: count,
  medium: count,
  low: count,
  unscored: count,
  fixable: count,
  unverified: count,
});
export type FindingCounts = z.infer<typeof findingCountsSchema>;

export const systemSchema = z.object({
  name: z.string(),
  tags: z.array(z.string()),
  parts: z.array(z.object({
    name: z.string(),
    updated_at: z.string(),
    components: count,
    os: z.string().optional(),
    subject: z.object({ name: z.string(), version: z.string().optional(), purl: z.string().optional() }).optional()
      .describe("The image, host or application that its inventory describes"),
  })),
  created_at: z.string(),
  updated_at: z.string(),
  stale: z.boolean().describe("It has not reported for too long"),
  components: count,
  unchecked: count.describe("Components and files that could not be judged"),
  undecided: count.describe("Flaws of its components that could not be judged"),
  findings: findingCountsSchema,
});
export type SystemRow = z.infer<typeof systemSchema>;

export const systemDetailSchema = systemSchema.extend({
  unchecked_components: scanResponseSchema.shape.unchecked,
  undecided_flaws: scanResponseSchema.shape.undecided.unwrap(),
  end_of_life: scanResponseSchema.shape.end_of_life.unwrap(),
  warnings: z.array(z.string()),
  judged_with: z.string().describe("The id of the snapshot that this rests on"),
});
export type SystemDetail = z.infer<typeof systemDetailSchema>;

export const uploadQuerySchema = z.object({
  part: partNameSchema.default("main").describe("The part to replace"),
  tag: z.array(tagSchema).max(MAX_TAGS, { error: `may be given at most ${MAX_TAGS} times` }).optional()
    .describe("The system's tags, in place of those that it has. With none, they stay"),
});

export const partQuerySchema = z.object({ part: partNameSchema.optional().describe("Only this part") });

export const systemsQuerySchema = z.object({
  tag: tagSchema.optional(),
  q: label(200).optional().describe("Text in the name or a tag"),
  stale: boolean.optional(),
  unchecked: boolean.optional().describe("Whether it has components or flaws that could not be judged"),
  ...pageQueryShape,
});
export type SystemsQuery = z.infer<typeof systemsQuerySchema>;

export const componentRowSchema = z.object({
  system: z.string(),
  slug: z.string(),
  version: z.string(),
  vendor: z.string(),
  product: z.string(),
  purl: z.string().optional(),
  parts: z.array(z.string()),
  findings: count.describe("Its open and triaged findings"),
  unchecked: z.boolean(),
});
export type ComponentRow = z.infer<typeof componentRowSchema>;

export const componentsQuerySchema = z.object({
  name: label(500).optional().describe("Text in the component's name or its source package's, or a purl"),
  system: systemNameSchema.optional(),
  tag: tagSchema.optional(),
  ...pageQueryShape,
});
export type ComponentsQuery = z.infer<typeof componentsQuerySchema>;

const trendPointSchema = findingCountsSchema.pick({ open: true, cisa_kev: true, critical: true, high: true })
  .extend({ day: z.string() });
export type TrendPoint = z.infer<typeof trendPointSchema>;

export const scopeQuerySchema = z.object({ system: systemNameSchema.optional(), tag: tagSchema.optional() });
export type ScopeQuery = z.infer<typeof scopeQuerySchema>;

export const overviewSchema = z.object({
  systems: count,
  stale_systems: count,
  components: count,
  unchecked: count,
  undecided: count,
  findings: findingCountsSchema,
  tags: z.array(z.object({ name: z.string(), systems: count })),
  judged_with: z.string().nullable(),
  has_kev_data: z.boolean().describe("If not, which findings are in KEV is unknown"),
  judged_at: z.string().nullable(),
  trend: z.array(trendPointSchema).describe("The counts at the end of each day on which they changed"),
});
export type Overview = z.infer<typeof overviewSchema>;
