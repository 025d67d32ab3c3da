import { codeOf, messageOf } from "../../base/mod.ts";
import { decompressorFor } from "../../io/mod.ts";
import { invalid } from "../errors.ts";
import { buffered, type ByteSource, chunksOf, partOf, startOf } from "./bytes.ts";

const ZSTD_FRAME = 0xfd2fb528;
const SKIPPABLE_FRAME = 0x184d2a5;
const RLE_BLOCK = 1;

/** Undefined unless `source` is compressed. `onRead` is told how many more of its bytes were read. */
export function decompressed(
  source: ByteSource,
  onRead?: (bytes: number) => void,
): AsyncIterable<Uint8Array> | undefined {
  const start = startOf(source, 16);
  const decompress = decompressorFor(start);
  return decompress && (async function* (): AsyncGenerator<Uint8Array> {
    try {
      const parts = start.length >= 4 && start.readUInt32LE() === ZSTD_FRAME ? zstdFrames(source) : [source];
      for (const part of parts) yield* decompress(chunksOf(part, onRead));
    } catch (error) {
      if (codeOf(error) === "invalid_inventory") throw error;
      throw invalid(`Its compressed data is damaged (${messageOf(error)}). Copy the file again.`);
    }
  })();
}

/** Leaves out the skippable frames of `zstd:chunked` layers, at which Deno's decoder fails. */
function* zstdFrames(source: ByteSource): Generator<ByteSource> {
  const headers = buffered(source, 4096);
  for (let start = 0, at = 0; start < source.size; start = at) {
    const header = headers.read(start, 8);
    if (header.readUInt32LE() !== ZSTD_FRAME) {
      if (header.readUInt32LE() >>> 4 !== SKIPPABLE_FRAME) throw new Error("a frame has no header");
      at += 8 + header.readUInt32LE(4);
      continue;
    }
    const flags = header[4]!;
    const isOneSegment = (flags >> 5) & 1;
    at += 5 + (1 - isOneSegment) + [0, 1, 2, 4][flags & 3]! + [isOneSegment, 2, 4, 8][flags >> 6]!;
    for (let isLast = 0; !isLast;) {
      const block = headers.read(at, 3).readUIntLE(0, 3);
      at += 3 + (((block >> 1) & 3) === RLE_BLOCK ? 1 : block >> 3);
      isLast = block & 1;
    }
    if (flags & 4) at += 4;
    yield partOf(source, start, at - start);
  }
}
