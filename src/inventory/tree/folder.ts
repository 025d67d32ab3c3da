import type { Buffer } from "node:buffer";
import { closeSync, constants, type Dirent, lstatSync, openSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { codeOf } from "../../base/mod.ts";
import { descriptorSource } from "./bytes.ts";
import type { FileNode, FileTree, TreeNode } from "./file_tree.ts";

/** A file may be swapped for a link or a pipe after it was listed. */
const READ_ONLY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** A folder on disk, given by its real path. Devices, pipes and sockets are no part of it. */
export function folderTree(root: string): FileTree {
  const prefix = root.endsWith("/") ? root : `${root}/`;

  function nodeOf(path: string, entry: Dirent | Stats): TreeNode | undefined {
    if (entry.isFile()) return new DiskFile(path);
    if (entry.isDirectory()) return { kind: "folder" };
    if (!entry.isSymbolicLink()) return undefined;
    const target = readlinkSync(path);
    return { kind: "link", target: target.startsWith(prefix) ? target.slice(prefix.length - 1) : target };
  }

  return {
    at(path) {
      try {
        return nodeOf(prefix + path, lstatSync(prefix + path));
      } catch (error) {
        if (["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) return undefined;
        throw error;
      }
    },
    *list(folder) {
      const start = folder ? `${prefix}${folder}/` : prefix;
      for (const entry of readdirSync(start, { withFileTypes: true })) {
        const node = nodeOf(start + entry.name, entry);
        if (node) yield [entry.name, node];
      }
    },
  };
}

/** Most files are passed over by name, and so cost no system call. */
class DiskFile implements FileNode {
  readonly kind = "file";
  #stats?: Stats;

  constructor(private readonly path: string) {}

  get size(): number {
    return (this.#stats ??= lstatSync(this.path)).size;
  }

  get isExecutable(): boolean {
    return ((this.#stats ??= lstatSync(this.path)).mode & 0o111) !== 0;
  }

  read(start: number, length: number): Buffer {
    const fd = openSync(this.path, READ_ONLY);
    try {
      return descriptorSource(fd, this.size).read(start, length);
    } finally {
      closeSync(fd);
    }
  }
}
