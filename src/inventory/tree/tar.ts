/** Lists a tar archive by position. A streaming reader would have to read every file's content to get past it. */
import type { Buffer } from "node:buffer";
import { invalid } from "../errors.ts";
import { buffered, type ByteSource, partOf, startOf, truncated, zeroEndedText } from "./bytes.ts";
import type { FileNode, TreeNode } from "./file_tree.ts";

const BLOCK = 512;
const MAX_EXTENDED_HEADER = 1 << 20;

export interface ArchiveEntry {
  /** As the archive spells it. */
  name: string;
  /** `special` is a device or a pipe, which only hides what a lower layer has at its path. */
  node: TreeNode | { kind: "hard link"; target: string } | { kind: "special" };
}

export function isTar(source: ByteSource): boolean {
  const header = startOf(source, BLOCK);
  return header.length === BLOCK && hasChecksum(header);
}

/** Some image builders end a layer right after its last file, so only with `isLayer` may the end mark be missing. */
export function* tarEntries(source: ByteSource, { isLayer = false } = {}): Generator<ArchiveEntry> {
  const headers = buffered(source);
  let extended = new Map<string, string>();
  for (let at = 0; at < source.size || !isLayer;) {
    const header = headers.read(at, BLOCK);
    if (!hasChecksum(header)) {
      if (header.every((byte) => byte === 0)) return;
      throw damaged(at);
    }
    const type = String.fromCharCode(header[156]!);
    const isExtension = "xgLK".includes(type);
    const stated = !isExtension && extended.has("size") ? Number(extended.get("size")) : numberAt(header, 124, 12);
    const size = "123456".includes(type) ? 0 : stated;
    if (!Number.isSafeInteger(size) || size < 0 || (isExtension && size > MAX_EXTENDED_HEADER)) throw damaged(at);
    at += BLOCK;
    // GNU's sparse files continue their map of holes in further blocks.
    for (let more = type === "S" && header[482]; more; at += BLOCK) more = headers.read(at, BLOCK)[504];

    if (type === "x") readPaxRecords(headers.read(at, size), extended, at);
    else if (type === "L") extended.set("path", zeroEndedText(headers.read(at, size), 0));
    else if (type === "K") extended.set("linkpath", zeroEndedText(headers.read(at, size), 0));
    else if (!isExtension) {
      const name = extended.get("GNU.sparse.name") ?? extended.get("path") ?? nameIn(header);
      const isSparse = type === "S" || extended.has("GNU.sparse.realsize") || extended.has("GNU.sparse.size");
      const target = (): string => extended.get("linkpath") ?? zeroEndedText(header, 157, 257);
      if (at + size > source.size) throw truncated();
      const file = new TarFile(isSparse ? SPARSE : source, at, size, (numberAt(header, 100, 8) & 0o111) !== 0);
      yield { name, node: nodeOf(name.endsWith("/") ? "5" : type, file, target) };
      if (extended.size > 0) extended = new Map();
    }
    at += Math.ceil(size / BLOCK) * BLOCK;
  }
}

function nodeOf(type: string, file: FileNode, target: () => string): ArchiveEntry["node"] {
  if (type === "5" || type === "D") return { kind: "folder" };
  if (type === "1" || type === "2") return { kind: type === "1" ? "hard link" : "link", target: target() };
  return "0\x007S".includes(type) ? file : { kind: "special" };
}

const SPARSE: ByteSource = {
  size: Infinity,
  read() {
    throw invalid('It is stored as a sparse file. Make the archive without "--sparse".');
  },
};

class TarFile implements FileNode {
  readonly kind = "file";

  constructor(
    private readonly archive: ByteSource,
    private readonly offset: number,
    readonly size: number,
    readonly isExecutable: boolean,
  ) {}

  read(start: number, length: number): Buffer {
    return partOf(this.archive, this.offset, this.size).read(start, length);
  }
}

function nameIn(header: Buffer): string {
  const name = zeroEndedText(header, 0, 100);
  const hasPrefix = header[345] !== 0 && header.toString("latin1", 257, 263) === "ustar\0";
  return hasPrefix ? `${zeroEndedText(header, 345, 500)}/${name}` : name;
}

/** Each record is `LENGTH KEY=VALUE\n`. */
function readPaxRecords(bytes: Buffer, into: Map<string, string>, position: number): void {
  for (let at = 0; at < bytes.length && bytes[at] !== 0;) {
    const length = parseInt(bytes.toString("latin1", at, at + 10));
    const [, key, value] = length > 0 && /^\d+ ([^=]+)=(.*)\n$/s.exec(bytes.toString("utf8", at, at + length)) || [];
    if (key === undefined) throw damaged(position);
    if (/^(?:path|linkpath|size|GNU\.sparse\.(?:name|size|realsize))$/.test(key)) into.set(key, value!);
    at += length;
  }
}

/** Octal digits, or for a large number, binary after a set first bit. */
function numberAt(header: Buffer, start: number, length: number): number {
  if (header[start]! & 0x80) return header.subarray(start + 1, start + length).reduce((sum, byte) => sum * 256 + byte);
  return parseInt(header.toString("latin1", start, start + length).replaceAll("\0", " ").trim() || "0", 8);
}

/** The sum of the header's bytes, with the checksum's own field as spaces. */
function hasChecksum(header: Buffer): boolean {
  let sum = 0;
  for (let at = 0; at < BLOCK; at++) sum += at >= 148 && at < 156 ? 32 : header[at]!;
  return sum === numberAt(header, 148, 8);
}

function damaged(position: number): Error {
  return invalid(`The tar archive is damaged at byte ${position}. Copy it again.`);
}
