/** The append-only audit log: one JSON object a line. The import history in `status` is read from it. */
import { Buffer } from "node:buffer";
import { constants, open, readFile } from "node:fs/promises";
import process from "node:process";
import { z } from "zod";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { tryParseJson } from "../io/mod.ts";
import { type ImportEvent, importEventSchema, type Status } from "../model/mod.ts";
import { pathOf, writeDataFile } from "./data_dir.ts";
import { handOver } from "./ownership.ts";

const APPEND = constants.O_RDWR | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW;
const NEWLINE = 0x0a;
const RECENT_EVENTS = 20;

export type History = Pick<Status, "last_import" | "imports" | "import_totals">;

const texts = z.array(z.string());

/** The members of a line that are read back. */
const auditEventSchema = z.object({
  at: z.string(),
  event: z.string(),
  id: z.string().optional(),
  sequence: z.number().nullish(),
  key_id: z.string().optional(),
  decision_id: z.number().optional(),
  by: z.string().optional(),
  entries: texts.optional(),
  revoked: texts.optional(),
  trusted_again: z.record(z.string(), texts).optional(),
});
export type AuditEvent = z.infer<typeof auditEventSchema>;

/** Appends to the audit log, durably. */
export async function audit(dataDir: string, event: string, details: Record<string, unknown>): Promise<void> {
  const file = pathOf(dataDir, "audit");
  const who = { uid: process.getuid?.(), sudo_user: process.env.SUDO_USER };
  const line = JSON.stringify({ at: new Date().toISOString(), event, ...details, ...who }) + "\n";
  try {
    const handle = await open(file, APPEND, 0o600);
    try {
      handOver(dataDir, file);
      // A full disk may have cut the last line short, which must not spoil this one too.
      const { size } = await handle.stat();
      const { buffer } = await handle.read(Buffer.from([NEWLINE]), 0, 1, Math.max(0, size - 1));
      await handle.writeFile(buffer[0] === NEWLINE ? line : `\n${line}`);
      await handle.sync();
    } finally {
      await handle.close();
    }
  } catch (cause) {
    throw new RedoubtError("audit_failed", `Cannot record ${event} in "${file}": ${messageOf(cause)}`, { cause });
  }
}

export function auditImport(dataDir: string, event: ImportEvent): Promise<void> {
  return audit(dataDir, `snapshot_${event.outcome}`, event);
}

export function isAudited(dataDir: string, { at, outcome }: ImportEvent): Promise<boolean> {
  return logHas(dataDir, JSON.stringify({ at, event: `snapshot_${outcome}` }).slice(0, -1));
}

/** Whether the audit log holds this piece of JSON. */
export async function logHas(dataDir: string, text: string): Promise<boolean> {
  const log = await readFile(pathOf(dataDir, "audit")).catch(() => undefined);
  return log?.includes(text) ?? false;
}

/** Returns a function that gives the import history, and reads only what was appended since its last call. */
export function historyReader(dataDir: string): () => Promise<History> {
  const empty = { inode: -1, offset: 0, recent: [] as ImportEvent[], totals: {} as Record<string, number> };
  let known = empty;
  return async () => {
    const handle = await open(pathOf(dataDir, "audit")).catch((error) => {
      if (codeOf(error) !== "ENOENT") throw error;
    });
    try {
      const { ino: inode, size } = await handle?.stat() ?? { ino: -1, size: 0 };
      const before = known.inode === inode && known.offset <= size ? known : empty;
      const bytes = Buffer.alloc(size - before.offset);
      if (bytes.length > 0) await handle?.read(bytes, 0, bytes.length, before.offset);
      const length = bytes.lastIndexOf(NEWLINE) + 1;
      const events = bytes.toString("utf8", 0, length).split("\n").flatMap(importEventIn);
      const totals = { ...before.totals };
      for (const { outcome } of events) totals[outcome] = (totals[outcome] ?? 0) + 1;
      const recent = [...events.reverse(), ...before.recent].slice(0, RECENT_EVENTS);
      known = { inode, offset: before.offset + length, recent, totals };
      return { last_import: recent[0] ?? null, imports: recent, import_totals: totals };
    } finally {
      await handle?.close();
    }
  };
}

function importEventIn(line: string): ImportEvent[] {
  const { data } = importEventSchema.safeParse(tryParseJson(line));
  return data ? [data] : [];
}

async function readLines(dataDir: string): Promise<string[]> {
  const log = await readFile(pathOf(dataDir, "audit"), "utf8").catch((error) => {
    if (codeOf(error) === "ENOENT") return "";
    throw error;
  });
  return log.split("\n").filter((line) => line !== "");
}

/** Every line that can be read, oldest first. */
export async function readAuditEvents(dataDir: string): Promise<AuditEvent[]> {
  return (await readLines(dataDir)).flatMap((line) => auditEventSchema.safeParse(tryParseJson(line)).data ?? []);
}

/** Puts the lines that only the backup has before those that are here, and returns the events of both. */
export async function restoreAuditLog(dataDir: string, backupDir: string): Promise<AuditEvent[]> {
  const [here, backedUp] = [await readLines(dataDir), await readLines(backupDir)];
  const lines = new Set([...backedUp, ...here]);
  if (lines.size > new Set(here).size) {
    await writeDataFile(dataDir, pathOf(dataDir, "audit"), [...lines].map((line) => `${line}\n`).join(""));
  }
  return await readAuditEvents(dataDir);
}

/** For each signing key's id, or each entry of the allow list, what was last done to it. */
export function lastChanges(events: AuditEvent[], kind: "trust" | "allow"): Map<string, "added" | "removed"> {
  const changes = new Map<string, "added" | "removed">();
  for (const { event, key_id, entries = key_id ? [key_id] : [] } of events) {
    const change = (["added", "removed"] as const).find((change) => event === `${kind}_${change}`);
    if (change) entries.forEach((entry) => changes.set(entry, change));
  }
  return changes;
}

/** The ids of the API keys that were ever revoked. */
export function revokedApiKeys(events: AuditEvent[]): Set<string> {
  return new Set(events.flatMap(({ event, id, revoked = [] }) => event === "key_revoked" && id ? [id] : revoked));
}
