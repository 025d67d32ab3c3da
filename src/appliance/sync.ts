/** Follows a published folder over HTTP. Its index only suggests files: each is imported as if it came on a stick. */
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, DAY_MS, type Log, messageOf, RedoubtError } from "../base/mod.ts";
import { jittered, NetworkError } from "../io/mod.ts";
import { fingerprint } from "../snapshot/mod.ts";
import {
  type Index,
  INDEX_FILE,
  type IndexEntry,
  isSameRelease,
  Mirror,
  type MirrorOptions,
  nextStep,
  readState,
  readTrustedKeys,
  type State,
} from "../store/mod.ts";
import type { RunningAppliance } from "./running.ts";

const HOUR_MS = 3_600_000;
const FIRST_PAUSE_MS = 10_000;
const MOST_OFFERS = 1000;

/** Refusals that would recur for the same file, until the trusted keys change. */
const LASTING = [
  ...["not_a_snapshot", "bad_container", "truncated", "unsafe_entry", "repeated_entry", "extra_entry", "missing_entry"],
  ...["unsigned", "unknown_key", "removed_key", "bad_signature", "bad_manifest", "newer_format", "oversized"],
  ...[
    "payload_mismatch",
    "damaged_entry",
    "bad_payload",
    "content_mismatch",
    "wrong_name",
    "old_sequence",
    "reused_sequence",
    "mislabelled",
  ],
];
/** Those that last until another snapshot is live. */
const RELATIVE = ["shrunk", "wrong_base"];

export interface SyncOptions extends Pick<MirrorOptions, "url" | "maxBytes" | "ca" | "stallMs"> {
  dataDir: string;
  intervalMs: number;
  log: Log;
}

type Importer = Pick<RunningAppliance, "importFile" | "setWarning">;

/** Why a file is being passed over, and until when, by the monotonic clock. */
interface FailedFile {
  message: string;
  count: number;
  retryAt: number;
  /** The state's revision, if the refusal holds only for that. */
  revision?: number;
}

/** Polls now and then at intervals. Returns what stops it. */
export function startSync(appliance: Importer, options: SyncOptions): () => Promise<void> {
  const stop = new AbortController();
  const running = new Sync(appliance, { ...options, signal: stop.signal }).run();
  return () => {
    stop.abort();
    return running;
  };
}

class Sync {
  readonly #mirror: Mirror;
  /** The folder's address, without a password or token. */
  readonly #place: string;
  #failedFiles = new Map<string, FailedFile>();
  #trust = "";
  #failure?: { count: number; since: string };
  #warning?: string;

  constructor(private readonly appliance: Importer, private readonly options: SyncOptions & { signal: AbortSignal }) {
    this.#mirror = new Mirror(options.dataDir, { ...options, backoffMs: Math.min(options.intervalMs, 1000) });
    this.#place = options.url.origin + options.url.pathname;
  }

  async run(): Promise<void> {
    const { signal } = this.options;
    while (!signal.aborted) {
      const waitMs = await this.#poll().catch((error) => signal.aborted ? 0 : this.#failed(error));
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Imports all that it can, and returns how long to wait. */
  async #poll(): Promise<number> {
    const { dataDir, intervalMs, signal } = this.options;
    const index = await this.#mirror.readIndex();
    await this.#forgetSettled(index);
    const tried = new Set<IndexEntry>();
    let state = await readState(dataDir);
    for (let next; (next = this.#choose(index, state, tried)); state = await readState(dataDir)) {
      signal.throwIfAborted();
      tried.add(next);
      await this.#take(next, state);
    }
    const offers = offersOf(index, state);
    await this.#mirror.keepOnly(offers);
    const failedFiles = offers.flatMap((offer) => this.#failedFiles.get(keyOf(offer)) ?? []);
    const problem = failedFiles[0]?.message ?? indexProblem(index, state, offers);
    const more = failedFiles.length > 1 ? ` (${failedFiles.length - 1} more files are passed over: see the log.)` : "";
    this.#failure = undefined;
    this.#warn(problem && `Sync from ${this.#place}: ${problem}${more}`);
    // An overdue retry is of a file that is no longer needed, so it must not bring the next poll forward.
    const untilRetries = failedFiles.map(({ retryAt }) => retryAt - performance.now()).filter((ms) => ms > 0);
    return Math.min(jittered(intervalMs), ...untilRetries.map(Math.ceil));
  }

  #choose(index: Index, state: State, tried: Set<IndexEntry>): IndexEntry | undefined {
    const isDue = (offer: IndexEntry): boolean => {
      const { retryAt = 0, revision = state.revision } = this.#failedFiles.get(keyOf(offer)) ?? {};
      return !tried.has(offer) && (retryAt <= performance.now() || revision !== state.revision);
    };
    return nextStep(offersOf(index, state).filter(isDue), state.kept[0]?.content_digest);
  }

  async #take(entry: IndexEntry, { revision }: State): Promise<void> {
    const { dataDir, log, signal } = this.options;
    try {
      await this.#mirror.withFile(entry, (file) => this.appliance.importFile(file, { via: "sync" }));
      if ((await readState(dataDir)).highest_sequence < entry.sequence) {
        throw new RedoubtError("mislabelled", `${INDEX_FILE} calls it sequence ${entry.sequence}, which it is not`);
      }
      log("info", "Imported a synced file", { file: entry.file, sequence: entry.sequence });
    } catch (error) {
      // A server that asks for a pause is not asked for the next file.
      const isPause = error instanceof NetworkError && (error.status === 429 || error.retryAfterMs !== undefined);
      if (signal.aborted || isPause) throw error;
      const code = codeOf(error) ?? "failed";
      const reason = messageOf(error).replace(/^Cannot import ".*?": /, "").replace(/\.?$/, ".");
      const message = `Cannot use "${entry.file}": ${reason}`;
      const count = (this.#failedFiles.get(keyOf(entry))?.count ?? 0) + 1;
      const isRelative = RELATIVE.includes(code);
      const isOutage = error instanceof NetworkError && error.code !== "too_large";
      const pauseMs = isRelative || LASTING.includes(code)
        ? Infinity
        : this.#pause(count, isOutage ? undefined : DAY_MS);
      const retryAt = performance.now() + pauseMs;
      this.#failedFiles.set(keyOf(entry), { message, count, retryAt, revision: isRelative ? revision : undefined });
      log("error", message, { code, via: "sync" });
    }
  }

  /** A file that is no longer listed is forgotten, and so is every file when the trusted keys change. */
  async #forgetSettled({ entries }: Index): Promise<void> {
    const trust = (await readTrustedKeys(this.options.dataDir)).map(fingerprint).join();
    const listed = new Set(trust === this.#trust ? entries.map(keyOf) : []);
    this.#failedFiles = new Map([...this.#failedFiles].filter(([key]) => listed.has(key)));
    this.#trust = trust;
  }

  /** Shows that a whole poll failed, and returns how long to wait. */
  #failed(error: unknown): number {
    this.#failure ??= { count: 0, since: new Date().toISOString() };
    this.#warn(`Sync from ${this.#place} has been failing since ${this.#failure.since}: ${messageOf(error)}.`);
    const askedMs = error instanceof NetworkError ? Math.min(error.retryAfterMs ?? 0, DAY_MS) : 0;
    return Math.max(this.#pause(++this.#failure.count), askedMs);
  }

  /** Doubles with each failure. An outage never stretches it past sixteen intervals, nor past an hour. */
  #pause(failures: number, mostMs?: number): number {
    const { intervalMs } = this.options;
    const ceiling = Math.max(intervalMs, mostMs ?? Math.min(16 * intervalMs, HOUR_MS));
    return jittered(Math.min(Math.min(intervalMs, FIRST_PAUSE_MS) * 2 ** (failures - 1), ceiling));
  }

  #warn(message: string | undefined): void {
    if (message === this.#warning) return;
    this.#warning = message;
    this.appliance.setWarning("sync", message);
    this.options.log(message ? "warn" : "info", message ?? `Sync from ${this.#place} works again`);
  }
}

function keyOf({ file, size, sha256 }: IndexEntry): string {
  return `${file} ${size} ${sha256}`;
}

/** The files that are ahead of all that was ever imported, newest first. So sync never undoes a rollback. */
function offersOf({ entries }: Index, state: State): IndexEntry[] {
  return entries
    .filter(({ name, sequence }) => name === (state.name ?? name) && sequence > state.highest_sequence)
    .filter((entry) => !state.seen.some((release) => isSameRelease(entry, release)))
    .sort((a, b) => b.sequence - a.sequence)
    .slice(0, MOST_OFFERS);
}

/** What keeps a folder from being of use, when no file of it has failed. */
function indexProblem({ entries, unreadable }: Index, state: State, offers: IndexEntry[]): string | undefined {
  if (offers[0]) {
    return `Sequence ${offers[0].sequence} is there only as a delta whose base is not live. Publish its full snapshot.`;
  }
  if (unreadable > 0) return `${unreadable} entries of ${INDEX_FILE} are malformed, and ignored. Publish it again.`;
  const [newest] = entries.toSorted((a, b) => b.sequence - a.sequence);
  if (!newest) return `${INDEX_FILE} lists no snapshot.`;
  if (!entries.some(({ name }) => name === state.name)) {
    return `It holds the dataset "${newest.name}", and this appliance serves "${state.name}". Check the URL.`;
  }
  const imported = state.seen.filter(({ sequence }) => sequence === newest.sequence);
  if (imported.length === 0 || imported.some((release) => isSameRelease(newest, release))) return undefined;
  return `Its sequence ${newest.sequence} was already imported with other content. Build again with a higher one.`;
}
