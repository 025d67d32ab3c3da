import { z } from "zod";
import { date, oneOf } from "../query.ts";
import type { DecisionRow } from "./decisions.ts";
import type { FlawGroup, UpgradeGroup } from "./findings.ts";
import { type Overview, scopeQuerySchema, type SystemDetail, type SystemRow } from "./systems.ts";

export const REPORT_FORMATS = ["html", "csv", "json"] as const;

export const reportQuerySchema = scopeQuerySchema.extend({
  since: date.optional().describe("What was first seen after this time is new. By default, the last 7 days"),
  format: oneOf(REPORT_FORMATS).default("html").describe("CSV has the open findings, or with since the new ones"),
});
export type ReportQuery = z.infer<typeof reportQuerySchema>;

/** The first rows of a list that may be long. */
export interface Top<Row> {
  total: number;
  rows: Row[];
}

/** All that a report on the site says. */
export interface SiteReport {
  made_at: string;
  system?: string;
  tag?: string;
  since: string;
  /** About the snapshot. */
  warnings: string[];
  overview: Overview;
  /** Malicious packages, and flaws in KEV. */
  urgent: Top<FlawGroup>;
  new: Top<FlawGroup>;
  upgrades: Top<UpgradeGroup>;
  systems: Top<SystemRow>;
  stale: Top<SystemRow>;
  /** The systems with components or flaws that could not be judged. */
  gaps: Top<SystemDetail>;
  decisions: Top<DecisionRow>;
}
