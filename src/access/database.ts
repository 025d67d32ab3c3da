import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Client, createClient, type InStatement, type Transaction } from "@libsql/client";
import { z } from "zod";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { createOwnerOnly, lock } from "../io/mod.ts";
import {
  type KeyRecord,
  keyRecordSchema,
  type KeyState,
  noUsage,
  type Slot,
  type Usage,
  usageSchema,
} from "./record.ts";

const SCHEMA_VERSION = 1;

/** Above this, a number is damage and no later release's format. */
const HIGHEST_PLAUSIBLE_VERSION = 100;

const SCHEMA = [
  "CREATE TABLE IF NOT EXISTS api_key (id TEXT PRIMARY KEY, record TEXT NOT NULL)",
  "CREATE TABLE IF NOT EXISTS usage (key_id TEXT PRIMARY KEY, record TEXT NOT NULL)",
  `CREATE TABLE IF NOT EXISTS slot (
    key_id TEXT NOT NULL, system TEXT NOT NULL, first_seen INTEGER NOT NULL, last_seen INTEGER NOT NULL,
    UNIQUE (key_id, system))`,
  `PRAGMA user_version = ${SCHEMA_VERSION}`,
];

const BUSY_TIMEOUT_MS = 20_000;

/** What follows the database's name in the names of its files. */
export const DATABASE_SUFFIXES = ["", "-wal", "-shm"];

export function databaseFile(dataDir: string): string {
  return resolve(dataDir, "access.db");
}

/** Held by whoever changes keys or replaces the database's files. A server saves usage without it. */
export function lockKeys(dataDir: string): Promise<Disposable> {
  const file = resolve(dataDir, "access.lock");
  createOwnerOnly(file);
  return lock(file);
}

/** Opens the keys' file in an existing data directory, creating it owner-only if need be. */
export async function openDatabase(dataDir: string, check?: (client: Client) => Promise<void>): Promise<Client> {
  const file = databaseFile(dataDir);
  let client: Client | undefined;
  try {
    createOwnerOnly(file);
    client = createClient({ url: pathToFileURL(file).href, concurrency: 1, timeout: BUSY_TIMEOUT_MS });
    await prepareSchema(client);
    await check?.(client);
    return client;
  } catch (cause) {
    client?.close();
    const advice = isDamage(cause) ? '. It is damaged: run "redoubt restore", or remove it and make new keys.' : "";
    const message = `Cannot open the API keys in "${file}": ${messageOf(cause)}${advice}`;
    throw new RedoubtError("keys_unreadable", message, { cause });
  }
}

/** Throws unless every page and record of the database can be read. */
export async function requireIntact(client: Client): Promise<void> {
  const verdict = (await client.execute("PRAGMA integrity_check(1)")).rows[0]![0];
  if (verdict !== "ok") throw new RedoubtError("SQLITE_CORRUPT", String(verdict));
  await readKeys(client);
}

/** Whether the error, or one that caused it, shows wrong content, and not a lock, a full disk or a lack of permission. */
export function isDamage(error: unknown): boolean {
  if (error instanceof SyntaxError || error instanceof z.ZodError) return true;
  if (/^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(codeOf(error) ?? "")) return true;
  return error instanceof Error && isDamage(error.cause);
}

async function prepareSchema(client: Client): Promise<void> {
  const version = await pragma(client, "user_version");
  if (version < 0 || version > HIGHEST_PLAUSIBLE_VERSION) {
    throw new RedoubtError("SQLITE_CORRUPT", "its header is garbled");
  }
  if (version > SCHEMA_VERSION) {
    throw new Error(`its format ${version} is newer than this release's ${SCHEMA_VERSION}. Upgrade Redoubt.`);
  }
  if (version === SCHEMA_VERSION) return;
  await client.execute("PRAGMA journal_mode = WAL");
  await client.batch(SCHEMA, "write");
}

export async function pragma(client: Client, name: "user_version" | "data_version"): Promise<number> {
  return Number((await client.execute(`PRAGMA ${name}`)).rows[0]![0]);
}

/** Every key, oldest first. */
export async function readKeys(database: Client | Transaction): Promise<KeyState[]> {
  const [keys, usages, slots] = await database.batch([
    "SELECT record FROM api_key ORDER BY rowid",
    "SELECT key_id, record FROM usage",
    "SELECT key_id, system, first_seen, last_seen FROM slot ORDER BY rowid",
  ]);
  const states = new Map<unknown, KeyState>();
  for (const row of keys!.rows) {
    const record = keyRecordSchema.parse(JSON.parse(String(row.record)));
    states.set(record.id, { record, usage: noUsage(), slots: [] });
  }
  for (const row of usages!.rows) {
    const state = states.get(row.key_id);
    if (state) state.usage = usageSchema.parse(JSON.parse(String(row.record)));
  }
  for (const { key_id, system, first_seen, last_seen } of slots!.rows) {
    const slot = { system: JSON.parse(String(system)), first_seen: Number(first_seen), last_seen: Number(last_seen) };
    states.get(key_id)?.slots.push(slot);
  }
  return [...states.values()];
}

export function saveKey(record: KeyRecord): InStatement {
  return {
    sql: "INSERT INTO api_key VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record",
    args: [record.id, JSON.stringify(record)],
  };
}

export function saveUsage(keyId: string, usage: Usage): InStatement {
  return { sql: "INSERT OR REPLACE INTO usage VALUES (?, ?)", args: [keyId, JSON.stringify(usage)] };
}

// A system's name is a client's text. As JSON it comes back as it went in, NUL and lone surrogates included.

export function insertSlot(keyId: string, slot: Slot): InStatement {
  return {
    sql: "INSERT OR IGNORE INTO slot VALUES (?, ?, ?, ?)",
    args: [keyId, JSON.stringify(slot.system), slot.first_seen, slot.last_seen],
  };
}

/** Does nothing to a slot that a command has freed meanwhile. */
export function touchSlot(keyId: string, slot: Slot): InStatement {
  return {
    sql: "UPDATE slot SET last_seen = ? WHERE key_id = ? AND system = ?",
    args: [slot.last_seen, keyId, JSON.stringify(slot.system)],
  };
}

export function deleteSlot(keyId: string, slot: Slot): InStatement {
  return { sql: "DELETE FROM slot WHERE key_id = ? AND system = ?", args: [keyId, JSON.stringify(slot.system)] };
}

/** Runs `job` under the write lock, and commits unless it throws. */
export async function writing<T>(client: Client, job: (transaction: Transaction) => Promise<T>): Promise<T> {
  const transaction = await client.transaction("deferred");
  try {
    // A prepared statement that finds the file locked, as the BEGIN of a "write" transaction can, is never reset. Its
    // connection would then see the old keys for good. A script is always finalised, so one takes the lock.
    await transaction.executeMultiple("DELETE FROM usage WHERE 0");
    const result = await job(transaction);
    await transaction.commit();
    return result;
  } finally {
    transaction.close();
  }
}
