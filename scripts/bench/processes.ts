/** Runs and watches the programs under measurement. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync, readdirSync, readFileSync } from "node:fs";
import process from "node:process";

export type CommandLine = readonly string[];

export interface Finished {
  seconds: number;
  stdout: string;
  stderr: string;
  peakMib: number;
}

const running = new Set<ChildProcess>();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

function track(child: ChildProcess): ChildProcess {
  running.add(child);
  return child.on("close", () => running.delete(child));
}

/** The resident memory of a process and all of its descendants; 0 once it has ended. */
export function residentMib(pid: number): number {
  try {
    const kib = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
    const children = readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? []);
    return children.reduce((sum, child) => sum + residentMib(Number(child)), kib / 1024);
  } catch {
    return 0;
  }
}

export function openFiles(pid: number): number {
  return readdirSync(`/proc/${pid}/fd`).length;
}

/** Samples the processes' memory together until the returned function is called, which gives the peak. */
export function watchMemory(pids: number[]): () => number {
  let peak = 0;
  const sample = (): number => peak = Math.max(peak, pids.reduce((sum, pid) => sum + residentMib(pid), 0));
  const timer = setInterval(sample, 100);
  return () => {
    clearInterval(timer);
    return sample();
  };
}

export interface LaunchOptions {
  env?: Record<string, string>;
  /** Exit statuses that are no failure, besides 0. */
  allow?: number[];
  /** Other processes whose memory counts toward the peak. */
  beside?: number[];
}

export function launch(
  [command, ...args]: CommandLine,
  { env, allow = [], beside = [] }: LaunchOptions = {},
): { child: ChildProcess; finished: Promise<Finished> } {
  const started = performance.now();
  const child = track(spawn(command!, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] }));
  const peak = watchMemory([child.pid!, ...beside]);
  const text = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) child[name]!.on("data", (chunk) => text[name] += chunk);
  const finished = once(child, "close").then(([status]): Finished => {
    if (status !== 0 && !allow.includes(status)) throw new Error(`${command} ${args.join(" ")} failed: ${text.stderr}`);
    return { seconds: (performance.now() - started) / 1000, ...text, peakMib: peak() };
  }).finally(peak);
  return { child, finished };
}

export function run(commandLine: CommandLine, options?: LaunchOptions): Promise<Finished> {
  return launch(commandLine, options).finished;
}

export interface Server extends AsyncDisposable {
  url: string;
  pid: number;
}

/** Starts a server, with its log going to a file as it would in service. */
export async function startServer([command, ...args]: CommandLine, log: string): Promise<Server> {
  const child = track(spawn(command!, args, { stdio: ["ignore", "pipe", openSync(log, "w")] }));
  const closed = once(child, "close");
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout!.on("data", (chunk) => resolve(/listening on (\S+)/.exec(String(chunk))?.[1] ?? ""));
    closed.then(() => reject(new Error(`${command} ended: ${readFileSync(log, "utf8").slice(-500)}`)), reject);
  });
  return {
    url,
    pid: child.pid!,
    async [Symbol.asyncDispose](): Promise<void> {
      child.kill("SIGTERM");
      await closed;
    },
  };
}

/** The middle result of several tries, which a noisy neighbour moves less than it moves a mean. */
export async function median(tries: number, measure: () => Promise<number>): Promise<number> {
  const results: number[] = [];
  while (results.length < tries) results.push(await measure());
  return middle(results);
}

/** The medians of two measurements taken in turns, so that a slow spell of the machine falls on both. */
export async function alternate(
  rounds: number,
  measure: Record<"ours" | "baseline", () => Promise<number>>,
): Promise<{ ours: number; baseline: number }> {
  const [ours, baseline]: [number[], number[]] = [[], []];
  while (ours.length < rounds) {
    ours.push(await measure.ours());
    baseline.push(await measure.baseline());
  }
  return { ours: middle(ours), baseline: middle(baseline) };
}

export function middle(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}
