/**
 * A server's heavy work: verifying, unpacking, indexing and comparing. It runs in a child process of low priority, so
 * that requests do not wait for it, and its memory and libSQL handles go when it ends.
 */
import { constants, getPriority, setPriority } from "node:os";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { INDEX_VERSION, servedSince } from "../dataset/mod.ts";
import { startChild, tryLock } from "../io/mod.ts";
import { selfCommand } from "../platform/mod.ts";
import { pathOf, prepareDataDir } from "./data_dir.ts";
import { importSnapshot, recordInLedger, tidyOrWarn } from "./import.ts";
import { indexCondition, type Install } from "./install.ts";
import { readKept, verifyLive } from "./recover.ts";
import { readState } from "./state.ts";

/** A third of the server's share of a busy core. With much less, an update would crawl on a loaded host. */
const NICENESS = 5;

export type Job =
  & { dataDir: string }
  & ({ kind: "import"; file: string; via: "watch" | "sync" } | { kind: "prepare"; serving: boolean });

export interface JobResult {
  /** The folder that `prepare` made ready to be served, if any; and why that is not the live one, if it is not. */
  folder?: string;
  failure?: string;
  warnings: string[];
}

export type JobRunner = (job: Job, signal: AbortSignal) => Promise<JobResult>;

type Answer = JobResult | { code: string; message: string };

/** Does a job in this process. */
export async function runJob(job: Job): Promise<JobResult> {
  await prepareDataDir(job.dataDir);
  if (job.kind === "prepare") return await prepare(job.dataDir, job.serving);
  const { warnings } = await importSnapshot(job.dataDir, job.file, { via: job.via });
  return { warnings };
}

async function prepare(dataDir: string, serving: boolean): Promise<JobResult> {
  const untidy = await tidyIfIdle(dataDir);
  const live = await verifyLive(dataDir);
  if (!live) return { warnings: untidy };
  try {
    const warnings = [...untidy, ...live.warnings, ...await recordInLedger(dataDir, live.install)];
    return { folder: live.install.folder, warnings };
  } catch (error) {
    // Serving it without recording its changes would hide them from pollers, as on a full disk. What was served last
    // needs no writing.
    const last = serving ? undefined : await lastServed(dataDir);
    const why = `Cannot record the changes in snapshot ${live.install.id}: ${messageOf(error)}`;
    if (!last) throw new RedoubtError("ledger_failed", why, { cause: error });
    return { folder: last.folder, failure: `${why}. Serving ${last.id} until that is mended.`, warnings: [] };
  }
}

async function tidyIfIdle(dataDir: string): Promise<string[]> {
  using held = tryLock(pathOf(dataDir, "importLock"));
  return held ? await tidyOrWarn(dataDir) : [];
}

async function lastServed(dataDir: string): Promise<Install | undefined> {
  for (const kept of (await readState(dataDir)).kept.filter(({ set_aside }) => !set_aside)) {
    const install = await readKept(dataDir, kept);
    if (!install || !servedSince(pathOf(dataDir, "ledger"), install.id)) continue;
    // The ledger may have moved on to a snapshot that then failed to load. Then it must be written again.
    if (await indexCondition(install) !== "whole") continue;
    return await recordInLedger(dataDir, install).then(() => install, () => undefined);
  }
}

/** The child's side: takes what {@link runJobInChild} sent, and returns what to print. */
export async function answerJob(request: string): Promise<string> {
  let answer: Answer;
  try {
    const { job, indexVersion } = JSON.parse(request) as { job: Job; indexVersion: number };
    // After an upgrade in place, an old server starts the new executable.
    if (indexVersion !== INDEX_VERSION) {
      throw new RedoubtError("upgraded", "Redoubt was upgraded while this server ran. Restart the server.");
    }
    answer = await runJob(job);
  } catch (error) {
    answer = { code: codeOf(error) ?? "failed", message: messageOf(error) };
  }
  return JSON.stringify(answer) + "\n";
}

export const runJobInChild: JobRunner = async (job, signal) => {
  let output = "";
  const program = selfCommand(["worker", JSON.stringify({ job, indexVersion: INDEX_VERSION })]);
  const child = startChild(program, { signal, onLine: (line) => output = line });
  // The priority stays normal while nothing is served, since no request competes for the processor.
  if (child.pid !== undefined && (job.kind === "import" || job.serving)) lowerPriority(child.pid);
  const failure = await child.ended;
  if (failure) {
    const cause = failure.lastError || "It may have run out of memory.";
    throw new RedoubtError("worker_failed", `The indexing process ${failure.how}. ${cause}`);
  }
  const answer = JSON.parse(output) as Answer;
  if ("code" in answer) throw new RedoubtError(answer.code, answer.message);
  return answer;
};

/** Lets a server's requests go before this process's work. */
export function lowerPriority(pid: number): void {
  try {
    setPriority(pid, Math.min(getPriority() + NICENESS, constants.priority.PRIORITY_LOW));
  } catch {
    // A hardened host may forbid the call. The job runs either way.
  }
}
