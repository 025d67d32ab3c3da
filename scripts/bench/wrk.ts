import { join } from "node:path";
import process from "node:process";
import { ROOT } from "../lib/bundle.ts";
import { launch } from "./processes.ts";

export interface Load {
  url: string;
  key: string;
  /** A file with one path on each line. */
  paths: string;
  seconds: number;
  /** Left out, as many requests as the server takes. */
  pace?: Pace;
}

/** wrk has no rate of its own, so each connection pauses between requests. */
export interface Pace {
  connections: number;
  pauseMs: number;
}

export interface LoadResult {
  requests: number;
  rate: number;
  p99Ms: number;
  failed: number;
}

const CONNECTIONS = 32;
const MOST_TRIALS = 6;

/** Starts wrk. It ends after `seconds`, or sooner on `stop`. */
export function startLoad({ url, key, paths, seconds, pace }: Load): { result: Promise<LoadResult>; stop(): void } {
  const { connections, pauseMs } = pace ?? { connections: CONNECTIONS, pauseMs: 0 };
  const options = [
    "-t1",
    `-c${connections}`,
    `-d${seconds}s`,
    "--timeout",
    "15s",
    "-H",
    `Authorization: Bearer ${key}`,
  ];
  const { child, finished } = launch([
    "wrk",
    ...options,
    "-s",
    join(ROOT, "scripts/bench/load.lua"),
    url,
    "--",
    paths,
    `${pauseMs}`,
  ]);
  const result = finished.then(({ stdout }) => {
    const summary = JSON.parse(stdout.trim().split("\n").at(-1)!) as Omit<LoadResult, "rate"> & { seconds: number };
    return { ...summary, rate: summary.requests / summary.seconds };
  });
  // Not `child.kill`, after which Deno reports a death by signal even though wrk ends normally.
  return { result, stop: () => process.kill(child.pid!, "SIGINT") };
}

/** The rate of a load in which every request must succeed. */
export async function rateOf(load: Load): Promise<number> {
  const { rate, failed } = await startLoad(load).result;
  if (failed > 0) throw new Error(`${failed} requests of ${load.paths} failed.`);
  return rate;
}

/** Finds by trial the pace that comes nearest to `rate`, since wrk's pauses last longer than it is told. */
export async function paceFor(rate: number, load: Omit<Load, "seconds">): Promise<Pace> {
  const pace = { connections: CONNECTIONS, pauseMs: Math.max(1, Math.round(1000 * CONNECTIONS / rate)) };
  for (let trial = 0; trial < MOST_TRIALS; trial++) {
    const shortfall = rate / await rateOf({ ...load, seconds: 2, pace });
    if (Math.abs(shortfall - 1) < 0.05) break;
    pace.connections = Math.max(1, Math.round(pace.connections * Math.min(2, shortfall)));
  }
  return pace;
}
