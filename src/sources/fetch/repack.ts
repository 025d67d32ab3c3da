import { Buffer } from "node:buffer";
import { createWriteStream } from "node:fs";
import { pipeline as connect, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { extract, pack } from "tar-stream";
import { cutToMembers } from "../enrichment/mod.ts";
import { CHUNK_SIZE, InflationBudget, through } from "../../io/mod.ts";

/** A YAML entry is held whole to be cut. */
const MAX_YAML_BYTES = 64 << 20;

export interface RepackOptions {
  /** The archive's size, or a bound on it. */
  size: number;
  /** `*` stays within a folder, and `**` does not. */
  keep: string[];
  /** Cuts each YAML file to these top-level keys. */
  yamlKeys?: string[];
}

/** Copies to `out` the files of a .tar.gz that match a pattern. */
export async function repack(source: AsyncIterable<Uint8Array>, out: string, options: RepackOptions): Promise<void> {
  const { keep, yamlKeys } = options;
  const wanted = new RegExp(`^(?:${keep.map(globSource).join("|")})$`);
  const budget = new InflationBudget(options.size);
  const inflated = budget.meter(through(source, createGunzip({ chunkSize: CHUNK_SIZE })));
  const [entries, kept] = [extract(), pack()];
  // The first failure is passed on as it is, so that a broken connection is not taken for a damaged archive.
  const input = Readable.from(inflated, { highWaterMark: 2 }).once("error", (error) => kept.destroy(error));
  connect(input, entries, () => {});

  async function copy(): Promise<void> {
    for await (const entry of entries) {
      const { name, type, size, mtime } = entry.header;
      if (type !== "file" || !wanted.test(name)) entry.resume();
      else if (!yamlKeys || !/\.ya?ml$/i.test(name)) await pipeline(entry, kept.entry({ name, size, mtime }));
      else if (size! > MAX_YAML_BYTES) throw new Error(`"${name}" is over ${MAX_YAML_BYTES >> 20} MiB`);
      else kept.entry({ name, mtime }, cutToMembers(await text(entry), yamlKeys)).on("error", () => {});
    }
    kept.finalize();
  }
  copy().catch((error) => kept.destroy(error));
  await pipeline(
    gathered(kept as AsyncIterable<Uint8Array>),
    createGzip({ level: 1, chunkSize: CHUNK_SIZE }),
    createWriteStream(out),
  );
}

function globSource(pattern: string): string {
  return pattern.replace(/\*\*?|[^\w/]/g, (part) => ({ "**": ".*", "*": "[^/]*" })[part] ?? `\\${part}`);
}

/** Each write to zlib is a trip to another thread, which would cost more than packing a small file does. */
async function* gathered(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let held: Uint8Array[] = [];
  let size = 0;
  for await (const piece of pieces) {
    held.push(piece);
    size += piece.length;
    if (size < CHUNK_SIZE) continue;
    yield Buffer.concat(held);
    [held, size] = [[], 0];
  }
  yield Buffer.concat(held);
}
