import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { constants, crc32, deflateRaw, deflateRawSync } from "node:zlib";
import { Zip, type ZipInputFile, ZipPassThrough } from "fflate";
import { RedoubtError } from "../base/mod.ts";
import { FileWriter } from "../io/mod.ts";

/** A deflated copy of a file. The size and the sums are those of the original. */
export interface Deflated {
  file: string;
  size: number;
  crc: number;
  sha256: string;
}

export type NewEntry = { name: string; bytes: Uint8Array } | { name: string; deflated: Deflated };

const CHUNK = 4 << 20;
const CHUNKS_AT_ONCE = 4;
const DEFLATE = 8;

/** A plain ZIP counts bytes in 32 bits. */
const MOST_BYTES = 0xffff_0000;

/**
 * Uses native deflate, which is far faster than fflate's, on several threads. As in pigz, each chunk is deflated by
 * itself and ends on a whole byte, so that together they are one stream.
 */
export async function deflateFile(file: string, { to, level }: { to: string; level: number }): Promise<Deflated> {
  const hash = createHash("sha256");
  let [size, crc] = [0, 0];
  async function* deflate(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const options = { level, chunkSize: CHUNK, finishFlush: constants.Z_SYNC_FLUSH };
    const running: Promise<Uint8Array>[] = [];
    for await (const chunk of chunks) {
      requireFit(size += chunk.length);
      running.push(promisify(deflateRaw)(chunk, options));
      hash.update(chunk);
      crc = crc32(chunk, crc);
      if (running.length === CHUNKS_AT_ONCE) yield await running.shift()!;
    }
    yield* running;
    // The last block.
    yield deflateRawSync("");
  }
  await pipeline(createReadStream(file, { highWaterMark: CHUNK }), deflate, createWriteStream(to));
  return { file: to, size, crc, sha256: hash.digest("hex") };
}

/** Writes a plain ZIP, in which bytes are stored as they are. */
export async function writeZip(out: string, entries: NewEntry[]): Promise<void> {
  using writer = new FileWriter(out);
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  const drain = (): void => chunks.splice(0).forEach((chunk) => writer.write(chunk));
  for (const entry of entries) {
    if ("bytes" in entry) {
      const stored = new ZipPassThrough(entry.name);
      zip.add(stored);
      stored.push(entry.bytes, true);
      continue;
    }
    const { file, size, crc } = entry.deflated;
    const member: ZipInputFile = { filename: entry.name, size, crc, compression: DEFLATE };
    zip.add(member);
    for await (const chunk of createReadStream(file, { highWaterMark: CHUNK })) {
      member.ondata!(null, chunk, false);
      drain();
    }
    member.ondata!(null, new Uint8Array(), true);
  }
  zip.end();
  drain();
  requireFit(writer.size);
}

function requireFit(size: number): void {
  if (size <= MOST_BYTES) return;
  throw new RedoubtError("too_large", "The data passes 4 GiB, the most that a snapshot holds. Leave a source out.");
}
