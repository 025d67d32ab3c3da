export { runBuildWorker } from "./worker_pool.ts";
export { type BuildInputs, buildPayload, type Progress } from "./payload.ts";
export type { BuildReport } from "./report.ts";
export { nextSequence, rememberSequence } from "./sequence.ts";
export { buildSnapshot, type Built } from "./snapshot.ts";
export * from "./diff.ts";
