/** A consistent copy of all that the site made, and of the live snapshot, taken beside a running server or not. */
import { existsSync } from "node:fs";
import { copyFile, readdir, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import Database from "libsql";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { allowListPath, lastGoodAllowList } from "./allow_list.ts";
import { audit, type AuditEvent } from "./audit.ts";
import { BACKUP_HEADER, HEADER_ENTRY, packBackup, stagingFolder } from "./backup_file.ts";
import { pathOf } from "./data_dir.ts";
import { lockForChange } from "./import.ts";
import { readWholeLive } from "./recover.ts";
import { readState } from "./state.ts";

const BUSY_TIMEOUT_MS = 20_000;

/** A libSQL file in the data directory. */
export interface SiteDatabase {
  name: string;
  /** Joins the backup's file with what is there, given the audit log of both. It may return warnings. */
  merge(dataDir: string, file: string, events: AuditEvent[]): Promise<string[] | void>;
}

export interface BackupOptions {
  databases: SiteDatabase[];
  /** The backup's name, for the audit log. */
  file: string;
  write: (chunks: AsyncIterable<Uint8Array>) => Promise<void>;
}

/** Returns the id of the snapshot in the backup, if one is. An import waits until the backup has ended. */
export async function backUp(
  dataDir: string,
  { databases, file, write }: BackupOptions,
): Promise<{ snapshot: string | null; warnings: string[] }> {
  using _lock = await lockForChange(dataDir);
  await using staging = await stagingFolder(dataDir);
  const warnings: string[] = [];
  const files = new Map<string, string>();
  const stage = async (path: string, make: (copy: string) => unknown): Promise<void> => {
    const name = relative(dataDir, path);
    await make(join(staging.path, name));
    files.set(name, join(staging.path, name));
  };
  const stageText = (path: string, text: string): Promise<void> => stage(path, (copy) => writeFile(copy, text));
  const stageCopy = (path: string): Promise<void> =>
    stage(path, (copy) => copyFile(path, copy)).catch((error) => {
      if (codeOf(error) !== "ENOENT") throw error;
    });

  await stageText(join(dataDir, HEADER_ENTRY), JSON.stringify({ ...BACKUP_HEADER, created_at: new Date() }));
  for (const path of databases.map(({ name }) => join(dataDir, name)).filter(existsSync)) {
    await stage(path, (copy) => copyDatabase(path, copy));
  }
  const allowList = await lastGoodAllowList(dataDir, (warning) => warnings.push(warning));
  if (allowList !== "") await stageText(allowListPath(dataDir), `${allowList}\n`);
  for (const folder of [pathOf(dataDir, "trust"), pathOf(dataDir, "ledger")]) {
    for (const name of await readdir(folder)) if (!name.startsWith(".")) await stageCopy(join(folder, name));
  }
  const state = await readState(dataDir);
  await stageText(pathOf(dataDir, "state"), JSON.stringify(state));
  // Last, so that it has a line for every change in the other files.
  await stageCopy(pathOf(dataDir, "audit"));

  const live = await readWholeLive(dataDir);
  if (live) {
    // Its files never change, and the indexes can be built again.
    for (const entry of await readdir(dirname(live.payload), { withFileTypes: true })) {
      const path = join(dirname(live.payload), entry.name);
      if (entry.isFile() && !entry.name.startsWith(".")) files.set(relative(dataDir, path), path);
    }
  } else if (state.kept.length > 0) {
    warnings.push("The live snapshot is damaged, so the backup holds none. Import it again, and take another backup.");
  }
  await packBackup(files, write);
  await audit(dataDir, "backup_written", { file });
  return { snapshot: live?.id ?? null, warnings };
}

/** One transaction's view of the database, whoever is writing to it. */
function copyDatabase(file: string, copy: string): void {
  const database = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    database.exec(`VACUUM INTO '${copy.replaceAll("'", "''")}'`);
  } catch (cause) {
    throw new RedoubtError("backup_failed", `Cannot back up "${file}": ${messageOf(cause)}`, { cause });
  } finally {
    database.close();
  }
}
