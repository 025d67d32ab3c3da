import { Buffer } from "node:buffer";
import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";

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
