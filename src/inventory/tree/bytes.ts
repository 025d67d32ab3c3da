/** Bytes that are read by position, so that a large file costs only the parts that are looked at. */
import { Buffer } from "node:buffer";
import { readSync } from "node:fs";
import { CHUNK_SIZE } from "../../io/mod.ts";
import { invalid } from "../errors.ts";

export interface ByteSource {
  readonly size: number;
  /** Exactly `length` bytes, which the caller must not change. A range outside the source is an error. */
  read(start: number, length: number): Buffer;
}

export function truncated(): Error {
  return invalid("It is cut short or damaged. Copy it again.");
}

function bounded(size: number, read: ByteSource["read"]): ByteSource {
  return {
    size,
    read(start, length) {
      if (!(start >= 0 && length >= 0 && start + length <= size)) throw truncated();
      return read(start, length);
    },
  };
}

export function memorySource(bytes: Uint8Array): ByteSource {
  return bounded(bytes.length, (start, length) => Buffer.from(bytes.buffer, bytes.byteOffset + start, length));
}

export function descriptorSource(fd: number, size: number): ByteSource {
  return bounded(size, (start, length) => {
    const bytes = Buffer.allocUnsafe(length);
    for (let done = 0; done < length;) {
      const count = readSync(fd, bytes, done, length - done, start + done);
      if (count === 0) throw truncated();
      done += count;
    }
    return bytes;
  });
}

export function partOf(source: ByteSource, offset: number, size: number): ByteSource {
  if (offset + size > source.size) throw truncated();
  return bounded(size, (start, length) => source.read(offset + start, length));
}

/** The first `length` bytes, or all if there are fewer. */
export function startOf(source: ByteSource, length: number): Buffer {
  return source.read(0, Math.min(length, source.size));
}

/** For many small reads that lie close together, such as an archive's headers. */
export function buffered(source: ByteSource, windowSize = 1 << 15): ByteSource {
  let [from, window]: [number, Buffer] = [0, Buffer.alloc(0)];
  return bounded(source.size, (start, length) => {
    if (length >= windowSize) return source.read(start, length);
    if (start < from || start + length > from + window.length) {
      [from, window] = [start, source.read(start, Math.min(windowSize, source.size - start))];
    }
    return window.subarray(start - from, start - from + length);
  });
}

/** The text from `start` up to the next zero byte, or to the end. */
export function zeroEndedText(bytes: Buffer, start: number, end = bytes.length): string {
  const zero = bytes.subarray(start, end).indexOf(0);
  return bytes.toString("utf8", start, zero < 0 ? end : start + zero);
}

/** All of it, piece by piece. `onRead` is told the size of each. */
export async function* chunksOf(source: ByteSource, onRead?: (bytes: number) => void): AsyncGenerator<Buffer> {
  for (let at = 0; at < source.size; at += CHUNK_SIZE) {
    const chunk = source.read(at, Math.min(CHUNK_SIZE, source.size - at));
    onRead?.(chunk.length);
    yield chunk;
  }
}
