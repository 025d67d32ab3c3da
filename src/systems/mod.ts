/** Kept inventories, their findings over time, decisions and events, in a libSQL file of their own. */
export { siteFiles } from "./database.ts";
export type { Rows } from "./finding_rows.ts";
export type { Snapshot } from "./judge_package.ts";
export { readDecisions } from "./load.ts";
export type { SiteReader } from "./reader.ts";
export { restoreSite } from "./restore.ts";
export { type Actor, DEFAULT_STALE_AFTER_MS, Site, type SiteOptions } from "./site.ts";
export { reportFile } from "./site_report.ts";
export { keepUp } from "./upkeep.ts";
