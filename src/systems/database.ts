/** The file `systems.db`: its tables, their migrations, and opening it. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type Client, createClient } from "@libsql/client";
import { isFullDisk, messageOf, RedoubtError } from "../base/mod.ts";
import { createOwnerOnly } from "../io/mod.ts";
import { handOver, writeDataFile } from "../store/mod.ts";

/** Each brings the file from the version before it to the next. A released one never changes. */
const MIGRATIONS: string[][] = [[
  "CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID",
  `CREATE TABLE judging (
    id INTEGER PRIMARY KEY, snapshot TEXT NOT NULL, release TEXT NOT NULL, built_at TEXT NOT NULL,
    program TEXT NOT NULL, at INTEGER NOT NULL, contents TEXT NOT NULL)`,
  `CREATE TABLE system (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, tags TEXT NOT NULL, key_id TEXT, created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL, is_told_stale INTEGER NOT NULL)`,
  `CREATE TABLE part (
    system_id INTEGER NOT NULL, name TEXT NOT NULL, updated_at INTEGER NOT NULL, package_ids TEXT NOT NULL,
    about TEXT NOT NULL, PRIMARY KEY (system_id, name))`,
  `CREATE TABLE inventory (
    system_id INTEGER NOT NULL, part TEXT NOT NULL, components BLOB NOT NULL, PRIMARY KEY (system_id, part))`,
  `CREATE TABLE change (
    system_id INTEGER NOT NULL, at INTEGER NOT NULL, added_ids TEXT NOT NULL, removed_ids TEXT NOT NULL,
    PRIMARY KEY (system_id, at)) WITHOUT ROWID`,
  `CREATE TABLE package (
    id INTEGER PRIMARY KEY, component TEXT NOT NULL, context TEXT NOT NULL, replaced_ids TEXT NOT NULL,
    notes TEXT NOT NULL)`,
  `CREATE TABLE flaw (
    id TEXT PRIMARY KEY, epss REAL NOT NULL, cisa_kev INTEGER NOT NULL, has_exploit INTEGER NOT NULL) WITHOUT ROWID`,
  "CREATE TABLE detail (id INTEGER PRIMARY KEY, row TEXT NOT NULL)",
  `CREATE TABLE finding (
    package_id INTEGER NOT NULL, detail_id INTEGER NOT NULL, found_at INTEGER NOT NULL, closed_at INTEGER,
    unverified_since INTEGER, is_inherited INTEGER NOT NULL, PRIMARY KEY (package_id, detail_id)) WITHOUT ROWID`,
  "CREATE TABLE decision (id INTEGER PRIMARY KEY, record TEXT NOT NULL)",
  `CREATE TABLE event (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, type TEXT NOT NULL, system TEXT, record TEXT NOT NULL)`,
  "CREATE INDEX event_by_type ON event (type)",
  "CREATE INDEX event_by_system ON event (system) WHERE system IS NOT NULL",
  `CREATE TABLE trend (
    system_id INTEGER NOT NULL, day TEXT NOT NULL, open INTEGER NOT NULL, cisa_kev INTEGER NOT NULL,
    critical INTEGER NOT NULL, high INTEGER NOT NULL, PRIMARY KEY (system_id, day)) WITHOUT ROWID`,
]];

const BUSY_TIMEOUT_MS = 20_000;

export function siteFiles(dataDir: string): Record<"database" | "lock" | "marker", string> {
  const path = (name: string): string => resolve(dataDir, name);
  return { database: path("systems.db"), lock: path("systems.lock"), marker: path("systems.kept") };
}

export function createSiteFile(dataDir: string, file: string): void {
  if (createOwnerOnly(file)) handOver(dataDir, file);
}

/** Undefined if the site has kept nothing yet, unless `create` asks for the file. */
export async function openDatabase(dataDir: string, { create }: { create: boolean }): Promise<Client | undefined> {
  const { database, marker } = siteFiles(dataDir);
  // A lost file must not read as a site with no findings.
  const lost = (): Error =>
    new Error(`it is gone or empty. To start again with no systems, remove "${marker}" and this file`);
  if (!existsSync(database) && existsSync(marker)) throw lost();
  if (!existsSync(database) && !create) return undefined;
  createSiteFile(dataDir, database);
  const client = createClient({ url: pathToFileURL(database).href, concurrency: 1, timeout: BUSY_TIMEOUT_MS });
  try {
    const version = Number((await client.execute("PRAGMA user_version")).rows[0]![0]);
    if (version === 0 && existsSync(marker)) throw lost();
    if (version > MIGRATIONS.length) {
      const message = `"${database}" has format ${version}, newer than this release reads. Upgrade Redoubt.`;
      throw new RedoubtError("systems_unavailable", message);
    }
    if (version === 0 && !create) return void client.close();
    // With a rollback journal, only this level makes the commit itself outlast a power cut.
    await client.execute("PRAGMA synchronous = EXTRA");
    if (version < MIGRATIONS.length) {
      await client.batch([...MIGRATIONS.slice(version).flat(), `PRAGMA user_version = ${MIGRATIONS.length}`], "write");
    }
    if (!existsSync(marker)) await writeDataFile(dataDir, marker, "");
    return client;
  } catch (error) {
    client.close();
    throw error;
  }
}

/** Any failure of the file, in words that say what to do. */
export function databaseError(dataDir: string, cause: unknown): RedoubtError {
  if (cause instanceof RedoubtError && !isFullDisk(cause)) return cause;
  const { database } = siteFiles(dataDir);
  if (isFullDisk(cause)) {
    return new RedoubtError("disk_full", `The disk of "${database}" is full. Nothing was changed. Free some space.`);
  }
  const message = `Cannot use the kept systems in "${database}": ${messageOf(cause)}. ` +
    'If the file is damaged or lost, run "redoubt restore".';
  return new RedoubtError("systems_unavailable", message, { cause });
}
