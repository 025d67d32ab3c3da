/** The data directory under a running server: follows the state file, and imports from watched folders and sync. */
import { resolve } from "node:path";
import process from "node:process";
import PQueue from "p-queue";
import { codeOf, type Log, messageOf, poll, RedoubtError } from "../base/mod.ts";
import { fileVersion } from "../io/mod.ts";
import { type Status, type Warning, warningText } from "../model/mod.ts";
import { refusalOf } from "../snapshot/mod.ts";
import {
  auditRefusal,
  clearServerNote,
  composeStatus,
  type History,
  historyReader,
  type Install,
  type JobRunner,
  pathOf,
  readInstall,
  readState,
  runJobInChild,
  type ServerNote,
  warningsAbout,
  warningsForScans,
  writeServerNote,
} from "../store/mod.ts";
import type { Appliance, Served } from "./appliance.ts";
import { Live } from "./live.ts";
import { ServerLock } from "./server_lock.ts";
import { Watcher } from "./watch.ts";

const FOLLOW_MS = 50;
const CHECK_FILES_MS = 500;
const WATCH_MS = 1000;
const RETRY_MS = { first: 5000, most: 300_000 };

export interface ApplianceOptions {
  watch: string[];
  /** How often watched folders are looked at. */
  watchIntervalMs?: number;
  log: Log;
  /** Where heavy work is done: by default, in a child process. */
  runJob?: JobRunner;
}

export interface RunningAppliance extends Appliance {
  /** Imports a file off the serving thread, and returns once it is live. A refusal is a RedoubtError. */
  importFile(file: string, options: { via: "watch" | "sync" }): Promise<void>;
  /** Shows a standing problem in `status` until it is set to undefined. */
  setWarning(topic: string, message: string | undefined): void;
}

/** Takes the data directory's server lock, verifies and loads the live snapshot, and follows it from then on. */
export async function startAppliance(dataDir: string, options: ApplianceOptions): Promise<RunningAppliance> {
  const lock = new ServerLock(dataDir);
  await lock.ensure();
  const server = new Server(resolve(dataDir), lock, options);
  try {
    await server.start();
    return server;
  } catch (error) {
    await server.close();
    throw error;
  }
}

class Server implements RunningAppliance {
  readonly #live: Live;
  readonly #history: () => Promise<History>;
  readonly #runJob: JobRunner;
  readonly #stop = new AbortController();
  /** Jobs and swaps take turns, so that the ledger is always that of the snapshot being loaded. */
  readonly #jobs = new PQueue({ concurrency: 1 });
  readonly #notes = new PQueue({ concurrency: 1 });
  readonly #warnings = new Map<string, string>();
  readonly #loops: Promise<void>[] = [];
  #followed: Pick<ServerNote, "revision" | "failure"> = { revision: -1 };
  #stateVersion = "";
  #retry = { at: Infinity, afterMs: RETRY_MS.first };
  #noteIsBehind = false;
  #noteVersion = "";

  constructor(
    private readonly dataDir: string,
    private readonly serverLock: ServerLock,
    private readonly options: ApplianceOptions,
  ) {
    this.#live = new Live(
      dataDir,
      (problem) => this.#warn("allow list", problem),
      (install) => this.#warningsAbout(install),
    );
    this.#history = historyReader(dataDir);
    this.#runJob = options.runJob ?? runJobInChild;
  }

  async start(): Promise<void> {
    await clearServerNote(this.dataDir);
    await this.#follow();
    this.#poll("state", FOLLOW_MS, () => this.#jobs.add(() => this.#follow()));
    this.#poll("allow list", FOLLOW_MS, () => this.#live.followAllowList());
    this.#poll("files of the data directory", CHECK_FILES_MS, () => this.#checkFiles());
    const { watch, watchIntervalMs = WATCH_MS, log } = this.options;
    if (watch.length === 0) return;
    const watcher = new Watcher(this.dataDir, watch, { appliance: this, log });
    this.#poll("watched folders", watchIntervalMs, () => watcher.look());
  }

  #poll(what: string, everyMs: number, look: () => Promise<void>): void {
    const topic = `following ${what}`;
    this.#loops.push(poll(() => look().then(() => this.setWarning(topic, undefined)), {
      everyMs,
      signal: this.#stop.signal,
      onError: (error) => this.#warn(topic, `Cannot follow the ${what}: ${messageOf(error)}`),
    }));
  }

  async #checkFiles(): Promise<void> {
    await this.serverLock.ensure();
    if (await fileVersion(pathOf(this.dataDir, "server")) !== this.#noteVersion) await this.#writeNote();
    await this.#live.watch?.look();
    this.#warnOfDamage();
  }

  #warnOfDamage(): void {
    const { install, watch } = this.#live;
    const indexes = `The indexes of snapshot ${install?.id} are damaged. Requests that need the damaged part get 503 ` +
      "until they are built again. Check the disk.";
    const source = `The database or manifest of snapshot ${install?.id} is damaged. Answers are still right, but a ` +
      'restart would lose this snapshot. Check the disk, then run "redoubt snapshot import" on its file.';
    this.#warn("indexes", watch?.hasDamagedIndexes ? indexes : undefined);
    this.#warn("source", watch?.hasDamagedSource ? source : undefined);
  }

  /** Serves what the state file names, if that has changed, is damaged, or failed earlier and is due another try. */
  async #follow(): Promise<void> {
    const version = await fileVersion(pathOf(this.dataDir, "state"));
    const starting = this.#stateVersion === "";
    const isNewlyDamaged = this.isDamaged() && this.#followed.failure === undefined;
    if (version !== this.#stateVersion || isNewlyDamaged || performance.now() >= this.#retry.at) {
      this.#warnOfDamage();
      const { revision, kept: [wanted] } = await readState(this.dataDir);
      let failure: string | undefined;
      if (starting || !this.#isServing(wanted?.folder)) failure = await this.#load().catch(messageOf);
      if (this.#stop.signal.aborted) return;
      const afterMs = failure ? Math.min(2 * this.#retry.afterMs, RETRY_MS.most) : RETRY_MS.first;
      this.#retry = { at: failure ? performance.now() + this.#retry.afterMs : Infinity, afterMs };
      [this.#stateVersion, this.#followed, this.#noteIsBehind] = [version, { revision, failure }, true];
      this.#warn("load", failure && `The live snapshot is not being served. ${failure}`);
    }
    if (this.#noteIsBehind) await this.#writeNote();
  }

  #isServing(folder: string | undefined): boolean {
    return folder === this.#live.install?.folder && !this.isDamaged();
  }

  /** Returns why what is served is not the live snapshot, if it is not. */
  async #load(): Promise<string | undefined> {
    const { dataDir, options: { log } } = this;
    const job = { kind: "prepare", dataDir, serving: this.#live.served !== undefined } as const;
    const { folder, warnings, failure } = await this.#runJob(job, this.#stop.signal);
    this.#warn("recovery", warnings.join(" ") || undefined);
    if (folder === undefined && this.isDamaged()) return 'No snapshot is installed. Run "redoubt snapshot import".';
    if (folder === undefined || this.#isServing(folder)) return failure;
    const install = await readInstall(dataDir, folder);
    if (!install) return `Its folder "${folder}" changed while it was being loaded.`;
    await this.#live.swapTo(install);
    this.#warnOfDamage();
    log("info", "Serving a snapshot", { snapshot: install.id, sequence: install.manifest.sequence });
    for (const warning of await warningsAbout(dataDir, install, Date.now())) log("warn", warningText(warning));
    return failure;
  }

  /** A newer snapshot that could not be loaded matters to every answer from the older one. */
  async #warningsAbout(install: Install): Promise<Warning[]> {
    const noticed = (notice: string | undefined): Warning[] => notice ? [{ code: "data_directory", notice }] : [];
    const standing = await warningsForScans(this.dataDir, install, Date.now()).catch((error) =>
      noticed(messageOf(error))
    );
    return [...noticed(this.#warnings.get("load")), ...standing];
  }

  /** A note that can't be written, as on a full disk, is tried again at the next look. */
  #writeNote(): Promise<void> {
    return this.#notes.add(async () => {
      if (this.#stop.signal.aborted) return;
      this.#noteIsBehind = false;
      const note = { pid: process.pid, ...this.#followed, warnings: [...this.#warnings.values()] };
      await writeServerNote(this.dataDir, note).catch(() => this.#noteIsBehind = true);
      this.#noteVersion = await fileVersion(pathOf(this.dataDir, "server"));
    });
  }

  #warn(topic: string, message: string | undefined): void {
    if (message !== undefined && message !== this.#warnings.get(topic)) this.options.log("error", message);
    this.setWarning(topic, message);
  }

  setWarning(topic: string, message: string | undefined): void {
    if (message === this.#warnings.get(topic)) return;
    if (message === undefined) this.#warnings.delete(topic);
    else this.#warnings.set(topic, message);
    void this.#writeNote();
  }

  current(): Served | undefined {
    return this.#live.served;
  }

  isDamaged(): boolean {
    return this.#live.watch?.hasDamagedIndexes ?? false;
  }

  async status(): Promise<Status> {
    const history = await this.#history();
    const { install, served } = this.#live;
    const live = install && served && { install, asOf: served.changes.asOf, ips: served.ips };
    this.#warnOfDamage();
    const status = await composeStatus(this.dataDir, {
      live,
      history,
      warnings: [...this.#warnings.values()],
      now: Date.now(),
    });
    return { ...status, ready: status.ready && !this.isDamaged() };
  }

  importFile(file: string, { via }: { via: "watch" | "sync" }): Promise<void> {
    return this.#jobs.add(async () => {
      const { dataDir } = this;
      await this.#runJob({ kind: "import", dataDir, file, via }, this.#stop.signal).catch(async (error) => {
        if (codeOf(error) !== "worker_failed" || this.#stop.signal.aborted) throw error;
        // A job that died has recorded nothing.
        const refusal = refusalOf(error, "import", file);
        await auditRefusal(dataDir, refusal, { via, file, sequence: null });
        throw refusal;
      });
      await this.#follow();
      const { failure } = this.#followed;
      if (failure) throw new RedoubtError("not_served", `"${file}" is installed, but cannot be served: ${failure}`);
    });
  }

  async close(): Promise<void> {
    if (this.#stop.signal.aborted) return;
    this.#stop.abort();
    await Promise.all([...this.#loops, this.#jobs.onIdle(), this.#notes.onIdle()]);
    this.#live.close();
    await clearServerNote(this.dataDir).finally(() => this.serverLock.release());
  }
}
