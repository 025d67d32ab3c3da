/** What `redoubt doctor` checks in a data directory. A check repairs nothing. */
import { constants, type Stats } from "node:fs";
import { access, lstat, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS, messageOf } from "../base/mod.ts";
import { warningText } from "../model/mod.ts";
import { type AuditEvent, lastChanges, readAuditEvents } from "./audit.ts";
import { freeBytes, mebibytes } from "./data_dir.ts";
import { CLOCK_TOLERANCE_MS, clockWarning } from "./freshness.ts";
import { type Install, payloadIsWhole, spaceNeeded } from "./install.ts";
import { readStatus } from "./installed.ts";
import { readKept } from "./recover.ts";
import { readServerNote } from "./server_note.ts";
import { readState } from "./state.ts";
import { includesKey, readTrustedKeys } from "./trust.ts";

export interface Check {
  name: string;
  /** `fail` means that the appliance can't do its job, or can't be relied on to. */
  result: "ok" | "warn" | "fail";
  message: string;
}

type Finding = [result: Check["result"], message: string];

interface Subject {
  dataDir: string;
  /** The live snapshot, if its manifest is whole. */
  live: Install | undefined;
  now: number;
  events: AuditEvent[];
}

const SECRET = /^access\.(db(-wal|-shm)?|copy\.json)$|\.key$/;
const LEAST_FREE_BYTES = 16 << 20;

const RESTORE_NOTICE_MS = 7 * DAY_MS;

/** No clock that is right reads earlier than this release. */
const EARLIEST_TIME = Date.UTC(2026, 0, 1);

const CHECKS: Record<string, (subject: Subject) => Finding | Promise<Finding>> = {
  permissions,
  disk,
  clock,
  trust,
  snapshot,
  rollback,
  server,
  restore,
};

export async function checkDataDir(dataDir: string, now = Date.now()): Promise<Check[]> {
  // If the state can't be read, the checks that need it say why.
  const live = await readState(dataDir).then(({ kept: [live] }) => live && readKept(dataDir, live)).catch(() =>
    undefined
  );
  const events = await readAuditEvents(dataDir).catch(() => []);
  const checks: Check[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      const [result, message] = await check({ dataDir, live, now, events });
      checks.push({ name, result, message });
    } catch (error) {
      checks.push({ name, result: "fail", message: messageOf(error) });
    }
  }
  return checks;
}

async function* walk(folder: string): AsyncGenerator<{ path: string; name: string; stats: Stats }> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    const stats = await lstat(path).catch(() => undefined);
    if (!stats || stats.isSymbolicLink() || name === "lost+found") continue;
    yield { path, name, stats };
    if (stats.isDirectory()) yield* walk(path);
  }
}

async function permissions({ dataDir }: Subject): Promise<Finding> {
  const top = await stat(dataDir);
  if (!await access(dataDir, constants.W_OK).then(() => true, () => false)) {
    return ["fail", `This user cannot write to "${dataDir}". Run as its owner, on a mount that is not read-only.`];
  }
  if (top.mode & 0o002) {
    return ["fail", `Any user can change "${dataDir}", and so what it trusts. Run chmod 700 on it.`];
  }
  for await (const { path, name, stats } of walk(dataDir)) {
    if (stats.uid !== top.uid) {
      const mend = `Run chown -R ${top.uid}:${top.gid} "${dataDir}".`;
      return ["fail", `"${path}" belongs to user ${stats.uid}, not to the directory's owner. ${mend}`];
    }
    if (SECRET.test(name) && stats.mode & 0o077) return ["fail", `"${path}" is open to others. Run chmod 600 on it.`];
    if (stats.mode & 0o002 && top.mode & 0o001) return ["fail", `Any user can change "${path}". Run chmod o-w on it.`];
  }
  return ["ok", `Every file belongs to user ${top.uid}, and secrets are for that user alone.`];
}

async function disk({ dataDir, live }: Subject): Promise<Finding> {
  const free = await freeBytes(dataDir);
  if (free < LEAST_FREE_BYTES) return ["fail", `Only ${mebibytes(free)} is free. Free some space.`];
  const needed = live ? spaceNeeded(live.manifest, (await stat(live.payload).catch(() => undefined))?.size ?? 0) : 0;
  if (free >= needed) return ["ok", `${mebibytes(free)} is free.`];
  return ["warn", `${mebibytes(free)} is free, and the next import needs about ${mebibytes(needed)}. Free some space.`];
}

function clock({ live, now, events }: Subject): Finding {
  const time = new Date(now).toISOString();
  const warning = live && clockWarning(live.manifest, now);
  if (warning) return ["warn", warningText(warning)];
  if (now < EARLIEST_TIME) return ["warn", `The clock reads ${time}, which is before this release. Set the clock.`];
  const latest = events.reduce((latest, { at }) => Math.max(latest, Date.parse(at) || 0), 0);
  if (latest > now + CLOCK_TOLERANCE_MS) {
    return [
      "warn",
      `The clock reads ${time}, but the audit log has a line of ${new Date(latest).toISOString()}. If the clock is ` +
      "behind, set it. If it was ahead then, keys that were rotated at that time have lost their overlap; archive " +
      "audit.log to clear this warning.",
    ];
  }
  return ["ok", `It reads ${time}, and nothing here contradicts that.`];
}

async function trust({ dataDir, live, events }: Subject): Promise<Finding> {
  const keys = await readTrustedKeys(dataDir);
  if (keys.length === 0) return ["fail", 'No key is trusted, so nothing can be imported. Run "redoubt trust add".'];
  const changes = lastChanges(events, "trust");
  const revived = keys.find(({ id }) => changes.get(id) === "removed");
  if (revived) {
    return ["fail", `Key ${revived.id} was removed, and is trusted again. Run "redoubt trust remove ${revived.id}".`];
  }
  if (live && !includesKey(keys, live.signer)) {
    return ["fail", `The live snapshot's key ${live.signer.id} was removed. Import one signed by a current key.`];
  }
  return ["ok", `Trusted: ${keys.map(({ id }) => id).join(", ")}.`];
}

async function snapshot({ dataDir, now }: Subject): Promise<Finding> {
  const { snapshot, warnings, last_import } = await readStatus(dataDir, now);
  if (!snapshot) return ["fail", warnings.join(" ")];
  if (warnings.length > 0) return ["warn", warnings.join(" ")];
  if (last_import?.outcome === "refused") return ["warn", `The last import was refused. ${last_import.message}`];
  return ["ok", `${snapshot.id} is signed and whole, and nothing in it is known to be stale.`];
}

async function rollback({ dataDir }: Subject): Promise<Finding> {
  const earlier = (await readState(dataDir)).kept.slice(1).filter(({ set_aside }) => !set_aside);
  for (const kept of earlier) {
    const install = await readKept(dataDir, kept);
    if (install && await payloadIsWhole(install)) continue;
    return ["warn", `The kept sequence ${kept.sequence} is damaged, and cannot be rolled back to. Check the disk.`];
  }
  const sequences = earlier.map(({ sequence }) => sequence).join(", ");
  return ["ok", sequences ? `Kept and whole: sequence ${sequences}.` : "No earlier snapshot is kept."];
}

async function server({ dataDir }: Subject): Promise<Finding> {
  const note = await readServerNote(dataDir);
  if (note === undefined) return ["ok", "None is running on this directory."];
  if (note === "starting") return ["ok", "One is starting."];
  return note.failure ? ["fail", `Process ${note.pid}: ${note.failure}`] : ["ok", `Running as process ${note.pid}.`];
}

function restore({ events, now }: Subject): Finding {
  const recent = events.filter(({ event, at }) =>
    event === "backup_restored" && now - Date.parse(at) < RESTORE_NOTICE_MS
  );
  const again = new Set(recent.flatMap(({ trusted_again = {} }) => Object.values(trusted_again).flat()));
  if (again.size === 0) return ["ok", "No restore of the last week brought back a key or an allowed address."];
  return [
    "warn",
    `A restore of the last week brought back ${[...again].join(", ")}. ` +
    "If you revoked, rotated or removed any of them after the backup, do so once more.",
  ];
}
