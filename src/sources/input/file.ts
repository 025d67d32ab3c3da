import { asUtf8, decodeText, readAtMost } from "../../io/mod.ts";
import type { Origin } from "../../model/mod.ts";
import type { InputFile } from "../format.ts";
import { chunksOf, type Peeked } from "./bytes.ts";

export const HEAD_SIZE = 64 << 10;
const MAX_TEXT_SIZE = 256 << 20;

export interface Place {
  path: string;
  name: string;
  diskPath: string;
  origin?: Origin;
}

/** Presents a file that is not an archive to the readers. */
export function inputFile(place: Place, content: Peeked): InputFile {
  const isWhole = !content.rest && content.start.length <= HEAD_SIZE;
  const head = decodeText(content.start.subarray(0, HEAD_SIZE));
  const text = (): Promise<string> => isWhole ? Promise.resolve(head) : readText(content);
  return {
    path: place.path,
    name: place.name,
    diskPath: place.diskPath,
    origin: place.origin,
    head,
    isWhole,
    chunks: () => asUtf8(chunksOf(content), content.start),
    text,
    json: async () => JSON.parse(await text()),
  };
}

async function readText(content: Peeked): Promise<string> {
  const tooLarge = (): Error => new Error(`it is larger than ${MAX_TEXT_SIZE >> 20} MiB`);
  return decodeText(await readAtMost(chunksOf(content), MAX_TEXT_SIZE, tooLarge));
}
