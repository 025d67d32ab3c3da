/** The one scan, which every way in calls. */
export { scan, type ScanLimits } from "./scan.ts";
export type { ScanResult, Undecided, Upgrade } from "./result.ts";
export { contextOf, scanAlone, verdictAlone } from "./alone.ts";
