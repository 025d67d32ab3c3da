/** What a restore does with the kept systems. */
import { dirname } from "node:path";
import type { Client } from "@libsql/client";
import { lock } from "../io/mod.ts";
import { type AuditEvent, readAuditEvents, replaceDatabase } from "../store/mod.ts";
import { createSiteFile, openDatabase, siteFiles } from "./database.ts";
import { loadState } from "./load.ts";
import { isoOf } from "./state.ts";
import { Storage } from "./storage.ts";
import { withTrend } from "./trend.ts";

/** These rows never change, so a file that has the last of each is the backup's own file at a later time. */
const LAST_ROWS = {
  event: ["sequence", "at || record"],
  decision: ["id", "record ->> 'created_at'"],
};

/** Keeps the directory's file if it is whole and has all that the backup has. Returns what the operator must know. */
export async function restoreSite(dataDir: string, file: string, events: AuditEvent[]): Promise<string[]> {
  const { database, lock: lockFile } = siteFiles(dataDir);
  {
    createSiteFile(dataDir, lockFile);
    using _held = await lock(lockFile);
    if (await continues(dataDir, dirname(file))) {
      return [
        "The kept systems here are whole and no older than the backup's, so they stay. " +
        `To go back to the backup's, move "${database}" away and restore again.`,
      ];
    }
    await replaceDatabase(database, file);
  }
  const storage = new Storage(dataDir, Date.now);
  try {
    const { changedAt } = await storage.read();
    await removeAgain(storage, events.filter(({ at }) => at >= isoOf(changedAt)));
    const decided = (all: AuditEvent[]): number =>
      all.filter(({ event }) => event === "decision_made" || event === "vex_imported").length;
    const lost = decided(events) - decided(await readAuditEvents(dirname(file)));
    return lost <= 0 ? [] : [
      `Decisions were made after the backup, and are lost. The audit log has them, on ${lost} of its lines.`,
    ];
  } finally {
    await storage.close();
  }
}

async function continues(dataDir: string, backupDir: string): Promise<boolean> {
  const backup = await openDatabase(backupDir, { create: false });
  let here: Client | undefined;
  try {
    here = await openDatabase(dataDir, { create: false });
    if (!here || (await here.execute("PRAGMA integrity_check(1)")).rows[0]![0] !== "ok") return false;
    const { changedAt } = await loadState(here);
    if (!backup) return true;
    for (const [table, [key, value]] of Object.entries(LAST_ROWS)) {
      const [last] = (await backup.execute(`SELECT ${key}, ${value} FROM ${table} ORDER BY 1 DESC LIMIT 1`)).rows;
      const same = last && await here.execute(`SELECT ${value} FROM ${table} WHERE ${key} = ?`, [last[0]!]);
      if (last && same!.rows[0]?.[0] !== last[1]) return false;
    }
    return changedAt >= Number((await backup.execute("SELECT value FROM meta WHERE name = 'changed_at'")).rows[0]?.[0]);
  } catch {
    return false;
  } finally {
    here?.close();
    backup?.close();
  }
}

/** A decision that came back would hide a finding that someone had reopened. */
function removeAgain(storage: Storage, later: AuditEvent[]): Promise<void> {
  return storage.write((edit) => () =>
    withTrend(edit, edit.state.systems.values(), () => {
      for (const { event, decision_id = 0, at, by } of later) {
        const decision = event === "decision_removed" && edit.state.decisions.get(decision_id);
        if (!decision || decision.ended_at) continue;
        edit.saveDecision({ ...decision, ended_at: at, ended_by: by, ended_because: "removed" });
      }
    })
  );
}
