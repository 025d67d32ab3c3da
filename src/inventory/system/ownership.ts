import { createHash } from "node:crypto";
import { Pacer } from "../../base/mod.ts";
import type { Extracted, OwnedFile } from "../extractor.ts";
import { chunksOf } from "../tree/bytes.ts";
import type { FileTree } from "../tree/file_tree.ts";
import { TargetFile } from "../tree/target_file.ts";

/**
 * The distribution's package that installed each of `paths`, if one did and the file is unchanged. A distribution
 * patches what it ships and keeps the version, so upstream ranges would report flaws that are fixed.
 */
export async function ownersOf(tree: FileTree, databases: Extracted[], paths: string[]): Promise<Map<string, string>> {
  const [owners, pacer] = [new Map<string, string>(), new Pacer()];
  const [wanted, names] = [new Set(paths), new Set(paths.map(nameOf))];
  for (const database of wanted.size > 0 ? databases : []) {
    try {
      for (const { path, owner, digest } of database.ownedFiles!()) {
        if (pacer.isDue) await pacer.pause();
        // A database may say `lib/`, where the file lies in `usr/lib/`.
        const file = names.has(nameOf(path)) ? TargetFile.in(tree, path) : undefined;
        if (file && wanted.delete(file.path) && await hasDigest(file, digest)) owners.set(file.path, owner);
      }
    } catch {
      // A file with no known owner is judged on its own, which reports too much rather than too little.
    }
  }
  return owners;
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

async function hasDigest(file: TargetFile, digest: OwnedFile["digest"]): Promise<boolean> {
  if (!digest) return true;
  const hash = createHash(digest.algorithm);
  for await (const chunk of chunksOf(file)) hash.update(chunk);
  return hash.digest("hex") === digest.hex;
}
