/**
 * Joins a backup with whatever is left of the data directory. What was revoked or removed since stays so, wherever
 * there is still a trace of it. Each step may be repeated, so a restore that was cut short can be run again.
 */
import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { restoreLedger } from "../dataset/mod.ts";
import { lock, syncPath, tryLock } from "../io/mod.ts";
import { restoreAllowList } from "./allow_list.ts";
import { restoreAuditLog } from "./audit.ts";
import type { SiteDatabase } from "./backup.ts";
import { stagingFolder, unpackBackup } from "./backup_file.ts";
import { pathOf } from "./data_dir.ts";
import { lockForChange, makeLive } from "./import.ts";
import { adoptInstall, type Install } from "./install.ts";
import { handOver } from "./ownership.ts";
import { readWholeLive } from "./recover.ts";
import { commitState, ensureStateFile, readState, type State, withHistoryOf, withInstalled } from "./state.ts";
import { includesKey, readTrustedKeys, restoreTrust } from "./trust.ts";

export interface Restored {
  /** When the backup was made. */
  createdAt: string;
  /** The id of the snapshot that is live now. */
  snapshot: string | null;
  /** The signing keys and allow list entries that are in force again, and were not before the restore. */
  signingKeys: string[];
  allowed: string[];
  warnings: string[];
}

/** Nothing changes unless the whole backup can be read. */
export async function restore(dataDir: string, file: string, databases: SiteDatabase[]): Promise<Restored> {
  try {
    using server = tryLock(pathOf(dataDir, "serverLock"));
    if (!server) throw new RedoubtError("already_serving", `a server is running on "${dataDir}". Stop it first.`);
    using _lock = await lockForChange(dataDir);
    await using staging = await stagingFolder(dataDir);
    const backup = staging.path;
    const createdAt = await unpackBackup(file, backup);
    const state = joinStates(await readState(dataDir), await readState(backup));

    const events = await restoreAuditLog(dataDir, backup);
    const signingKeys = await restoreTrust(dataDir, backup, events);
    const allowed = await restoreAllowList(dataDir, backup, events);
    const notes: string[] = [];
    for (const { name, merge } of databases) {
      if (existsSync(join(backup, name))) notes.push(...await merge(dataDir, join(backup, name), events) ?? []);
    }
    using _ledgerLock = await lock(pathOf(dataDir, "ledgerLock"));
    await restoreLedger(pathOf(dataDir, "ledger"), pathOf(backup, "ledger"));
    handOver(dataDir, pathOf(dataDir, "ledger"));
    const { snapshot, warnings } = await restoreSnapshot(dataDir, backup, { state, file });
    return { createdAt, signingKeys, allowed, snapshot, warnings: [...notes, ...warnings] };
  } catch (cause) {
    throw new RedoubtError(codeOf(cause) ?? "restore_failed", `Cannot restore "${file}": ${messageOf(cause)}`, {
      cause,
    });
  }
}

function joinStates(here: State, backedUp: State): State {
  if (here.name === undefined || (backedUp.name ?? here.name) === here.name) return withHistoryOf(here, backedUp);
  const why = `it is of the dataset named "${backedUp.name}", and this directory serves "${here.name}".`;
  throw new RedoubtError("wrong_name", `${why} Restore into another directory.`);
}

/** The file that was there is kept as `NAME.before-restore`, since it may hold later work. */
export async function replaceDatabase(target: string, file: string): Promise<void> {
  const old = `${target}.before-restore`;
  if (existsSync(target)) {
    await rm(`${old}-journal`, { force: true });
    for (const suffix of ["-journal", ""]) if (existsSync(target + suffix)) await rename(target + suffix, old + suffix);
  }
  // A journal that is left would be played back into the new file.
  await rm(`${target}-journal`, { force: true });
  await syncPath(file);
  await rename(file, target);
  await syncPath(dirname(target));
}

/** A restore never takes the data back in time, unless the snapshot that is here is damaged. */
async function restoreSnapshot(
  dataDir: string,
  backup: string,
  { state, file }: { state: State; file: string },
): Promise<Pick<Restored, "snapshot" | "warnings">> {
  const [live, backedUp] = [await readWholeLive(dataDir), await readWholeLive(backup)];
  const isWanted = async ({ manifest, signer }: Install): Promise<boolean> =>
    (!live || manifest.sequence > (await readState(dataDir)).highest_sequence) &&
    includesKey(await readTrustedKeys(dataDir), signer);
  if (!backedUp || !await isWanted(backedUp)) {
    await commitState(dataDir, state);
    const none = 'The backup has no whole snapshot from a trusted key. Run "redoubt snapshot import".';
    return { snapshot: live?.id ?? null, warnings: live ? [] : [none] };
  }
  await ensureStateFile(dataDir);
  const install = await adoptInstall(dataDir, backedUp);
  const { sequence } = install.manifest;
  const notice = sequence >= (state.kept[0]?.sequence ?? 0)
    ? undefined
    : `A restore put the older snapshot ${install.id} in place of a damaged one. Import the newest file.`;
  const message = `Restored snapshot ${install.id} from a backup.`;
  const { id, warnings } = await makeLive(dataDir, install, {
    next: { ...withInstalled(state, install), notice },
    event: {
      at: new Date().toISOString(),
      outcome: "imported",
      via: "command",
      file: resolve(file),
      sequence,
      code: "restored",
      message,
    },
  });
  return { snapshot: id, warnings };
}
