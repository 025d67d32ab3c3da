import { Buffer, isAscii } from "node:buffer";
import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { collectGarbage } from "../platform/mod.ts";
import { CHUNK_SIZE } from "./streams.ts";

export const MAX_LINE_LENGTH = 16 << 20;

/** Left alone, the collector waits for twice as much garbage as is in use, and a large file that is held counts. */
const COLLECTIONS = { atMost: 32, piecesBetween: 16 };
const SAMPLE_BYTES = 4 * CHUNK_SIZE;

/** Bytes as text: UTF-8, or UTF-16 where a byte-order mark says so. The mark is dropped; a bad byte becomes U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** As {@link decodeText}, for text that need not be in memory all at once. A byte-order mark outranks `encoding`. */
export function* decodePieces(bytes: Uint8Array, encoding = "utf-8"): Generator<string> {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? encoding);
  const pieces = Math.max(COLLECTIONS.piecesBetween, Math.ceil(bytes.length / CHUNK_SIZE / COLLECTIONS.atMost));
  const collectEvery = pieces * CHUNK_SIZE;
  for (let at = 0; at < bytes.length; at += CHUNK_SIZE) {
    if (at > 0 && at % collectEvery === 0) collectGarbage();
    yield decoder.decode(bytes.subarray(at, at + CHUNK_SIZE), { stream: at + CHUNK_SIZE < bytes.length });
  }
}

/** For text that is kept: a slice would keep in memory the whole piece that it is from. */
export function copyOf(text: string): string {
  return Buffer.from(text).toString();
}

/**
 * What a spreadsheet or a Windows tool saved may also be in Windows-1252. The library that tells which is large, so it
 * is loaded only here.
 */
export async function savedEncodingOf(bytes: Uint8Array): Promise<string | undefined> {
  const { chardet } = await import("jschardet");
  // It is slow, and ASCII tells it nothing.
  let from = 0;
  while (from + SAMPLE_BYTES < bytes.length && isAscii(bytes.subarray(from, from + CHUNK_SIZE))) from += CHUNK_SIZE;
  const options = { includeEncodings: ["utf-8", "windows-1252"], noMatchEncoding: "utf-8", maxBytes: SAMPLE_BYTES };
  return chardet.detect(bytes.subarray(from, from + SAMPLE_BYTES), options).encoding ?? undefined;
}

/** Text that is too large for {@link decodeText}, as UTF-8. `start` is a copy of its first bytes. */
export async function* asUtf8(chunks: AsyncIterable<Uint8Array>, start: Uint8Array): AsyncGenerator<Uint8Array> {
  const encoding = getBOMEncoding(start) ?? "utf-8";
  if (encoding === "utf-8") return yield* chunks;
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

/** The lines of UTF-8 text of any length, without their endings (LF, CRLF or CR), as many at a time as arrive. */
export async function* lineBatches(chunks: AsyncIterable<Uint8Array>, tooLong: () => Error): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    // A CR at the very end may be half of a CRLF, so it waits for the next chunk.
    const batch = (unfinished + decoder.decode(chunk, { stream: true })).split(/\r\n|\n|\r(?!$)/);
    unfinished = batch.pop()!;
    if (unfinished.length > MAX_LINE_LENGTH) throw tooLong();
    yield batch;
  }
  unfinished += decoder.decode();
  if (unfinished !== "") yield [unfinished.replace(/\r$/, "")];
}
