/** Walks a file tree, and hands each file to the extractor that wants it. */
import { codeOf, messageOf, Pacer } from "../base/mod.ts";
import type { UnreadFile } from "../model/mod.ts";
import type { Extracted, Extractor } from "./extractor.ts";
import { EXTRACTORS } from "./extractors.ts";
import type { Listing } from "./listing.ts";
import { childPath, type FileTree } from "./tree/file_tree.ts";
import { TargetFile } from "./tree/target_file.ts";

export async function extractTree(tree: FileTree): Promise<Listing> {
  const results: Extracted[] = [];
  const unread: UnreadFile[] = [];
  const pacer = new Pacer();
  const folders = [""];
  for (const folder of folders) {
    for (const [name, node] of tree.list(folder)) {
      const path = childPath(folder, name);
      if (node.kind === "folder") folders.push(path);
      if (node.kind !== "file") continue;
      try {
        const file = new TargetFile(path, node, tree);
        const extractor = EXTRACTORS.find((each) => each.wants(file));
        if (extractor) results.push(await extractFile(extractor, file));
      } catch (error) {
        unread.push({ location: path, problem: problemOf(error) });
      }
      if (pacer.isDue) await pacer.pause();
    }
  }
  return {
    components: results.flatMap((each) => each.components),
    unread: [...unread, ...results.flatMap((each) => each.unread ?? [])],
    warnings: results.flatMap((each) => each.warnings ?? []),
  };
}

/** What one file lists, each component with its location. */
export async function extractFile(extractor: Extractor, file: TargetFile): Promise<Extracted> {
  const extracted = await extractor.extract(file);
  const locations = file.path ? [file.path] : [];
  return { ...extracted, components: extracted.components.map((each) => ({ locations, ...each })) };
}

function problemOf(error: unknown): string {
  return codeOf(error) === "EACCES" ? "This user may not read it." : messageOf(error);
}
