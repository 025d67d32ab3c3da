import { Buffer } from "node:buffer";
import { crc32, createInflateRaw, inflateRawSync } from "node:zlib";
import { FileReader } from "../../io/mod.ts";
import { CHUNK_SIZE, type Content, type InflationBudget, through } from "../../io/mod.ts";

// Entries are found through the central directory and checked against their CRC. fflate's streaming reader does
// neither, so it would take a truncated or damaged archive for a smaller one.

interface Entry {
  name: string;
  nameSize: number;
  isDeflated: boolean;
  crc: number;
  packedSize: number;
  size: number;
  headerAt: number;
}

interface Directory {
  directory: Buffer;
  count: number;
}

type Read = (start: number, length: number) => Buffer;

const END_MARK = Buffer.from("PK\x05\x06", "latin1");
const ZIP64_LOCATOR = 0x07064b50;
const DIRECTORY_ENTRY = 0x02014b50;
const SEE_ZIP64 = 0xffffffff;
const HELD_WHOLE = 4 << 20;

/** The files of a ZIP archive on disk, with the position that each starts at. Nothing is written anywhere. */
export function* zipEntries(
  file: string,
  { size, budget }: { size: number; budget: InflationBudget },
): Generator<{ name: string; content: Content; position: number }> {
  const reader = new FileReader(file);
  const read: Read = (start, length) => {
    if (start < 0 || start + length > size) throw new Error("the ZIP archive is truncated or damaged");
    const bytes = Buffer.allocUnsafe(length);
    reader.readInto(bytes, 0, start, start + length);
    return bytes;
  };
  try {
    for (const entry of directoryEntries(readDirectory(read, size))) {
      budget.spend(entry.size);
      const content = contentOf(entry, read);
      if (!entry.name.endsWith("/")) yield { name: entry.name, content, position: entry.headerAt };
    }
  } finally {
    reader.close();
  }
}

function readDirectory(read: Read, size: number): Directory {
  const tailSize = Math.min(size, 0xffff + 42);
  const tail = read(size - tailSize, tailSize);
  const end = tail.lastIndexOf(END_MARK);
  if (end < 0 || end + 22 > tail.length) throw new Error("the ZIP archive is truncated");
  if (end < 20 || tail.readUInt32LE(end - 20) !== ZIP64_LOCATOR) {
    return {
      directory: read(tail.readUInt32LE(end + 16), tail.readUInt32LE(end + 12)),
      count: tail.readUInt16LE(end + 10),
    };
  }
  const zip64 = read(Number(tail.readBigUInt64LE(end - 12)), 56);
  const field = (offset: number): number => Number(zip64.readBigUInt64LE(offset));
  return { directory: read(field(48), field(40)), count: field(32) };
}

function* directoryEntries({ directory, count }: Directory): Generator<Entry> {
  for (let at = 0, seen = 0; at < directory.length || seen < count; seen++) {
    if (at + 46 > directory.length || directory.readUInt32LE(at) !== DIRECTORY_ENTRY) {
      throw new Error("the ZIP archive's directory is damaged");
    }
    const nameEnd = at + 46 + directory.readUInt16LE(at + 28);
    const extraEnd = nameEnd + directory.readUInt16LE(at + 30);
    const name = directory.toString("utf8", at + 46, nameEnd);
    const method = directory.readUInt16LE(at + 10);
    if (directory.readUInt16LE(at + 8) & 1) throw new Error(`"${name}" is encrypted`);
    if (method !== 0 && method !== 8) throw new Error(`"${name}" uses ZIP method ${method}; repack it with deflate`);
    const wide = zip64Values(directory.subarray(nameEnd, extraEnd));
    const field = (offset: number): number => {
      const value = directory.readUInt32LE(at + offset);
      return value === SEE_ZIP64 ? wide.shift() ?? value : value;
    };
    const [size, packedSize, headerAt] = [field(24), field(20), field(42)];
    yield {
      name,
      nameSize: nameEnd - at - 46,
      isDeflated: method === 8,
      crc: directory.readUInt32LE(at + 16),
      size,
      packedSize,
      headerAt,
    };
    at = extraEnd + directory.readUInt16LE(at + 32);
  }
}

function zip64Values(extra: Buffer): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue;
    const length = Math.min(extra.readUInt16LE(at + 2), extra.length - at - 4) >> 3;
    return Array.from({ length }, (_, index) => Number(extra.readBigUInt64LE(at + 4 + 8 * index)));
  }
  return [];
}

function contentOf(entry: Entry, read: Read): Content {
  const header = read(entry.headerAt, 30 + entry.nameSize);
  if (header.toString("utf8", 30) !== entry.name) throw damaged(entry);
  const start = entry.headerAt + 30 + header.readUInt16LE(26) + header.readUInt16LE(28);
  if (Math.max(entry.size, entry.packedSize) > HELD_WHOLE) return streamOf(entry, start, read);
  const packed = read(start, entry.packedSize);
  let bytes = packed;
  try {
    const room = entry.size + 64;
    if (entry.isDeflated && packed.length > 0) {
      bytes = inflateRawSync(packed, { maxOutputLength: room, chunkSize: room });
    }
  } catch (cause) {
    throw damaged(entry, cause);
  }
  if (bytes.length !== entry.size || crc32(bytes) !== entry.crc) throw damaged(entry);
  return bytes;
}

async function* streamOf(entry: Entry, start: number, read: Read): AsyncGenerator<Uint8Array> {
  async function* packed(): AsyncGenerator<Buffer> {
    for (let at = 0; at < entry.packedSize; at += CHUNK_SIZE) {
      yield read(start + at, Math.min(CHUNK_SIZE, entry.packedSize - at));
    }
  }
  let [size, crc] = [0, 0];
  const chunks = entry.isDeflated ? through(packed(), createInflateRaw({ chunkSize: CHUNK_SIZE })) : packed();
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > entry.size) throw damaged(entry);
    crc = crc32(chunk, crc);
    yield chunk;
  }
  if (size !== entry.size || crc !== entry.crc) throw damaged(entry);
}

function damaged(entry: Entry, cause?: unknown): Error {
  return new Error(`the ZIP entry "${entry.name}" is damaged`, { cause });
}
