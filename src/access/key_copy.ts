/**
 * A second copy of every key's record, beside the database. If the database is lost, damaged or swapped for an older
 * one, the copy keeps its keys working and its revocations in force.
 */
import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { replaceFile, tryParseJson } from "../io/mod.ts";
import { type KeyRecord, keyRecordSchema } from "./record.ts";

export interface KeyCopy {
  keys: KeyRecord[];
  /** When the database last had to be repaired, in milliseconds. */
  repaired_at?: number;
}

const fileSchema = z.object({ sha256: z.string(), keys: z.array(z.unknown()), repaired_at: z.number().optional() });

const digestOf = (keys: unknown): string => createHash("sha256").update(JSON.stringify(keys)).digest("hex");

export function keyCopyFile(dataDir: string): string {
  return resolve(dataDir, "access.copy.json");
}

/** It has an empty file for each revoked key. These outlast an old data directory that is copied over this one. */
function revokedFolder(dataDir: string): string {
  return resolve(dataDir, "revoked");
}

async function readRevoked(dataDir: string): Promise<Set<string>> {
  return new Set(await readdir(revokedFolder(dataDir)).catch(() => []));
}

/** Undefined if the copy is missing or damaged. The next command or start writes it again. */
export async function readKeyCopy(dataDir: string): Promise<KeyCopy | undefined> {
  const file = fileSchema.safeParse(tryParseJson(await readFile(keyCopyFile(dataDir), "utf8").catch(() => ""))).data;
  const keys = file && file.sha256 === digestOf(file.keys) && keyRecordSchema.array().safeParse(file.keys).data;
  if (!keys) return undefined;
  const revoked = await readRevoked(dataDir);
  // The time must be the same at each read, or the database would seem to be behind for ever.
  for (const key of keys) if (revoked.has(key.id)) key.revoked_at ??= key.updated_at;
  return { keys, repaired_at: file.repaired_at };
}

export async function writeKeyCopy(dataDir: string, copy: KeyCopy): Promise<void> {
  const text = JSON.stringify({ sha256: digestOf(copy.keys), ...copy }) + "\n";
  await replaceFile(keyCopyFile(dataDir), (partial) => writeFile(partial, text, { flag: "wx", mode: 0o600 }));
  const marked = await readRevoked(dataDir);
  for (const key of copy.keys.filter((key) => key.revoked_at !== null && !marked.has(key.id))) {
    await mkdir(revokedFolder(dataDir), { recursive: true, mode: 0o700 });
    await writeFile(join(revokedFolder(dataDir), key.id), "", { flag: "wx", mode: 0o600 });
  }
}
