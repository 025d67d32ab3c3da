/**
 * Spreads a build's jobs over processes. A job and its outcome are JSON files, and a process takes a job by renaming
 * it, so that none waits for this one, which is often deep in libSQL.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { codeOf, isFullDisk, messageOf, RedoubtError } from "../base/mod.ts";
import { selfCommand, VERSION } from "../platform/mod.ts";
import { collectAtNewPeak } from "./heap_guard.ts";
import { type Job, type JobInput, type JobKind, type JobOutput, JOBS } from "./jobs.ts";

const PROGRESS_EVERY_MS = 200;

type Outcome = { output: unknown } | { code: string; message: string };

/** What a helper prints, a line each: how far a job has come or, without `done`, that it has ended. */
interface Message {
  job: number;
  done?: number;
}

export class Crew implements AsyncDisposable {
  readonly #helpers: { child: ChildProcess; closed: Promise<unknown> }[];
  readonly #listeners: ((message: Message) => void)[] = [];
  readonly #failure = new AbortController();
  readonly #kill = (): void => this.#helpers.forEach(({ child }) => child.kill("SIGKILL"));

  /** With no helpers, a job is done in this process when its output is asked for. */
  constructor(readonly dir: string, helpers: number) {
    this.#helpers = Array.from({ length: helpers }, () => this.#hire());
    process.on("exit", this.#kill);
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
    for (const { child } of this.#helpers) child.stdin!.write(`${job}\n`);
    // A turn of the event loop sends those lines, and lets Ctrl-C through.
    await setImmediate();
    return async () => {
      // What the last job left behind goes only once the event loop has turned.
      await setImmediate();
      collectAtNewPeak();
      if (this.#helpers.length === 0) await doJob(this.dir, job, progress);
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

  #hire(): { child: ChildProcess; closed: Promise<unknown> } {
    const { command, args } = selfCommand(["build-helper", VERSION, this.dir]);
    const child = spawn(command, args);
    let errors = "";
    child.stderr.on("data", (text) => errors = (errors + text).slice(-2000));
    // A helper that has ended is reported below.
    child.stdin.on("error", () => {});
    createInterface({ input: child.stdout }).on("line", (line) => {
      const message = JSON.parse(line) as Message;
      this.#listeners[message.job]!(message);
    });
    const closed = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`could not start (${messageOf(error)})`));
      child.on("close", (status, signal) => resolve(`ended with ${signal ?? status}`));
    }).then((end) => {
      const cause = errors.trim().split("\n").at(-1) || "If memory is short, try --jobs 1.";
      const code = cause.startsWith("ENOSPC") ? "ENOSPC" : "worker_failed";
      this.#failure.abort(new RedoubtError(code, `Cannot build: a helper process ${end}. ${cause}`));
    });
    return { child, closed };
  }

  /** Ends the helpers, whatever they are doing, which frees their memory. */
  async dismiss(): Promise<void> {
    process.off("exit", this.#kill);
    this.#kill();
    await Promise.all(this.#helpers.map(({ closed }) => closed));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dismiss();
  }
}

/** A helper's whole life: it does the jobs that it is first to take, until the build closes its standard input. */
export async function helpBuild(version: string, dir: string): Promise<void> {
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
    await setImmediate();
    collectAtNewPeak();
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
