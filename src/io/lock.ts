/**
 * Locks between processes. Each is an exclusive libSQL transaction on an empty file, which is a kernel lock on every
 * runtime: however its holder ends, `kill -9` included, it is free at once, and no stale lock is ever left to clear.
 */
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";

const RETRY_MS = 25;

/** Runs `sql` on the file and returns the open connection; undefined if another connection's lock is in the way. */
function attempt(file: string, sql: string): Database.Database | undefined {
  const db = new Database(file, { timeout: 0 });
  try {
    db.exec(sql);
    return db;
  } catch (error) {
    db.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}

/** Takes the lock if it is free. Keep a reference to the result: garbage collection releases the lock. */
export function tryLock(file: string): Disposable | undefined {
  const db = attempt(file, "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  return db && {
    [Symbol.dispose]() {
      if (!db.open) return;
      db.exec("ROLLBACK");
      db.close();
    },
  };
}

/** Waits for the lock, without blocking. `onWait` is called before each pause, and may throw to give up. */
export async function lock(file: string, onWait?: (waitedMs: number) => void): Promise<Disposable> {
  for (let waited = 0;; waited += RETRY_MS) {
    const held = tryLock(file);
    if (held) return held;
    onWait?.(waited);
    await sleep(RETRY_MS);
  }
}

/** Whether anyone holds the lock, whose file must exist. Two callers that only ask do not block each other. */
export function isLocked(file: string): boolean {
  const db = attempt(file, "PRAGMA schema_version");
  db?.close();
  return db === undefined;
}
