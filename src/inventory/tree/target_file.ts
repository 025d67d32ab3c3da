import type { Buffer } from "node:buffer";
import { decodeText } from "../../io/mod.ts";
import { invalid } from "../errors.ts";
import { requireWholeText } from "../limits.ts";
import { type ByteSource, memorySource } from "./bytes.ts";
import { type FileNode, type FileTree, resolve } from "./file_tree.ts";

/** The most that is read into memory from one file. */
export const MAX_FILE_BYTES = 256 << 20;

/** A file as an extractor sees it. */
export class TargetFile implements ByteSource {
  /** The last part of the path. */
  readonly name: string;
  readonly #node: FileNode;
  readonly #tree?: FileTree;

  /** `path` starts at the target's root, with no `/` before it: `app/package-lock.json`. */
  constructor(readonly path: string, node: FileNode, tree?: FileTree) {
    this.name = path.slice(path.lastIndexOf("/") + 1);
    this.#node = node;
    this.#tree = tree;
  }

  /** A file that came alone, with nothing beside it. */
  static alone(path: string, content: Uint8Array | ByteSource): TargetFile {
    const source = content instanceof Uint8Array ? memorySource(content) : content;
    return new TargetFile(path, {
      kind: "file",
      isExecutable: false,
      size: source.size,
      read: source.read.bind(source),
    });
  }

  /** The file that `path` leads to. */
  static in(tree: FileTree, path: string): TargetFile | undefined {
    const found = resolve(tree, path);
    return found?.node.kind === "file" ? new TargetFile(found.path, found.node, tree) : undefined;
  }

  get size(): number {
    return this.#node.size;
  }

  get isExecutable(): boolean {
    return this.#node.isExecutable;
  }

  read(start: number, length: number): Buffer {
    if (length > MAX_FILE_BYTES) {
      throw invalid(`It is larger than ${MAX_FILE_BYTES >> 20} MiB, the limit for its kind.`);
    }
    return this.#node.read(start, length);
  }

  bytes(): Buffer {
    return this.read(0, this.size);
  }

  text(): string {
    requireWholeText(this.size);
    return decodeText(this.bytes());
  }

  /** Another file, by its path from this one's folder, such as `../pom.xml`. There is none outside the target. */
  beside(path: string): TargetFile | undefined {
    const from = path.startsWith("/") ? "" : this.path.slice(0, -this.name.length);
    return this.#tree && TargetFile.in(this.#tree, from + path);
  }
}
