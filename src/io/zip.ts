/** Reads ordinary ZIP files, such as downloads and jars. Snapshots have a stricter reader of their own. */
import { Buffer } from "node:buffer";
import { statSync } from "node:fs";
import { crc32, createInflateRaw, inflateRawSync } from "node:zlib";
import yauzl from "yauzl";
import { messageOf } from "../base/mod.ts";
import { FileReader } from "./files.ts";
import { CHUNK_SIZE, type Content, InflationBudget, through } from "./streams.ts";

export interface ZipMember {
  /** A label only. It may hold `..`, so never use it as a path. */
  name: string;
  /** The unpacked size that the archive states. Content of another size is refused. */
  size: number;
  /** Where the member starts in the archive. */
  position: number;
  /** Unpacks the member and checks its CRC, which for a stream happens at its end. Use it before the walk ends. */
  content(): Promise<Content>;
}

/** A path, bytes, or something that is read by position, such as a file inside an image. */
export type ZipSource = string | Uint8Array | { size: number; read(start: number, length: number): Buffer };

const DIRECTORY_ENTRY = 0x02014b50;
const [STORED, DEFLATED] = [0, 8];
const HELD_WHOLE = 4 << 20;

/**
 * The files of a ZIP archive. Only members whose content is asked for are unpacked, and
 * they count against `budget`: pass the outer archive's for a nested one. Failures are clauses, such as "the ZIP archive
 * is truncated", for the caller to add the file's name to.
 */
export async function* zipMembers(source: ZipSource, budget?: InflationBudget): AsyncGenerator<ZipMember> {
  using archive = new Archive(source);
  budget ??= new InflationBudget(archive.size);
  for await (const [zip, entry] of directoryOf(archive)) {
    const name = entry.fileNameRaw.toString();
    if (name.endsWith("/")) continue;
    const content = async (): Promise<Content> => {
      budget.spend(entry.uncompressedSize);
      return contentOf(entry, await dataStart(zip, entry), archive);
    };
    yield { name, size: entry.uncompressedSize, position: entry.relativeOffsetOfLocalHeader, content };
  }
}

/** Reads synchronously: yauzl's own readers wait for the event loop four times for each member. */
class Archive extends yauzl.RandomAccessReader implements Disposable {
  readonly size: number;
  readonly #source: FileReader | Exclude<ZipSource, string>;

  constructor(source: ZipSource) {
    super();
    this.size = typeof source === "string" ? statSync(source).size : "size" in source ? source.size : source.length;
    this.#source = typeof source === "string" ? new FileReader(source) : source;
  }

  bytes(start: number, length: number): Buffer {
    if (start + length > this.size) throw new Error("it ends too early");
    const source = this.#source;
    if (source instanceof Uint8Array) return Buffer.from(source.buffer, source.byteOffset + start, length);
    if (!(source instanceof FileReader)) return source.read(start, length);
    const bytes = Buffer.allocUnsafe(length);
    source.readInto(bytes, 0, start, start + length);
    return bytes;
  }

  override read(target: Buffer, at: number, length: number, start: number, done: (error: Error | null) => void): void {
    try {
      target.set(this.bytes(start, length), at);
    } catch (error) {
      return done(error as Error);
    }
    done(null);
  }

  [Symbol.dispose](): void {
    if (this.#source instanceof FileReader) this.#source.close();
  }
}

async function* directoryOf(archive: Archive): AsyncGenerator<[yauzl.ZipFile, yauzl.Entry]> {
  try {
    const options = { autoClose: false, decodeStrings: false };
    const zip = await yauzl.fromRandomAccessReaderPromise(archive, archive.size, options);
    // Writers without ZIP64 let the count wrap at 65,536. A count that is too low for another reason then fails too.
    const extendCount = (): void => {
      if (zip.entriesRead < zip.entryCount) return;
      if (archive.bytes(Number(zip.readEntryCursor), 4).readUInt32LE() === DIRECTORY_ENTRY) zip.entryCount += 1 << 16;
    };
    extendCount();
    for await (const entry of zip.eachEntry()) {
      yield [zip, entry];
      extendCount();
    }
  } catch (cause) {
    const state = messageOf(cause).includes("truncated") ? "truncated" : "damaged";
    throw new Error(`the ZIP archive is ${state}`, { cause });
  }
}

async function dataStart(zip: yauzl.ZipFile, entry: yauzl.Entry): Promise<number> {
  const { fileNameRaw: name, compressionMethod: method } = entry;
  if (entry.isEncrypted()) throw new Error(`"${name}" is encrypted`);
  if (method !== STORED && method !== DEFLATED) {
    throw new Error(`"${name}" uses ZIP method ${method}; repack it with deflate`);
  }
  const header = await zip.readLocalFileHeaderPromise(entry).catch(() => undefined);
  if (!header?.fileName.equals(name)) throw damaged(entry);
  return header.fileDataStart;
}

function contentOf(entry: yauzl.Entry, start: number, archive: Archive): Content {
  if (Math.max(entry.uncompressedSize, entry.compressedSize) > HELD_WHOLE) return streamOf(entry, start, archive);
  let bytes = archive.bytes(start, entry.compressedSize);
  try {
    const room = entry.uncompressedSize + 64;
    if (entry.compressionMethod === DEFLATED && bytes.length > 0) {
      bytes = inflateRawSync(bytes, { maxOutputLength: room, chunkSize: room });
    }
  } catch (cause) {
    throw damaged(entry, cause);
  }
  if (bytes.length !== entry.uncompressedSize || crc32(bytes) !== entry.crc32) throw damaged(entry);
  return bytes;
}

async function* streamOf(entry: yauzl.Entry, start: number, archive: Archive): AsyncGenerator<Uint8Array> {
  async function* packed(): AsyncGenerator<Buffer> {
    for (let at = 0; at < entry.compressedSize; at += CHUNK_SIZE) {
      yield archive.bytes(start + at, Math.min(CHUNK_SIZE, entry.compressedSize - at));
    }
  }
  let [size, crc] = [0, 0];
  const isDeflated = entry.compressionMethod === DEFLATED;
  try {
    for await (const chunk of isDeflated ? through(packed(), createInflateRaw({ chunkSize: CHUNK_SIZE })) : packed()) {
      size += chunk.length;
      if (size > entry.uncompressedSize) throw damaged(entry);
      crc = crc32(chunk, crc);
      yield chunk;
    }
  } catch (cause) {
    throw damaged(entry, cause);
  }
  if (size !== entry.uncompressedSize || crc !== entry.crc32) throw damaged(entry);
}

function damaged(entry: yauzl.Entry, cause?: unknown): Error {
  return new Error(`the ZIP entry "${entry.fileNameRaw}" is damaged`, { cause });
}
