/** What runs: the live dataset, and the watchers that bring new ones. */
export type { Appliance, Served } from "./appliance.ts";
export { type RunningAppliance, startAppliance } from "./running.ts";
export { startSync, type SyncOptions } from "./sync.ts";
