/** Compressed streams, known by their first bytes. Each one fails on input that is damaged or cut short. */
import { Buffer } from "node:buffer";
import type { Transform } from "node:stream";
import zlib from "node:zlib";
import unbzip2 from "unbzip2-stream";
import xz from "xz-decompress";
import { CHUNK_SIZE, through } from "./streams.ts";

/** Its output is not bounded: pass it through an `InflationBudget`. */
export type Decompressor = (chunks: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>;

/** The endings that these formats add to a file's name. */
export const COMPRESSED_ENDING = /\.(gz|xz|zst|bz2)$/i;

const XZ_MAGIC = Buffer.from("\xfd7zXZ\0", "latin1");
/** A Zstandard frame that unpacks to `END_MARK`. */
const END_FRAME = Buffer.from("28b52ffd2020030100a5", "hex");
const END_MARK = Buffer.alloc(32, 0xa5);
const BZIP2_SLICE = 4096;
const MAX_BZIP2_BURST = 256 << 20;

const FORMATS: [magic: RegExp, Decompressor][] = [
  [/^1f8b/, (chunks) => through(chunks, zlib.createGunzip({ chunkSize: CHUNK_SIZE }))],
  [/^28b52ffd/, fromZstd],
  [/^fd377a585a00/, fromXz],
  [/^425a683[1-9](314159|177245)/, fromBzip2],
];

/** The decompressor for gzip, Zstandard, xz or bzip2 content that begins with `start`. */
export function decompressorFor(start: Uint8Array): Decompressor | undefined {
  const magic = Buffer.from(start.subarray(0, 7)).toString("hex");
  return FORMATS.find(([pattern]) => pattern.test(magic))?.[1];
}

/** Deno does not notice a frame that is cut short. So one more frame is added, which unpacks only after a whole one. */
async function* fromZstd(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  async function* marked(): AsyncGenerator<Uint8Array> {
    yield* chunks;
    yield END_FRAME;
  }
  let held = Buffer.alloc(0);
  for await (const chunk of through(marked(), catching(zlib.createZstdDecompress({ chunkSize: CHUNK_SIZE })))) {
    const bytes = Buffer.concat([held, chunk]);
    held = bytes.subarray(-END_MARK.length);
    yield bytes.subarray(0, -END_MARK.length);
  }
  if (!held.equals(END_MARK)) throw new Error("it is truncated");
}

/**
 * Once a chunk has filled its first buffer, Deno goes on in a later tick, through a method of the handle that it keeps
 * under a symbol. An error there would end the process.
 */
function catching(stream: Transform): Transform {
  const handle = (stream as { _handle?: Record<symbol, unknown> })._handle ?? {};
  for (const symbol of Object.getOwnPropertySymbols(handle)) {
    const method = handle[symbol];
    if (typeof method !== "function") continue;
    handle[symbol] = (...args: unknown[]): unknown => {
      try {
        return method.apply(handle, args);
      } catch (error) {
        stream.destroy(error as Error);
      }
    };
  }
  return stream;
}

let isXzOpen = false;

/** The library has one decoder, which a second stream would wait for for ever, and it stops at a file's first stream. */
async function* fromXz(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  if (isXzOpen) throw new Error("xz inside xz is not read; unpack the outer file");
  const input = oneXzStream(chunks);
  let failure: unknown;
  const pull = (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> =>
    input.next().then(({ done, value }) => done ? controller.close() : controller.enqueue(value))
      .catch((error) => Promise.reject(failure = error));
  isXzOpen = true;
  try {
    yield* new xz.XzReadableStream(new ReadableStream({ pull }, { highWaterMark: 0 }));
  } catch (cause) {
    throw failure ?? new Error("the xz data is truncated or damaged", { cause });
  } finally {
    isXzOpen = false;
  }
  while (!(await input.next()).done);
}

async function* oneXzStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let tail: Uint8Array | undefined;
  for await (const chunk of chunks) {
    const bytes = Buffer.concat(tail ? [tail, chunk] : [chunk.subarray(1)]);
    if (bytes.includes(XZ_MAGIC)) throw new Error("it holds several xz streams; unpack it with xz");
    tail = bytes.subarray(1 - XZ_MAGIC.length);
    yield chunk;
  }
}

/** The library unpacks all that it is given at once, so it is given little at a time. */
async function* fromBzip2(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const decoder = unbzip2();
  let blocks: Uint8Array[] = [];
  let size = 0;
  let failure: Error | undefined;
  decoder.on("error", (cause) => failure ??= new Error("the bzip2 data is truncated or damaged", { cause }));
  decoder.on("data", (block: Uint8Array) => {
    if ((size += block.length) > MAX_BZIP2_BURST) {
      throw failure = new Error("it unpacks to far more than real data does");
    }
    blocks.push(block);
  });
  const take = (): Uint8Array[] => {
    if (failure) throw failure;
    const taken = blocks;
    [blocks, size] = [[], 0];
    return taken;
  };
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += BZIP2_SLICE) {
      decoder.write(chunk.subarray(at, at + BZIP2_SLICE));
      yield* take();
    }
  }
  decoder.end();
  yield* take();
}
