import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { extract } from "tar-stream";
import { messageOf, RedoubtError } from "../../base/mod.ts";
import {
  CHUNK_SIZE,
  COMPRESSED_ENDING,
  type Content,
  decompressorFor,
  InflationBudget,
  zipMembers,
} from "../../io/mod.ts";
import type { InputFile } from "../format.ts";
import { chunksOf, drain, peek, type Peeked } from "./bytes.ts";
import type { DiskFile } from "./disk.ts";
import { HEAD_SIZE, inputFile, type Place } from "./file.ts";

export { type DiskFile, listFiles } from "./disk.ts";

const MAX_NESTING = 5;
const TAR_BLOCK = 512;

export interface WalkOptions {
  visit(file: InputFile): Promise<void>;
  /** How far into the file on disk the walk has come, in bytes. */
  progress(position: number): void;
  /** For a ZIP inside another archive, which has to be on disk to be read. */
  workDir: string;
}

interface Walk extends WalkOptions {
  budget: InflationBudget;
  depth: number;
}

class UnreadableFile extends RedoubtError {
  constructor(path: string, cause: unknown) {
    const reason = messageOf(cause).replace(/^unexpected end of (file|data)$/i, "it is truncated").replace(/\.$/, "");
    super("input_damaged", `Cannot read "${path}": ${reason}.`, { cause });
  }
}

/**
 * Visits a file, or each file inside it, through ZIP, tar and compression, which are known by their content. Entry names are
 * only ever labels, never paths. Any failure names the file that it happened in.
 */
export async function walkFile(file: DiskFile, options: WalkOptions): Promise<void> {
  const place = { path: file.path, name: basename(file.path), diskPath: file.diskPath, origin: file.origin };
  const walk = { ...options, budget: new InflationBudget(file.size), depth: 0 };
  const stream = file.size > HEAD_SIZE ? createReadStream(file.diskPath, { highWaterMark: CHUNK_SIZE }) : undefined;
  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let position = 0;
    for await (const chunk of chunks) {
      options.progress(position += chunk.length);
      yield chunk;
    }
  }
  try {
    await open(place, stream ? counted(stream) : await readFile(file.diskPath), walk);
  } finally {
    stream?.destroy();
  }
}

async function open(place: Place, source: Content, walk: Walk): Promise<void> {
  try {
    const content = await peek(source, HEAD_SIZE);
    const unpack = unpackerOf(content.start);
    if (!unpack) await walk.visit(inputFile(place, content));
    else if (walk.depth < MAX_NESTING) await unpack(place, content, { ...walk, depth: walk.depth + 1 });
    else throw new Error(`archives are nested more than ${MAX_NESTING} deep`);
    if (walk.depth > 0) await drain(content);
  } catch (error) {
    throw error instanceof UnreadableFile ? error : new UnreadableFile(place.path, error);
  }
}

function unpackerOf(start: Buffer): ((place: Place, content: Peeked, walk: Walk) => Promise<void>) | undefined {
  const decompress = decompressorFor(start);
  if (decompress) {
    return (place, content, walk) => {
      const name = place.name.replace(COMPRESSED_ENDING, "");
      return open({ ...place, name }, walk.budget.meter(decompress(chunksOf(content))), walk);
    };
  }
  if (start[0] === 0x50 && start[1] === 0x4b && (start[2] === 3 || start[2] === 5)) return openZip;
  if (start[257] === 0x75 && start.toString("latin1", 257, 262) === "ustar" && start[262]! <= 0x20) {
    return start.subarray(0, 257).includes(0) ? openTar : undefined;
  }
  return undefined;
}

async function openTar(place: Place, content: Peeked, walk: Walk): Promise<void> {
  const archive = extract();
  const chunks = walk.depth === 1 ? checkingTarEnd(chunksOf(content)) : chunksOf(content);
  pipeline(Readable.from(chunks, { highWaterMark: 2 }), archive, () => {});
  for await (const entry of archive) {
    if (entry.header.type === "file" && !isHidden(entry.header.name)) {
      await open(inside(place, entry.header.name), entry as AsyncIterable<Uint8Array>, walk);
    } else entry.resume();
  }
}

/** A bare tar has no checksum, so only its closing block of zeros shows that it was not cut between two entries. */
async function* checkingTarEnd(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let tail = Buffer.alloc(0);
  for await (const chunk of chunks) {
    tail = Buffer.concat([tail, chunk.subarray(-TAR_BLOCK)]).subarray(-TAR_BLOCK);
    yield chunk;
  }
  if (tail.some(Boolean)) throw new Error("it is truncated");
}

async function openZip(place: Place, content: Peeked, walk: Walk): Promise<void> {
  const copy = walk.depth > 1 ? join(walk.workDir, `${randomUUID()}.zip`) : undefined;
  try {
    if (copy) await writeFile(copy, chunksOf(content));
    for await (const member of zipMembers(copy ?? place.diskPath, walk.budget)) {
      if (!copy) walk.progress(member.position);
      // Read even a hidden member's header, so that a damaged name cannot hide a file.
      const content = await member.content();
      if (!isHidden(member.name)) await open(inside(place, member.name), content, walk);
    }
  } finally {
    if (copy) await rm(copy, { force: true });
  }
}

function inside(archive: Place, name: string): Place {
  return { ...archive, path: `${archive.path}!/${name}`, name: name.slice(name.lastIndexOf("/") + 1) };
}

/** As in a folder: `.git`, `.github` and the `._` files that macOS adds hold no data. */
function isHidden(name: string): boolean {
  return /(^|\/)\.[^./]/.test(name);
}
