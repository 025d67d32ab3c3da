/** The one read-only view of a folder, an archive or an image. Paths have `/` between names, and the root is `""`. */
import { quote } from "../../base/mod.ts";
import { invalid } from "../errors.ts";
import type { ByteSource } from "./bytes.ts";

export interface FileNode extends ByteSource {
  kind: "file";
  readonly isExecutable: boolean;
}

export type TreeNode = FileNode | { kind: "folder" } | { kind: "link"; target: string };

/** It follows no link itself: only {@link resolve} does, which never leaves the tree. */
export interface FileTree {
  /** `path` has no link before its last name. */
  at(path: string): TreeNode | undefined;
  list(folder: string): Iterable<[name: string, node: TreeNode]>;
}

/** Both as in Linux. */
const MAX_LINKS = 40;
export const MAX_PATH_LENGTH = 4096;
/** Far above the steps of any real path, and it keeps a chain of long links from taking minutes. */
const MAX_STEPS = 512;

export function childPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** Where `path` leads once its links are followed. An absolute link starts at the tree's root, as under `chroot`. */
export function resolve(tree: FileTree, path: string): { path: string; node: TreeNode } | undefined {
  const ahead = path.split("/").reverse();
  let [reached, links, steps] = ["", 0, 0];
  let node: TreeNode | undefined = { kind: "folder" };
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (++steps > MAX_STEPS) throw invalid(`Its path has over ${MAX_STEPS} steps.`);
    if (name === "" || name === ".") continue;
    if (node.kind !== "folder" || (name === ".." && reached === "")) return undefined;
    const next = name === ".." ? reached.slice(0, Math.max(0, reached.lastIndexOf("/"))) : childPath(reached, name);
    const found = tree.at(next);
    if (!found) return undefined;
    if (found.kind === "link") {
      if (++links > MAX_LINKS) throw invalid(`The links at ${quote(path)} form a loop.`);
      if (found.target.startsWith("/")) reached = "";
      ahead.push(...found.target.split("/", MAX_STEPS + 1).reverse());
    } else {
      [reached, node] = [next, found];
    }
  }
  return { path: reached, node };
}
