import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { codeOf, messageOf, RedoubtError } from "../../base/mod.ts";
import { FETCHED_FILE, fetchedSchema, type Origin } from "../../model/mod.ts";

export interface DiskFile {
  /** As the operator gave it. */
  path: string;
  diskPath: string;
  size: number;
  origin?: Origin;
}

/** Every file at or under `paths`, once each. In a folder, names that start with a dot are passed over. */
export async function listFiles(paths: string[]): Promise<DiskFile[]> {
  const seen = new Set<string>();
  const origins = new Origins();
  const files: DiskFile[] = [];
  async function add(path: string): Promise<void> {
    const stats = await stat(path, { bigint: true }).catch((cause: unknown) => {
      const reason = codeOf(cause) === "ENOENT" ? "there is no such file or folder" : messageOf(cause);
      throw new RedoubtError("input_missing", `Cannot read "${path}": ${reason}.`, { cause });
    });
    const identity = `${stats.dev}:${stats.ino}`;
    if (seen.has(identity)) return;
    seen.add(identity);
    if (stats.isDirectory()) {
      for (const name of (await readdir(path)).sort()) if (!name.startsWith(".")) await add(join(path, name));
    } else if (!stats.isFile()) {
      throw new RedoubtError("input_missing", `Cannot read "${path}": it is neither a file nor a folder.`);
    } else if (basename(path) !== FETCHED_FILE) {
      const diskPath = resolve(path);
      files.push({ path, diskPath, size: Number(stats.size), origin: await origins.of(diskPath) });
    }
  }
  for (const path of paths) await add(path);
  return files;
}

/** Finds what `snapshot fetch` recorded of a file, in its folder or one above. */
class Origins {
  readonly #byFolder = new Map<string, Map<string, Origin>>();

  async of(file: string): Promise<Origin | undefined> {
    for (let folder = dirname(file), below = file; folder !== below; below = folder, folder = dirname(folder)) {
      if (!this.#byFolder.has(folder)) this.#byFolder.set(folder, await readOrigins(join(folder, FETCHED_FILE)));
      const origin = this.#byFolder.get(folder)!.get(relative(folder, file).replaceAll(sep, "/"));
      if (origin) return origin;
    }
    return undefined;
  }
}

async function readOrigins(file: string): Promise<Map<string, Origin>> {
  try {
    return new Map(Object.entries(fetchedSchema.parse(JSON.parse(await readFile(file, "utf8"))).files));
  } catch (cause) {
    if (codeOf(cause) === "ENOENT") return new Map();
    const message = `Cannot read "${file}": it is damaged or from a newer release. Run "redoubt snapshot fetch" again.`;
    throw new RedoubtError("input_damaged", message, { cause });
  }
}
