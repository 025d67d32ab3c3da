import { type Command, InvalidArgumentError, Option } from "commander";
import { type RunningAppliance, startSync, type SyncOptions } from "../appliance/mod.ts";
import { DAY_MS, type Log, RedoubtError } from "../base/mod.ts";
import { readCertificates, webUrl } from "../io/mod.ts";
import { parseDuration, parsePositiveInteger } from "./common.ts";

const DEFAULT_INTERVAL_MS = 300_000;
const DEFAULT_MAX_MIB = 4096;

export interface SyncFlags {
  data: string;
  sync?: string;
  syncInterval?: number;
  syncTimeout?: number;
  syncCa?: string;
  syncMaxSize?: number;
}

/** Adds `--sync` and its companions to `serve`. */
export function addSyncOptions(serve: Command): void {
  serve
    .option("--sync <url>", 'import new snapshots from the HTTP(S) folder that "snapshot publish" laid out')
    .addOption(
      new Option("--sync-interval <time>", "how often to look there").argParser(parseWait)
        .default(DEFAULT_INTERVAL_MS, "5m"),
    )
    .addOption(
      new Option("--sync-timeout <time>", "the longest silence from it").argParser(parseWait).default(60_000, "60s"),
    )
    .option("--sync-ca <file>", "also trust the certificates in this PEM file")
    .option("--sync-max-size <MiB>", "the largest file to download", parsePositiveInteger, DEFAULT_MAX_MIB)
    // A mistake is reported before the data is loaded, which can take a while.
    .hook("preAction", () => void syncOptionsOf(serve.opts<SyncFlags>()));
}

/** Starts polling if `--sync` was given, and returns what stops it. */
export function startSyncFromFlags(appliance: RunningAppliance, flags: SyncFlags, log: Log): () => Promise<void> {
  const options = syncOptionsOf(flags);
  return options ? startSync(appliance, { ...options, log }) : () => Promise.resolve();
}

function syncOptionsOf(flags: SyncFlags): Omit<SyncOptions, "log"> | undefined {
  if (flags.sync === undefined) return undefined;
  const url = webUrl(flags.sync);
  // The value is not repeated, since it may hold a password.
  if (!url) throw new RedoubtError("bad_url", "--sync needs an http:// or https:// URL. For a folder, use --watch.");
  return {
    url,
    dataDir: flags.data,
    intervalMs: flags.syncInterval ?? DEFAULT_INTERVAL_MS,
    stallMs: flags.syncTimeout,
    maxBytes: (flags.syncMaxSize ?? DEFAULT_MAX_MIB) * 2 ** 20,
    ca: flags.syncCa === undefined ? undefined : readCertificates(flags.syncCa),
  };
}

/** A duration that a timer can wait for, and that does not make it spin. */
export function parseWait(text: string): number {
  const ms = parseDuration(text);
  if (ms < 10 || ms > 7 * DAY_MS) throw new InvalidArgumentError("Give a time from 10ms to 7d.");
  return ms;
}
