import type { Client } from "@libsql/client";
import { codeOf, type Log, messageOf } from "../base/mod.ts";
import { DEFAULT_RATE, SANDBOX_KEY } from "../model/mod.ts";
import { Account } from "./account.ts";
import { openDatabase, pragma, readKeys, writing } from "./database.ts";
import { earlier, ENDED, type KeyRecord, noUsage } from "./record.ts";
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
  expiresAt: number | null;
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
  readonly #client: Client;
  readonly #log: Log;
  readonly #now: () => number;
  readonly #accounts = new Map<string, Account>();
  #byHash = new Map<string, Credential>();
  /** Keys seen since the last reload, so that each is hashed once. */
  #byText = new Map<string, Credential>();
  #dataVersion: number | undefined;
  #queue: Promise<void> = Promise.resolve();
  #timer: ReturnType<typeof setInterval> | undefined;
  #problems = new Map<string, string>();

  private constructor(client: Client, { sandbox, log, now = Date.now }: KeyringOptions) {
    this.#client = client;
    this.#log = log;
    this.#now = now;
    this.sandbox = sandbox ? new Account({ record: SANDBOX_RECORD, usage: noUsage(), slots: [] }, now()) : undefined;
  }

  /** Only one keyring may be open on a data directory: the server's. */
  static async open(dataDir: string, options: KeyringOptions): Promise<Keyring> {
    const client = await openDatabase(dataDir);
    const keyring = new Keyring(client, options);
    await keyring.#load();
    await client.execute("PRAGMA synchronous = NORMAL");
    await client.execute(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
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
    const { account, expiresAt } = credential;
    return expiresAt === null || (expiresAt !== ENDED && now < expiresAt) ? account : undefined;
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
    return this.refresh();
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#queue;
    try {
      await this.#client.execute(`PRAGMA busy_timeout = ${CLOSING_BUSY_TIMEOUT_MS}`);
      await this.#save();
    } finally {
      this.#client.close();
    }
  }

  /** Runs steps one at a time. A failure is logged once, and stands as a problem until that step next succeeds. */
  #attempt(what: string, step: () => Promise<void>): Promise<void> {
    return this.#queue = this.#queue.then(step).then(() => void this.#problems.delete(what), (error) => {
      if (codeOf(error) === "SQLITE_BUSY" || this.#problems.has(what)) return;
      const problem = `Cannot ${what}: ${messageOf(error)}. Check the data directory's disk and permissions.`;
      this.#problems.set(what, problem);
      this.#log("error", problem);
    });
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
    // It moves only when another connection commits.
    const dataVersion = await pragma(this.#client, "data_version");
    if (dataVersion === this.#dataVersion) return;
    const byHash = new Map<string, Credential>();
    for (const state of await readKeys(this.#client)) {
      const { id, secrets, revoked_at } = state.record;
      const account = this.#accounts.get(id) ?? new Account(state, this.#now());
      account.reload(state, this.#now());
      this.#accounts.set(id, account);
      for (const { hash, expires_at } of secrets) {
        // An import can bring one text under a second id. It then ends as soon as it ends under either.
        const first = byHash.get(hash) ?? { account, expiresAt: null };
        byHash.set(hash, { ...first, expiresAt: earlier(first.expiresAt, revoked_at === null ? expires_at : ENDED) });
      }
    }
    this.#byHash = byHash;
    this.#byText = new Map();
    this.#dataVersion = dataVersion;
  }
}
