/** A backup's file: a gzipped tar of part of a data directory, whose first entry says what it is. */
import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createGzip } from "node:zlib";
import { extract, pack } from "tar-stream";
import { z } from "zod";
import { isFullDisk, messageOf, quote, RedoubtError } from "../base/mod.ts";
import { freeBytes, mebibytes, pathOf, readJson } from "./data_dir.ts";

export const HEADER_ENTRY = "backup.json";
export const BACKUP_HEADER = { kind: "redoubt-backup", format: 1 } as const;

const headerSchema = z.object({ kind: z.literal(BACKUP_HEADER.kind), format: z.number(), created_at: z.string() });

/** No part may start with a dot, so no entry leads out of the folder. */
const ENTRY_NAME = /^(?:trust\/|ledger\/|installed\/[\da-f-]+\/)?\w[\w.-]*$/;
const MOST_ENTRIES = 10_000;

/** A folder laid out like a data directory, inside the real one. `tidy` removes one that a crash leaves behind. */
export async function stagingFolder(dataDir: string): Promise<{ path: string } & AsyncDisposable> {
  const path = join(dataDir, `.backup.${randomBytes(6).toString("hex")}.partial`);
  await mkdir(path, { mode: 0o700 });
  for (const part of ["trust", "installed", "ledger"] as const) await mkdir(pathOf(path, part));
  return { path, [Symbol.asyncDispose]: () => rm(path, { recursive: true, force: true }) };
}

/** Gives `write` the archive of these files, by their names in it. They must not change meanwhile. */
export async function packBackup(
  files: Map<string, string>,
  write: (chunks: AsyncIterable<Uint8Array>) => Promise<void>,
): Promise<void> {
  const archive = pack();
  const addFiles = async (): Promise<void> => {
    for (const [name, file] of files) {
      await pipeline(createReadStream(file), archive.entry({ name, size: (await stat(file)).size, mode: 0o600 }));
    }
    archive.finalize();
  };
  addFiles().catch((error) => archive.destroy(error));
  const gzip = createGzip({ level: constants.Z_BEST_SPEED });
  // A failure at either end reaches `write`, whose error says more than the pipeline's.
  pipeline(archive, gzip).catch(() => {});
  await write(gzip).finally(() => gzip.destroy());
}

/** Unpacks a whole backup into a staging folder, and returns when it was made. */
export async function unpackBackup(file: string, folder: string): Promise<string> {
  const archive = extract();
  const unpack = async (): Promise<string> => {
    let createdAt: string | undefined, count = 0;
    for await (const entry of archive) {
      const { name, type, size = 0 } = entry.header;
      if (createdAt === undefined && name !== HEADER_ENTRY) break;
      if (type !== "file" || !ENTRY_NAME.test(name) || ++count > MOST_ENTRIES) {
        throw new RedoubtError("bad_backup", `it holds ${quote(name)}, which no backup does.`);
      }
      if (size > await freeBytes(folder)) {
        throw new RedoubtError("no_space", `${quote(name)} needs ${mebibytes(size)} of disk. Free some space.`);
      }
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await pipeline(entry, createWriteStream(join(folder, name), { flags: "wx", mode: 0o600 }));
      createdAt ??= await readHeader(folder);
    }
    return createdAt ?? await readHeader(folder);
  };
  // Only the end of the gzip stream shows that no byte was changed.
  const reading = pipeline(createReadStream(file), createGunzip(), archive);
  try {
    const [createdAt] = await Promise.all([unpack(), reading]);
    return createdAt;
  } catch (cause) {
    if (cause instanceof RedoubtError || isFullDisk(cause) || !await stat(file).then(() => true, () => false)) {
      throw cause;
    }
    const why = `it is damaged, cut short or no backup (${messageOf(cause)}). Give a file from "redoubt backup".`;
    throw new RedoubtError("bad_backup", why, { cause });
  }
}

async function readHeader(folder: string): Promise<string> {
  const header = await readJson(join(folder, HEADER_ENTRY), headerSchema);
  if (typeof header === "string") {
    throw new RedoubtError("bad_backup", 'it is no backup. Give a file from "redoubt backup".');
  }
  if (header.format > BACKUP_HEADER.format) {
    throw new RedoubtError("newer_format", `it has format ${header.format}, which is newer. Upgrade Redoubt.`);
  }
  return header.created_at;
}
