/**
 * Spreads a build's jobs over processes. A job and its outcome are JSON files, and a process takes a job by renaming
 * it, so that none waits for this one, which is often deep in libSQL.
 */
import { setMaxListeners } from "node:events";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { codeOf, isFullDisk, messageOf, RedoubtError } from "../base/mod.ts";
import { type Child, startChild } from "../io/mod.ts";
import { collectGarbage, selfCommand, VERSION } from "../platform/mod.ts";
import { type Job, type JobInput, type JobKind, type JobOutput, JOBS } from "./jobs.ts";

const PROGRESS_EVERY_MS = 200;
/** Past this much memory, a worker collects its garbage after a job. Bun would keep what the largest job took. */
const COLLECT_FROM_BYTES = 350 << 20;

type Outcome = { output: unknown } | { code: string; message: string };

/** What a worker prints, a line each: how far a job has come or, without `done`, that it has ended. */
interface Message {
  job: number;
  done?: number;
}

export class WorkerPool implements AsyncDisposable {
  readonly #workers: Child[];
  readonly #listeners: ((message: Message) => void)[] = [];
  readonly #failure = new AbortController();
  readonly #closing = new AbortController();

  /** With no workers, a job is done in this process when its output is asked for. */
  constructor(readonly dir: string, workers: number) {
    setMaxListeners(0, this.#closing.signal);
    this.#workers = Array.from({ length: workers }, () => this.#startWorker());
  }

  /** Queues a job. The result waits for its output, and can be called once. */
  async start<K extends JobKind>(
    kind: K,
    input: JobInput<K>,
    progress: (done: number) => void = () => {},
  ): Promise<() => Promise<JobOutput<K>>> {
    const job = this.#listeners.length;
    const ended = new Promise<void>((resolve) =>
      this.#listeners.push(({ done }) => done === undefined ? resolve() : progress(done))
    );
    writeFileSync(jobFile(this.dir, job), JSON.stringify({ kind, input }));
    for (const worker of this.#workers) worker.send(String(job));
    // A turn of the event loop sends those lines, and lets Ctrl-C through.
    await setImmediate();
    return async () => {
      // Lets Ctrl-C through between two jobs that run in this process.
      await setImmediate();
      if (this.#workers.length === 0) await doJob(this.dir, job, progress);
      else await this.#unlessFailed(ended);
      const outcome = takeJson(`${jobFile(this.dir, job)}.outcome`) as Outcome;
      if ("code" in outcome) throw new RedoubtError(outcome.code, outcome.message);
      return outcome.output as JobOutput<K>;
    };
  }

  #unlessFailed(ended: Promise<void>): Promise<void> {
    const { signal } = this.#failure;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      signal.onabort = () => reject(signal.reason);
      ended.then(resolve);
    });
  }

  #startWorker(): Child {
    const onLine = (line: string): void => {
      const message = JSON.parse(line) as Message;
      this.#listeners[message.job]!(message);
    };
    const program = selfCommand(["build-worker", VERSION, this.dir]);
    const worker = startChild(program, { signal: this.#closing.signal, onLine });
    worker.ended.then((failure) => {
      const cause = failure?.lastError || "If memory is short, try --jobs 1.";
      const code = cause.startsWith("ENOSPC") ? "ENOSPC" : "worker_failed";
      const how = failure?.how ?? "ended early";
      this.#failure.abort(new RedoubtError(code, `Cannot build: a worker process ${how}. ${cause}`));
    });
    return worker;
  }

  /** Ends the workers, whatever they are doing, which frees their memory. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(this.#workers.map(({ ended }) => ended));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** Runs in a worker: does each job that it is first to take, until the build closes its standard input. */
export async function runBuildWorker(version: string, dir: string): Promise<void> {
  if (version !== VERSION) throw new RedoubtError("upgraded", "Redoubt was upgraded meanwhile. Run it again.");
  // A write fails once the build is gone, and the jobs that it left are then of no use.
  const say = (message: Message): void =>
    void process.stdout.write(`${JSON.stringify(message)}\n`, (error) => error && process.exit(1));
  for await (const line of createInterface({ input: process.stdin })) {
    const job = Number(line);
    let saidAt = performance.now();
    const isDone = await doJob(dir, job, (done) => {
      if (performance.now() - saidAt < PROGRESS_EVERY_MS) return;
      saidAt = performance.now();
      say({ job, done });
    });
    if (isDone) say({ job });
    if (isDone && process.memoryUsage.rss() > COLLECT_FROM_BYTES) collectGarbage();
    await setImmediate();
  }
}

/** False if another process has taken the job. */
async function doJob(dir: string, job: number, progress: (done: number) => void): Promise<boolean> {
  const file = jobFile(dir, job);
  try {
    renameSync(file, `${file}.taken`);
  } catch (error) {
    if (codeOf(error) === "ENOENT" && existsSync(dir)) return false;
    throw error;
  }
  let outcome: Outcome;
  try {
    const { kind, input } = takeJson(`${file}.taken`) as { kind: JobKind; input: never };
    outcome = { output: await (JOBS[kind] as Job)(input, { stem: file, progress }) };
  } catch (error) {
    outcome = { code: isFullDisk(error) ? "ENOSPC" : codeOf(error) ?? "failed", message: messageOf(error) };
  }
  writeFileSync(`${file}.outcome`, JSON.stringify(outcome));
  return true;
}

function jobFile(dir: string, job: number): string {
  return join(dir, `job-${job}`);
}

function takeJson(file: string): unknown {
  const value: unknown = JSON.parse(readFileSync(file, "utf8"));
  rmSync(file);
  return value;
}
