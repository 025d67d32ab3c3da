import { Buffer } from "node:buffer";
import { pipeline, Readable, type Transform } from "node:stream";
import { RedoubtError } from "../base/mod.ts";

/** Small content is held whole, since a stream for each of 400,000 small files would cost more than parsing them. */
export type Content = Uint8Array | AsyncIterable<Uint8Array>;

export const CHUNK_SIZE = 1 << 18;

/** Reads all of `content`. Past `maxBytes` it stops reading and throws what `tooLarge` returns. */
export async function readAtMost(content: Content, maxBytes: number, tooLarge: () => Error): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of content instanceof Uint8Array ? [content] : content) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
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
