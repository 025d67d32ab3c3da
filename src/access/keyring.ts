import { statSync } from "node:fs";
import type { Client } from "@libsql/client";
import { codeOf, type Log, messageOf } from "../base/mod.ts";
import { DEFAULT_RATE, SANDBOX_KEY } from "../model/mod.ts";
import { Account } from "./account.ts";
import {
  DATABASE_SUFFIXES,
  databaseFile,
  isDamage,
  lockKeys,
  openDatabase,
  pragma,
  readKeys,
  writing,
} from "./database.ts";
import { editKeys, repairNotice } from "./edit.ts";
import { keyCopyFile, readKeyCopy } from "./key_copy.ts";
import { isBehind } from "./merge.ts";
import { rebuildDatabase } from "./rebuild.ts";
import {
  ENDED,
  endsFirst,
  isInForce,
  isPastOverlap,
  type KeyRecord,
  noUsage,
  recordsOf,
  type Secret,
} from "./record.ts";
import { hashSecret } from "./secret.ts";

/** How often usage is written and commands' changes are read. */
const SYNC_INTERVAL_MS = 200;

/** libSQL blocks the thread while it waits for a command's lock. Trying again later is cheaper. */
const BUSY_TIMEOUT_MS = 5;
const CLOSING_BUSY_TIMEOUT_MS = 5000;

const SANDBOX_RECORD: KeyRecord = {
  id: "sandbox",
  name: "",
  plan: "pro",
  credits: "unlimited",
  grant: "",
  monthly_cap: "unlimited",
  slots: 0,
  rate: DEFAULT_RATE,
  created_at: 0,
  updated_at: 0,
  revision: 1,
  revoked_at: null,
  secrets: [],
};

interface Credential {
  account: Account;
  secret: Secret;
}

export interface KeyringOptions {
  /** Whether the published sandbox key is taken. */
  sandbox: boolean;
  log: Log;
  now?: () => number;
}

/** A server's keys, held in memory and kept in step with their file. */
export class Keyring {
  /** The account of the sandbox key, unless that is switched off. */
  readonly sandbox: Account | undefined;
  readonly #dataDir: string;
  #client!: Client;
  /** Identifies the files that `#client` has open. */
  #files = "";
  readonly #log: Log;
  readonly #now: () => number;
  readonly #accounts = new Map<string, Account>();
  #byHash = new Map<string, Credential>();
  /** Keys seen since the last reload, so that each is hashed once. */
  #byText = new Map<string, Credential>();
  /** That of the database and its copy, as last loaded. */
  #version = "";
  #queue: Promise<void> = Promise.resolve();
  #timer: ReturnType<typeof setInterval> | undefined;
  #problems = new Map<string, string>();

  private constructor(dataDir: string, { sandbox, log, now = Date.now }: KeyringOptions) {
    this.#dataDir = dataDir;
    this.#log = log;
    this.#now = now;
    this.sandbox = sandbox ? new Account({ record: SANDBOX_RECORD, usage: noUsage(), slots: [] }, now()) : undefined;
  }

  /** Only one keyring may be open on a data directory: the server's. */
  static async open(dataDir: string, options: KeyringOptions): Promise<Keyring> {
    const keyring = new Keyring(dataDir, options);
    // As any command does, this repairs the database from its copy, or the copy from the database.
    await editKeys(dataDir, () => {});
    await keyring.#connect();
    await keyring.#onIntactFiles(() => keyring.#load());
    keyring.#timer = setInterval(() => keyring.sync(), SYNC_INTERVAL_MS);
    return keyring;
  }

  /** The account of a key that is in force. */
  find(key: string, now: number): Account | undefined {
    let credential = this.#byText.get(key);
    if (!credential) {
      if (key === SANDBOX_KEY) return this.sandbox;
      credential = this.#byHash.get(hashSecret(key));
      if (!credential) return undefined;
      this.#byText.set(key, credential);
    }
    return isInForce(credential.secret, now) ? credential.account : undefined;
  }

  accountOf(keyId: string): Account | undefined {
    return this.#accounts.get(keyId);
  }

  /** Why keys or usage are out of step with their file, if they are. */
  get problems(): string[] {
    return [...this.#problems.values()];
  }

  /** Reads what commands have changed, now. It never rejects. */
  refresh(): Promise<void> {
    return this.#attempt("read the API keys, so changes to them are not in effect", () => this.#load());
  }

  /** Saves usage, then refreshes. It never rejects. */
  sync(): Promise<void> {
    this.#attempt("save the API keys' usage", () => this.#save());
    this.#attempt("record the end of a rotated key's overlap", () => this.#endPastOverlaps());
    return this.refresh();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#queue;
    try {
      await this.#onIntactFiles(async () => {
        await this.#client.execute(`PRAGMA busy_timeout = ${CLOSING_BUSY_TIMEOUT_MS}`);
        await this.#save();
      });
    } finally {
      this.#client.close();
    }
  }

  /** Runs steps one at a time. A failure is logged once, and stands as a problem until that step next succeeds. */
  #attempt(what: string, step: () => Promise<void>): Promise<void> {
    const run = (): Promise<void> => this.#onIntactFiles(step);
    return this.#queue = this.#queue.then(run).then(() => void this.#problems.delete(what), (error) => {
      if (codeOf(error) === "SQLITE_BUSY" || this.#problems.has(what)) return;
      const problem = `Cannot ${what}: ${messageOf(error)}. Check the data directory's disk and permissions.`;
      this.#problems.set(what, problem);
      this.#log("error", problem);
    });
  }

  async #connect(): Promise<void> {
    this.#client = await openDatabase(this.#dataDir);
    await this.#client.execute("PRAGMA synchronous = NORMAL");
    await this.#client.execute(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    [this.#files, this.#version] = [identifyFiles(this.#dataDir), ""];
    const notice = await repairNotice(this.#dataDir);
    if (notice) this.#log("warn", notice);
  }

  /** A connection whose files were replaced would never see another command's change, so they are checked first. */
  async #onIntactFiles(step: () => Promise<void>): Promise<void> {
    if (identifyFiles(this.#dataDir) !== this.#files) await this.#rebuild();
    await step().catch(async (error) => {
      if (!isDamage(error)) throw error;
      await this.#rebuild();
      await step();
    });
  }

  async #rebuild(): Promise<void> {
    using _lock = await lockKeys(this.#dataDir);
    this.#files = "";
    const old = this.#client;
    await rebuildDatabase(this.#dataDir, { held: [...this.#accounts.values()].map(({ state }) => state) });
    await this.#connect();
    // Only now: while its files still had their names, closing would write its journal into them.
    old.close();
  }

  /** Without its copy, a command could not get past later damage to the database, even to revoke a key. */
  async #rewriteCopy(): Promise<KeyRecord[]> {
    return await editKeys(this.#dataDir, recordsOf).catch((error) => {
      if (isDamage(error)) throw error;
      return [];
    });
  }

  async #endPastOverlaps(): Promise<void> {
    const isDue = [...this.#byHash.values()].some(({ secret }) => isPastOverlap(secret, Date.now()));
    if (isDue) await editKeys(this.#dataDir, () => {});
  }

  async #save(): Promise<void> {
    const unsaved = [...this.#accounts.values()].map((account) => account.takeUnsaved());
    const statements = unsaved.flatMap((each) => each.statements);
    try {
      if (statements.length > 0) await writing(this.#client, (transaction) => transaction.batch(statements));
    } catch (error) {
      for (const each of unsaved) each.restore();
      throw error;
    }
  }

  async #load(): Promise<void> {
    // data_version moves only when another connection commits.
    const copyStats = statSync(keyCopyFile(this.#dataDir), { throwIfNoEntry: false });
    const version = `${await pragma(this.#client, "data_version")} ${copyStats?.ino} ${copyStats?.mtimeMs}`;
    if (version === this.#version) return;
    // The copy is written after the database, so it is read before: only a database that lost something is behind it.
    const copied = (await readKeyCopy(this.#dataDir))?.keys ?? await this.#rewriteCopy();
    let states = await readKeys(this.#client);
    if (isBehind(recordsOf(states), [...copied, ...[...this.#accounts.values()].map(({ record }) => record)])) {
      await this.#rebuild();
      states = await readKeys(this.#client);
    }
    const byHash = new Map<string, Credential>();
    for (const state of states) {
      const { id, secrets, revoked_at } = state.record;
      const account = this.#accounts.get(id) ?? new Account(state, this.#now());
      account.reload(state, this.#now());
      this.#accounts.set(id, account);
      for (const each of secrets) {
        const secret = revoked_at === null ? each : { hash: each.hash, expires_at: ENDED };
        // An import can bring one secret under a second id. It then ends as soon as it ends under either.
        const first = byHash.get(secret.hash) ?? { account, secret };
        byHash.set(secret.hash, { account: first.account, secret: endsFirst(first.secret, secret) });
      }
    }
    this.#byHash = byHash;
    this.#byText = new Map();
    this.#version = version;
  }
}

/**
 * Changes if a file of the database is replaced, removed or emptied. Using an emptied `-shm` would crash the process.
 */
function identifyFiles(dataDir: string): string {
  return DATABASE_SUFFIXES.map((suffix) => {
    const stats = statSync(databaseFile(dataDir) + suffix, { throwIfNoEntry: false });
    return stats && (stats.size > 0 || suffix === "-wal") ? stats.ino : "none";
  }).join();
}
