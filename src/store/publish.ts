/** Lays out the static folder that `serve --sync` follows. */
import { existsSync } from "node:fs";
import { chmod, copyFile, mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { hashFile, lock, PARTIAL_FILE, replaceFile } from "../io/mod.ts";
import type { Manifest } from "../model/mod.ts";
import { checkSnapshot, type PublicKey, refusalOf } from "../snapshot/mod.ts";
import { INDEX_FILE, INDEX_FORMAT, type IndexEntry, parseIndex } from "./sync_index.ts";

/** The web server is usually another user, and everything here is public. */
const WORLD_READABLE = 0o644;

export interface PublishOptions {
  dir: string;
  /** Prunes all but this many of the newest sequences. */
  keep?: number;
  /** If given, each file must be signed by one of these. */
  trusted?: PublicKey[];
}

export interface Published {
  added: string[];
  removed: string[];
  /** All that the index now lists, oldest first. */
  files: IndexEntry[];
  warnings: string[];
}

/**
 * Adds snapshots and deltas to the folder. Files go in first, the index is then replaced in one step, and pruned files go
 * last, so a reader never finds a file listed that is not whole. If any file is refused, nothing changes.
 */
export async function publish(files: string[], { dir, keep, trusted }: PublishOptions): Promise<Published> {
  const offered: { file: string; manifest: Manifest }[] = [];
  for (const file of files) offered.push({ file, manifest: await checkSnapshot(file, trusted) });
  await mkdir(dir, { recursive: true }).catch((cause) => {
    throw new RedoubtError("not_writable", `Cannot write in "${dir}": ${messageOf(cause)}`, { cause });
  });
  using _lock = await lock(join(dir, ".lock"));
  const listed = await readListed(dir);
  const entries = new Map(listed.filter(({ file }) => existsSync(join(dir, file))).map((each) => [each.file, each]));
  const releases = [...entries.values(), ...offered.map(({ manifest }) => manifest)];
  for (const { file, manifest } of offered) requireFit(file, manifest, releases);

  for (const name of await readdir(dir)) if (PARTIAL_FILE.test(name)) await rm(join(dir, name));
  for (const { file, manifest } of offered) entries.set(nameOf(manifest), await copyIn(file, manifest, dir));
  const all = [...entries.values()].sort((a, b) => a.sequence - b.sequence || (a.file < b.file ? -1 : 1));
  const kept = keep === undefined ? all : newest(all, keep);
  await replaceFile(join(dir, INDEX_FILE), async (partial) => {
    await writeFile(partial, JSON.stringify({ format: INDEX_FORMAT, files: kept }, null, 2) + "\n");
    await chmod(partial, WORLD_READABLE);
  });
  const isKept = (name: string): boolean => kept.some(({ file }) => file === name);
  const removed = [...new Set([...listed, ...all].map(({ file }) => file))].filter((name) => !isKept(name));
  for (const name of removed) await rm(join(dir, name), { force: true });
  const added = [...new Set(offered.map(({ manifest }) => nameOf(manifest)))].filter(isKept);
  return { added, removed, files: kept, warnings: warningsAbout(kept, offered.map(({ manifest }) => manifest)) };
}

async function readListed(dir: string): Promise<IndexEntry[]> {
  try {
    return parseIndex(await readFile(join(dir, INDEX_FILE), "utf8")).entries;
  } catch (cause) {
    if (codeOf(cause) === "ENOENT") return [];
    const advice = "Choose another folder, or delete that file and publish the snapshots again.";
    throw new RedoubtError("bad_index", `Cannot publish to "${dir}": ${messageOf(cause)}. ${advice}`, { cause });
  }
}

function requireFit(
  file: string,
  { name, sequence, content_digest }: Manifest,
  others: Pick<Manifest, "name" | "sequence" | "content_digest">[],
): void {
  const refusal = (code: string, why: string): RedoubtError =>
    new RedoubtError(code, `Cannot publish "${file}": ${why}`);
  if (others[0]!.name !== name) {
    throw refusal(
      "wrong_name",
      `it is of dataset "${name}", not "${others[0]!.name}". Give each dataset its own folder.`,
    );
  }
  if (others.some((other) => other.sequence === sequence && other.content_digest !== content_digest)) {
    throw refusal(
      "reused_sequence",
      `sequence ${sequence} is there with other content. Build with a higher --sequence.`,
    );
  }
}

function nameOf({ name, sequence, base }: Manifest): string {
  return `${name}-${sequence}.${base ? `from-${base.sequence}.delta` : "snapshot"}.zip`;
}

async function copyIn(source: string, manifest: Manifest, dir: string): Promise<IndexEntry> {
  const { name, sequence, content_digest, base } = manifest;
  const file = nameOf(manifest);
  const target = join(dir, file);
  const sha256 = await hashFile(source);
  // An equal file keeps its date, and so its ETag, which lets downloads that are under way go on.
  if (!existsSync(target) || await hashFile(target) !== sha256) {
    await replaceFile(target, async (partial) => {
      await copyFile(source, partial);
      await chmod(partial, WORLD_READABLE);
      if (await hashFile(partial) !== sha256) throw new Error("it changed while it was being copied. Try again.");
    }).catch((error) => Promise.reject(refusalOf(error, "publish", source)));
  }
  return { file, size: (await stat(target)).size, sha256, name, sequence, content_digest, base };
}

/** The newest full snapshot, and the deltas after it, always stay: a new appliance has nothing else to start from. */
function newest(entries: IndexEntry[], count: number): IndexEntry[] {
  const sequences = [...new Set(entries.map(({ sequence }) => sequence))];
  const newestFull = entries.findLast(({ base }) => !base)?.sequence ?? Infinity;
  const oldest = Math.min(sequences.at(-count) ?? 0, newestFull);
  return entries.filter(({ sequence }) => sequence >= oldest);
}

function warningsAbout(entries: IndexEntry[], offered: Manifest[]): string[] {
  const latest = entries.at(-1)?.sequence;
  if (latest === undefined) return ["The folder lists no snapshot."];
  const warnings: string[] = [];
  if (!entries.some(({ sequence, base }) => sequence === latest && !base)) {
    warnings.push(`Sequence ${latest} is there only as a delta. An appliance without its base needs the full file.`);
  }
  if (offered.length > 0 && offered.every(({ sequence }) => sequence < latest)) {
    warnings.push(`The folder already holds the higher sequence ${latest}, which appliances will take.`);
  }
  return warnings;
}
