import { constants, existsSync, statSync } from "node:fs";
import { mkdir, readFile, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { replaceFile } from "../io/mod.ts";
import { handOver, handOverAtExit } from "./ownership.ts";

/** The layout that this release writes, and the newest that it reads. */
const DATA_FORMAT = 2;

const FOLDERS = { trust: "trust", installed: "installed", ledger: "ledger" };
const LOCKS = {
  importLock: "import.lock",
  ledgerLock: "ledger.lock",
  serverLock: "server.lock",
  keysLock: "access.lock",
  allowListLock: "allow-list.lock",
};
const FILES = {
  format: "redoubt.json",
  state: "state.json",
  server: "server.json",
  audit: "audit.log",
  manifestCopy: "manifest.copy.json",
};
const LAYOUT = { ...FOLDERS, ...LOCKS, ...FILES };

const CREATE_EMPTY = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_NOFOLLOW;

export function pathOf(dataDir: string, part: keyof typeof LAYOUT): string {
  return join(dataDir, LAYOUT[part]);
}

/** Creates the data directory if need be, and refuses one of a newer format. Every command calls it first. */
export async function prepareDataDir(dataDir: string): Promise<void> {
  try {
    await mkdir(join(dataDir, ".."), { recursive: true });
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    const marked = await checkFormat(dataDir);
    handOverAtExit(dataDir);
    for (const name of Object.values(FOLDERS)) {
      const path = join(dataDir, name);
      if (existsSync(path)) continue;
      await mkdir(path, { recursive: true });
      handOver(dataDir, path);
    }
    for (const name of Object.values(LOCKS)) {
      const path = join(dataDir, name);
      // Closing any descriptor of a file drops the process's lock on it, so a sound lock file is never opened.
      if (statSync(path, { throwIfNoEntry: false })?.size === 0) continue;
      await writeFile(path, "", { flag: CREATE_EMPTY, mode: 0o600 });
      handOver(dataDir, path);
    }
    if (!marked) await markFormat(dataDir);
  } catch (cause) {
    if (cause instanceof RedoubtError) throw cause;
    const advice = "Give --data a folder that this user can write.";
    throw new RedoubtError(
      "bad_data_dir",
      `Cannot use the data directory "${dataDir}": ${messageOf(cause)}. ${advice}`,
    );
  }
}

/** Format 2 is format 1 with newer snapshots in it. An earlier release must refuse those, not take them for damage. */
export async function markFormat(dataDir: string): Promise<void> {
  const file = pathOf(dataDir, "format");
  const marker = await readJson(file, z.object({ format: z.literal(DATA_FORMAT) }));
  if (typeof marker === "string") await writeJson(dataDir, file, { format: DATA_FORMAT });
}

/** For a command that only reports, to which a mistyped path must not look like an empty appliance. */
export async function requireDataDir(dataDir: string): Promise<void> {
  if (existsSync(dataDir)) return await prepareDataDir(dataDir);
  throw new RedoubtError(
    "no_data_dir",
    `There is no data directory "${dataDir}". Check --data, or run "redoubt init".`,
  );
}

async function checkFormat(dataDir: string): Promise<boolean> {
  const file = pathOf(dataDir, "format");
  const marker = await readJson(file, z.object({ format: z.number().int().positive() }));
  if (marker === "damaged") {
    throw new RedoubtError("bad_data_dir", `"${file}" is damaged. Remove it, and this release writes it again.`);
  }
  if (marker !== "missing" && marker.format > DATA_FORMAT) {
    throw new RedoubtError(
      "newer_data_dir",
      `The data directory "${dataDir}" has format ${marker.format}, newer than this release reads (${DATA_FORMAT}). ` +
        "Upgrade Redoubt.",
    );
  }
  return marker !== "missing";
}

/**
 * Replaces a small file in the data directory, atomically and durably, readable only by the directory's owner.
 * `beforeReplace` runs once the content is on the disk, and cancels the change by throwing: the place to audit it.
 */
export function writeDataFile(
  dataDir: string,
  file: string,
  content: string | Uint8Array,
  beforeReplace?: () => Promise<void>,
): Promise<void> {
  return replaceFile(file, async (partial) => {
    await writeFile(partial, content, { flag: "wx", mode: 0o600, flush: beforeReplace !== undefined });
    handOver(dataDir, partial);
    await beforeReplace?.();
  });
}

export function writeJson(dataDir: string, file: string, value: unknown): Promise<void> {
  return writeDataFile(dataDir, file, JSON.stringify(value, null, 2) + "\n");
}

/** Any failure but these two, such as a lack of permission, says nothing about the file and is thrown. */
export async function readJson<T extends object>(
  file: string,
  schema: z.ZodType<T>,
): Promise<T | "missing" | "damaged"> {
  try {
    return schema.safeParse(JSON.parse(await readFile(file, "utf8"))).data ?? "damaged";
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "missing";
    if (error instanceof SyntaxError || codeOf(error) === "EIO") return "damaged";
    throw error;
  }
}

export async function freeBytes(dataDir: string): Promise<number> {
  const { bavail, bsize } = await statfs(dataDir);
  return bavail * bsize;
}

export function mebibytes(bytes: number): string {
  return `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}
