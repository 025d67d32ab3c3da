import { Buffer } from "node:buffer";
import { pipeline, Readable, type Transform } from "node:stream";
import { RedoubtError } from "../../base/mod.ts";

/** Small content is held whole, since a stream for each of 400,000 small files would cost more than parsing them. */
export type Content = Uint8Array | AsyncIterable<Uint8Array>;

export const CHUNK_SIZE = 1 << 18;

/** Content whose start has been looked at and can still be read. */
export interface Peeked {
  start: Buffer;
  /** What follows `start`; undefined if nothing does. */
  rest?: AsyncIterator<Uint8Array>;
}

/** Reads more than `size` bytes, or all if there are no more than that. */
export async function peek(content: Content, size: number): Promise<Peeked> {
  if (content instanceof Uint8Array) return { start: Buffer.from(content.buffer, content.byteOffset, content.length) };
  const rest = content[Symbol.asyncIterator]();
  const chunks: Uint8Array[] = [];
  for (let total = 0; total <= size;) {
    const next = await rest.next();
    if (next.done) return { start: Buffer.concat(chunks) };
    chunks.push(next.value);
    total += next.value.length;
  }
  return { start: Buffer.concat(chunks), rest };
}

/** The whole content. Leaving the loop early keeps the source open, so that the rest can still be checked. */
export async function* chunksOf({ start, rest }: Peeked): AsyncGenerator<Uint8Array> {
  yield start;
  while (rest) {
    const next = await rest.next();
    if (next.done) return;
    yield next.value;
  }
}

/** Reads to the end, which is where a truncated or damaged archive shows itself. */
export async function drain({ rest }: Peeked): Promise<void> {
  while (rest && !(await rest.next()).done);
}

/** Passes chunks through a zlib stream. */
export function through(chunks: AsyncIterable<Uint8Array>, transform: Transform): AsyncIterable<Uint8Array> {
  // A failure destroys the transform, and so reaches whoever reads from it.
  return pipeline(Readable.from(chunks, { highWaterMark: 2 }), transform, () => {});
}

const MAX_RATIO = 300;
const ALWAYS_ALLOWED = 64 << 20;

/** Bounds all that one file on disk may unpack to, nested archives included. */
export class InflationBudget {
  #left: number;

  constructor(sizeOnDisk: number) {
    this.#left = Math.max(ALWAYS_ALLOWED, sizeOnDisk * MAX_RATIO);
  }

  spend(bytes: number): void {
    this.#left -= bytes;
    if (this.#left < 0) {
      throw new RedoubtError("input_bomb", `it unpacks to over ${MAX_RATIO} times its size, which no real data does`);
    }
  }

  async *meter(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      this.spend(chunk.length);
      yield chunk;
    }
  }
}
