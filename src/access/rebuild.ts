/** Makes the database afresh from all that is still known, after damage, a swap of its files, or a restore. */
import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf } from "../base/mod.ts";
import {
  DATABASE_SUFFIXES,
  databaseFile,
  insertSlot,
  isDamage,
  lockKeys,
  openDatabase,
  readKeys,
  saveKey,
  saveUsage,
  writing,
} from "./database.ts";
import { readKeyCopy, writeKeyCopy } from "./key_copy.ts";
import { mergeKeys } from "./merge.ts";
import { type KeyRecord, type KeyState, noUsage, recordsOf } from "./record.ts";

interface Known {
  /** What a running server holds in memory. Its usage is newer than the file's. */
  held?: KeyState[];
  /** What a backup holds. Its usage is older than the file's. */
  backedUp?: KeyState[];
}

/**
 * The new database has new files, so that no journal of the old one is ever applied to it, and a connection that is
 * still open can do no harm. The caller holds the keys' lock.
 */
export async function rebuildDatabase(dataDir: string, { held = [], backedUp }: Known = {}): Promise<void> {
  // The journal may be the newest part of the file, or belong to one that this file replaced.
  const states = [...held, ...await salvage(dataDir, ["", "-wal"]), ...await salvage(dataDir, [""]), ...backedUp ?? []];
  const copy = await readKeyCopy(dataDir);
  const keys = mergeKeys([...recordsOf(states), ...copy?.keys ?? []]);
  await writeKeyCopy(dataDir, { keys, repaired_at: backedUp ? undefined : Date.now() });
  for (const suffix of DATABASE_SUFFIXES) await rm(databaseFile(dataDir) + suffix, { force: true });
  const newest = new Map(states.reverse().map((state) => [state.record.id, state]));
  const statements = keys.flatMap((record) => {
    const { usage, slots } = newest.get(record.id) ?? { usage: noUsage(), slots: [] };
    return [saveKey(record), saveUsage(record.id, usage), ...slots.map((slot) => insertSlot(record.id, slot))];
  });
  const client = await openDatabase(dataDir);
  await writing(client, (transaction) => transaction.batch(statements)).finally(() => client.close());
}

/** The keys that can still be read from a copy of these files of the database. */
async function salvage(dataDir: string, suffixes: string[]): Promise<KeyState[]> {
  const folder = await mkdtemp(join(dataDir, ".access-"));
  try {
    for (const suffix of suffixes) await copyFile(databaseFile(dataDir) + suffix, databaseFile(folder) + suffix);
    return await readFolder(folder);
  } catch (error) {
    // A journal can go at any moment: libSQL folds it into the file when a closed connection is collected.
    if (isDamage(error) || codeOf(error) === "ENOENT") return [];
    throw error;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function readFolder(folder: string): Promise<KeyState[]> {
  const client = await openDatabase(folder);
  return await readKeys(client).finally(() => client.close());
}

/** Adds the keys in a backup's `access.db` to those here, and revokes those in `revokedIds`. No server may be running. */
export async function restoreKeys(dataDir: string, file: string, revokedIds: ReadonlySet<string>): Promise<void> {
  const withRevocation = (record: KeyRecord): KeyRecord =>
    revokedIds.has(record.id) ? { ...record, revoked_at: record.revoked_at ?? Date.now() } : record;
  const backedUp = (await readFolder(dirname(file))).map((key) => ({ ...key, record: withRevocation(key.record) }));
  using _lock = await lockKeys(dataDir);
  await rebuildDatabase(dataDir, { backedUp });
}
