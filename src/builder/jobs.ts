/** The parts of a build that any process can do. Each takes and gives JSON, and passes its bulk through files. */
import { mergeAdvisories } from "./affected/advisories.ts";
import type { JobContext } from "./context.ts";
import { readFiles } from "./intake.ts";
import { mergeAddresses } from "./ip/mod.ts";
import { mergeRecords } from "./records.ts";

export type Job = (input: never, context: JobContext) => unknown;

export const JOBS = { readFiles, mergeAddresses, mergeRecords, mergeAdvisories } satisfies Record<string, Job>;

export type JobKind = keyof typeof JOBS;
export type JobInput<K extends JobKind> = Parameters<typeof JOBS[K]>[0];
export type JobOutput<K extends JobKind> = Awaited<ReturnType<typeof JOBS[K]>>;
