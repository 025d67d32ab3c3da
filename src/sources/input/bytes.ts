import { Buffer } from "node:buffer";
import type { Content } from "../../io/mod.ts";

/** Content whose start has been looked at and can still be read. */
export interface Peeked {
  start: Buffer;
  /** What follows `start`; undefined if nothing does. */
  rest?: AsyncIterator<Uint8Array>;
}

/** Reads more than `size` bytes, or all if there are no more than that. */
export async function peek(content: Content, size: number): Promise<Peeked> {
  if (content instanceof Uint8Array) return { start: Buffer.from(content.buffer, content.byteOffset, content.length) };
  const rest = keepingFailure(content[Symbol.asyncIterator]());
  const chunks: Uint8Array[] = [];
  for (let total = 0; total <= size;) {
    const next = await rest.next();
    if (next.done) return { start: Buffer.concat(chunks) };
    chunks.push(next.value);
    total += next.value.length;
  }
  return { start: Buffer.concat(chunks), rest };
}

/** A reader may take a failed read for one bad record. Failing every later read too lets {@link drain} see the damage. */
function keepingFailure(chunks: AsyncIterator<Uint8Array>): AsyncIterator<Uint8Array> {
  let last: Promise<IteratorResult<Uint8Array>> | undefined;
  return { next: () => last = last ? last.then(() => chunks.next()) : chunks.next() };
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
