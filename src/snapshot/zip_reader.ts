/**
 * A strict ZIP reader. General ones forgive repeated names, bytes between entries and headers that disagree, and so
 * may see another archive than the one that a transfer officer's `unzip` saw.
 */
import { Buffer } from "node:buffer";
import { constants, type FileHandle, open } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { crc32, createInflateRaw } from "node:zlib";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";

export interface ZipEntry {
  name: string;
  deflated: boolean;
  crc: number;
  /** What the ZIP claims that it inflates to. */
  size: number;
  start: number;
  end: number;
}

const MAGIC = { local: 0x04034b50, central: 0x02014b50 };
const LENGTH = { local: 30, central: 46, end: 22 };
const FLAG = { encrypted: 1, descriptor: 8 };
const DESCRIPTOR_LENGTHS = [12, 16, 20, 24];
const MOST_DIRECTORY_BYTES = 1 << 16;
const CHUNK = 1 << 20;

function malformed(what: string): RedoubtError {
  return new RedoubtError("bad_container", `its ZIP structure is damaged (${what}). Get a fresh copy.`);
}

function truncated(): RedoubtError {
  return new RedoubtError("truncated", "it is truncated: the end of the ZIP is missing. Copy it again.");
}

function unreadable(cause: unknown): RedoubtError {
  const why = codeOf(cause) === "ENOENT" ? "there is no such file." : `it cannot be read (${messageOf(cause)}).`;
  return new RedoubtError("unreadable", why, { cause });
}

export class ZipReader implements AsyncDisposable {
  readonly entries: ZipEntry[] = [];

  private constructor(private readonly handle: FileHandle) {}

  /** Opens a file, every byte of which must belong to an entry or to the directory. */
  static async open(file: string): Promise<ZipReader> {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK).catch((cause) => {
      throw unreadable(cause);
    });
    try {
      const zip = new ZipReader(handle);
      const stats = await handle.stat();
      if (!stats.isFile()) throw new RedoubtError("not_a_snapshot", "it is not a file. Give a .snapshot.zip file.");
      await zip.#readDirectory(stats.size);
      return zip;
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  async #read(start: number, length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(length);
    for (let done = 0; done < length;) {
      const { bytesRead } = await this.handle.read(bytes, done, length - done, start + done).catch((cause) => {
        throw unreadable(cause);
      });
      if (bytesRead === 0) throw truncated();
      done += bytesRead;
    }
    return bytes;
  }

  async #findDirectory(fileSize: number): Promise<{ start: number; length: number; count: number }> {
    const tailLength = Math.min(fileSize, MOST_DIRECTORY_BYTES);
    const tail = await this.#read(fileSize - tailLength, tailLength);
    const at = tail.lastIndexOf("PK\x05\x06", undefined, "latin1");
    if (at < 0 || at + LENGTH.end > tailLength) {
      if ((await this.#read(0, 4)).readUInt32LE() === MAGIC.local) throw truncated();
      throw new RedoubtError("not_a_snapshot", 'it is not a ZIP file. Give a file that "snapshot build" wrote.');
    }
    if (at + LENGTH.end < tailLength || tail.readUInt16LE(at + 20) > 0) throw malformed("bytes follow its end");
    const [length, start] = [tail.readUInt32LE(at + 12), tail.readUInt32LE(at + 16)];
    if (start + length + LENGTH.end !== fileSize || length > MOST_DIRECTORY_BYTES) {
      throw malformed("the directory is not where it should be");
    }
    const count = tail.readUInt16LE(at + 10);
    if (tail.readUInt32LE(at + 4) !== 0 || tail.readUInt16LE(at + 8) !== count) throw malformed("it is split in parts");
    return { start, length, count };
  }

  async #readDirectory(fileSize: number): Promise<void> {
    const { start, length, count } = await this.#findDirectory(fileSize);
    const records: Buffer[] = [];
    for (let rest = await this.#read(start, length); rest.length > 0;) {
      if (rest.length < LENGTH.central || rest.readUInt32LE() !== MAGIC.central) throw malformed("a bad directory");
      const end = LENGTH.central + rest.readUInt16LE(28) + rest.readUInt16LE(30) + rest.readUInt16LE(32);
      if (end > rest.length) throw malformed("a bad directory");
      records.push(rest.subarray(0, end));
      rest = rest.subarray(end);
    }
    if (records.length !== count) throw malformed("its entries are miscounted");
    const offsets = [...records.map((record) => record.readUInt32LE(42)), start];
    if (offsets[0] !== 0) throw malformed("bytes come before its first entry");
    for (const [index, record] of records.entries()) {
      this.entries.push(await this.#readEntry(record, offsets[index]!, Math.min(offsets[index + 1]!, start)));
    }
  }

  /** Checks a directory record against the entry that lies from `offset` up to `next`. */
  async #readEntry(record: Buffer, offset: number, next: number): Promise<ZipEntry> {
    const name = record.subarray(LENGTH.central, LENGTH.central + record.readUInt16LE(28));
    const [flags, method] = [record.readUInt16LE(8), record.readUInt16LE(10)];
    if (flags & FLAG.encrypted || (method !== 0 && method !== 8)) throw malformed("an entry is not plainly deflated");
    if (offset + LENGTH.local + name.length > next) throw malformed("entries overlap");
    const local = await this.#read(offset, LENGTH.local + name.length);
    const agrees = local.readUInt32LE() === MAGIC.local && local.readUInt16LE(8) === method &&
      local.readUInt16LE(26) === name.length && local.subarray(LENGTH.local).equals(name);
    if (!agrees) throw malformed("an entry disagrees with the directory");
    const start = offset + local.length + local.readUInt16LE(28);
    const end = start + record.readUInt32LE(20);
    const gaps = local.readUInt16LE(6) & FLAG.descriptor ? DESCRIPTOR_LENGTHS : [0];
    if (!gaps.includes(next - end)) throw malformed("entries overlap or have bytes between them");
    const [crc, size] = [record.readUInt32LE(16), record.readUInt32LE(24)];
    return { name: name.toString(), deflated: method === 8, crc, size, start, end };
  }

  async *#stored({ start, end }: ZipEntry): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += CHUNK) yield await this.#read(at, Math.min(CHUNK, end - at));
  }

  /** An entry's content, piece by piece. The caller bounds its size, by stopping. */
  async *content(entry: ZipEntry): AsyncGenerator<Buffer> {
    const stored = this.#stored(entry);
    if (!entry.deflated) return yield* stored;
    try {
      // A failure on the way destroys the inflater, and so surfaces in this loop.
      yield* pipeline(Readable.from(stored, { objectMode: false }), createInflateRaw({ chunkSize: CHUNK }), () => {});
    } catch (cause) {
      if (cause instanceof RedoubtError) throw cause;
      const why = `its entry "${entry.name}" is damaged (${messageOf(cause)}). Get a fresh copy.`;
      throw new RedoubtError("damaged_entry", why, { cause });
    }
  }

  /** A small entry, whole. */
  async bytes(entry: ZipEntry, limit: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    let size = 0;
    for await (const piece of this.content(entry)) {
      size += piece.length;
      if (size > limit) throw new RedoubtError("oversized", `its entry "${entry.name}" inflates past ${limit} bytes.`);
      pieces.push(piece);
    }
    return Buffer.concat(pieces);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.handle.close();
  }
}

/** Refuses an entry that `unzip -t` would, although its content is what was signed. */
export function requireChecksum(entry: ZipEntry, content: Uint8Array | { size: number; crc: number }): void {
  const { size, crc } = content instanceof Uint8Array ? { size: content.length, crc: crc32(content) } : content;
  if (size !== entry.size || crc !== entry.crc) throw malformed(`the size or CRC of "${entry.name}" is wrong`);
}
