import { quote, type Work } from "../../base/mod.ts";
import { invalid } from "../errors.ts";
import { type FileTree, MAX_PATH_LENGTH, resolve, type TreeNode } from "./file_tree.ts";
import type { ArchiveEntry } from "./tar.ts";

/** Each takes about 200 bytes of memory. */
const MAX_ARCHIVE_ENTRIES = 3_000_000;

const WHITEOUT = ".wh.";
const OPAQUE = ".wh..wh..opq";

class Folder {
  readonly kind = "folder";
  readonly children = new Map<string, TreeNode>();
}

/** What unpacking archives on top of each other would leave, held as an index: nothing is written under its name. */
export class ArchiveTree implements FileTree {
  readonly #root = new Folder();
  #entriesLeft: number;

  constructor(private readonly maxEntries = MAX_ARCHIVE_ENTRIES) {
    this.#entriesLeft = maxEntries;
  }

  at(path: string): TreeNode | undefined {
    return this.#find(path === "" ? [] : path.split("/"));
  }

  list(folder: string): Iterable<[string, TreeNode]> {
    return (this.at(folder) as Folder).children;
  }

  /** With `isLayer`, its whiteouts remove what earlier archives left. */
  *add(entries: Iterable<ArchiveEntry>, { isLayer = false } = {}): Work<void> {
    const kept: ArchiveEntry[] = [];
    for (const entry of entries) {
      this.#count();
      // A whiteout hides nothing of its own layer, wherever it stands in it, so all of them come first.
      if (!(isLayer && entry.name.includes(WHITEOUT) && this.#whiteOut(namesOf(entry.name)))) kept.push(entry);
      yield;
    }
    for (const entry of kept) yield this.#put(entry);
  }

  #count(): void {
    if (--this.#entriesLeft < 0) throw invalid(`It holds over ${this.maxEntries} files. Scan it in parts.`);
  }

  #find(names: string[]): TreeNode | undefined {
    let node: TreeNode | undefined = this.#root;
    for (const name of names) node = node instanceof Folder ? node.children.get(name) : undefined;
    return node;
  }

  #whiteOut(names: string[]): boolean {
    const name = names.pop()!;
    if (!name.startsWith(WHITEOUT)) return false;
    const folder = this.#find(names);
    if (folder instanceof Folder) {
      if (name === OPAQUE) folder.children.clear();
      else folder.children.delete(name.slice(WHITEOUT.length));
    }
    return true;
  }

  #put({ name: path, node }: ArchiveEntry): void {
    const names = namesOf(path);
    const name = names.pop();
    if (name === undefined) return;
    const { children } = this.#folderAt(names);
    if (node.kind === "folder") {
      if (!(children.get(name) instanceof Folder)) children.set(name, new Folder());
    } else if (node.kind === "special") {
      children.delete(name);
    } else if (node.kind === "hard link") {
      const linked = namesOf(node.target);
      const original = this.#find(linked);
      const isThere = original && original.kind !== "folder";
      children.set(name, isThere ? original : { kind: "link", target: `/${linked.join("/")}` });
    } else {
      children.set(name, node);
    }
  }

  /** Makes the folders that are missing. An entry under `lib/` belongs in `usr/lib/` where the one links to the other. */
  #folderAt(names: string[]): Folder {
    let folder = this.#root;
    names.forEach((name, depth) => {
      let next = folder.children.get(name);
      if (next?.kind === "link") next = resolve(this, names.slice(0, depth + 1).join("/"))?.node;
      if (!(next instanceof Folder)) {
        this.#count();
        folder.children.set(name, next = new Folder());
      }
      folder = next as Folder;
    });
    return folder;
  }
}

function namesOf(path: string): string[] {
  if (path.length > MAX_PATH_LENGTH) throw invalid(`It holds a path of over ${MAX_PATH_LENGTH} characters.`);
  const names = path.split("/").filter((name) => name !== "" && name !== ".");
  if (names.includes("..")) {
    throw invalid(`It holds the path ${quote(path)}, which leads out of the archive. Check where it came from.`);
  }
  return names;
}
