/**
 * A second copy of every key's record, beside the database. If the database is lost, damaged or swapped for an older
 * one, the copy keeps its keys working and its revocations in force.
 */
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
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

/** Undefined if the copy is missing or damaged. The next command or start writes it again. */
export async function readKeyCopy(dataDir: string): Promise<KeyCopy | undefined> {
  const file = fileSchema.safeParse(tryParseJson(await readFile(keyCopyFile(dataDir), "utf8").catch(() => ""))).data;
  const keys = file && file.sha256 === digestOf(file.keys) && keyRecordSchema.array().safeParse(file.keys).data;
  return keys ? { keys, repaired_at: file.repaired_at } : undefined;
}

export function writeKeyCopy(dataDir: string, copy: KeyCopy): Promise<void> {
  const text = JSON.stringify({ sha256: digestOf(copy.keys), ...copy }) + "\n";
  return replaceFile(keyCopyFile(dataDir), (partial) => writeFile(partial, text, { flag: "wx", mode: 0o600 }));
}
