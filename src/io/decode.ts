import { Buffer } from "node:buffer";
import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";

export const MAX_LINE_LENGTH = 16 << 20;

/** Bytes as text: UTF-8, or UTF-16 where a byte-order mark says so. The mark is dropped; a bad byte becomes U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/**
 * Text that a spreadsheet or a Windows tool saved, which may also be in Windows-1252. The library that tells which is
 * large, so it is loaded only here.
 */
export async function decodeSavedText(bytes: Uint8Array): Promise<string> {
  const { chardet } = await import("jschardet");
  const options = { includeEncodings: ["utf-8", "windows-1252"], noMatchEncoding: "utf-8", maxBytes: bytes.length };
  return legacyHookDecode(bytes, chardet.detect(bytes, options).encoding ?? undefined);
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
