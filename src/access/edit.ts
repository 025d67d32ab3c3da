/** The one way in which commands read and change keys. It keeps the database and its copy in step. */
import type { Client, InStatement } from "@libsql/client";
import { DAY_MS } from "../base/mod.ts";
import {
  databaseFile,
  isDamage,
  lockKeys,
  openDatabase,
  readKeys,
  requireIntact,
  saveKey,
  writing,
} from "./database.ts";
import { readKeyCopy, writeKeyCopy } from "./key_copy.ts";
import { changedKeys, isBehind, mergeKeys } from "./merge.ts";
import { rebuildDatabase } from "./rebuild.ts";
import { type KeyState, recordsOf, withPastOverlapsEnded } from "./record.ts";

const REPAIR_NOTICE_MS = 7 * DAY_MS;

/** Runs `edit` on every key under the write lock, and commits the statements that it passes to `write`, or none. */
export async function editKeys<T>(
  dataDir: string,
  edit: (keys: KeyState[], write: (statement: InStatement) => void) => T,
): Promise<T> {
  using _lock = await lockKeys(dataDir);
  const client = await openOrRebuild(dataDir);
  try {
    const copy = await readKeyCopy(dataDir);
    // A revocation must outlast a power cut.
    await client.execute("PRAGMA synchronous = FULL");
    const { result, keys, wasBehind } = await writing(client, async (transaction) => {
      const stored = recordsOf(await readKeys(transaction));
      const current = mergeKeys([...stored, ...copy?.keys ?? []]).map((key) => withPastOverlapsEnded(key, Date.now()));
      await transaction.batch(changedKeys(stored, current).map(saveKey));
      const statements: InStatement[] = [];
      const result = edit(await readKeys(transaction), (statement) => statements.push(statement));
      await transaction.batch(statements);
      return { result, keys: recordsOf(await readKeys(transaction)), wasBehind: isBehind(stored, copy?.keys ?? []) };
    });
    if (!copy || wasBehind || changedKeys(copy.keys, keys).length > 0) {
      // The change is saved, so a full disk must not make it look failed. The next command writes the copy.
      await writeKeyCopy(dataDir, { keys, repaired_at: wasBehind ? Date.now() : copy?.repaired_at }).catch(() => {});
    }
    return result;
  } finally {
    client.close();
  }
}

/** Without a copy to rebuild it from, a damaged database is left as it is, and refused. */
async function openOrRebuild(dataDir: string): Promise<Client> {
  try {
    return await openDatabase(dataDir, requireIntact);
  } catch (error) {
    if (!isDamage(error) || !await readKeyCopy(dataDir)) throw error;
    await rebuildDatabase(dataDir);
    return await openDatabase(dataDir);
  }
}

/** What the operator should know for a week after the database had to be repaired. */
export async function repairNotice(dataDir: string): Promise<string | undefined> {
  const at = (await readKeyCopy(dataDir))?.repaired_at;
  if (at === undefined || Math.abs(Date.now() - at) > REPAIR_NOTICE_MS) return undefined;
  return `"${databaseFile(dataDir)}" was found lost, damaged or replaced at ${new Date(at).toISOString()}. Every key ` +
    "and revocation was put back from its copy, but usage and slots may have been reset. Check the disk.";
}
