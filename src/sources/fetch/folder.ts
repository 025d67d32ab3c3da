/** The folder that `snapshot fetch` fills, and its record of what came from where. */
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, RedoubtError } from "../../base/mod.ts";
import { replaceFile } from "../../io/mod.ts";
import { type Fetched, FETCHED_FILE, fetchedSchema, MISSING_DOWNLOADS } from "../../model/mod.ts";

const OWN_PATH = /^[A-Za-z0-9][^/\\]*\/[A-Za-z0-9][^/\\]*$/;
const GAPS_NAMED = 3;

/** The folder's record, less the files that have since been deleted. One that is damaged or absent reads as empty. */
export async function readRecord(dir: string): Promise<Fetched> {
  const file = join(dir, FETCHED_FILE);
  const json = await readFile(file, "utf8").then(JSON.parse).catch((error) => {
    if (!(error instanceof SyntaxError) && !["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) throw error;
  });
  if (json?.format > 1) {
    throw new RedoubtError("newer_format", `"${file}" is from a newer release. Upgrade, or choose another folder.`);
  }
  const record = fetchedSchema.safeParse(json).data ?? { format: 1, files: {}, missing: [] };
  const held = Object.entries(record.files).filter(([path]) => OWN_PATH.test(path) && existsSync(join(dir, path)));
  return { ...record, files: Object.fromEntries(held) };
}

export function writeRecord(dir: string, record: Fetched): Promise<void> {
  const missing = [...new Set(record.missing)].filter((path) => !record.files[path]).sort();
  const text = JSON.stringify({ ...record, missing }, null, 2) + "\n";
  return replaceFile(join(dir, FETCHED_FILE), (partial) => writeFile(partial, text));
}

/** For a build of `paths`: a line for each source that lacks files which a fetch was meant to get. It fits a manifest. */
export async function fetchGaps(paths: string[]): Promise<string[]> {
  const missing: string[] = [];
  for (const dir of paths) {
    missing.push(...(await readRecord(dir)).missing.filter((path) => !existsSync(join(dir, path))));
  }
  const bySource = new Map<string, string[]>();
  for (const path of new Set(missing.sort())) {
    const source = path.split("/")[0]!;
    bySource.set(source, [...bySource.get(source) ?? [], path]);
  }
  const { items, length } = MISSING_DOWNLOADS;
  const lines = [...bySource.values()].map((files) => {
    const more = files.length > GAPS_NAMED ? ` and ${files.length - GAPS_NAMED} more` : "";
    return files.slice(0, GAPS_NAMED).join(", ").slice(0, length - more.length) + more;
  });
  return lines.length > items
    ? [...lines.slice(0, items - 1), `files of ${lines.length - items + 1} more sources`]
    : lines;
}
