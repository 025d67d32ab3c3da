/**
 * The least that a build must do: decompress every file and parse it once, with the fastest parser at hand. It shares
 * no reader with the build, so that a slow reader cannot hide in its own baseline.
 */
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import { parse as parseCsv } from "csv-parse/sync";
import { FAILSAFE_SCHEMA, loadAll as parseYaml } from "js-yaml";
import { SaxesParser } from "saxes";
import { parse as parseToml } from "smol-toml";
import {
  COMPRESSED_ENDING,
  type Content,
  decodeText,
  decompressorFor,
  readAtMost,
  zipMembers,
} from "../../src/io/mod.ts";
import { listFiles } from "../../src/sources/input/disk.ts";

const TAR_BLOCK = 512;

export async function parseAll(paths: string[]): Promise<void> {
  for (const { path } of await listFiles(paths)) await unpack(path, readFileSync(path));
}

async function unpack(name: string, bytes: Buffer): Promise<void> {
  const decompress = decompressorFor(bytes);
  if (decompress) {
    const content = bytes[0] === 0x1f ? gunzip(bytes) : await whole(decompress(Readable.from([bytes])));
    await unpack(name.replace(COMPRESSED_ENDING, ""), content);
  } else if (name.endsWith(".zip")) {
    for await (const member of zipMembers(bytes)) await unpack(member.name, await whole(await member.content()));
  } else if (name.endsWith(".tar")) {
    for (let at = 0, size; bytes[at]; at += TAR_BLOCK + Math.ceil(size / TAR_BLOCK) * TAR_BLOCK) {
      size = parseInt(bytes.toString("latin1", at + 124, at + 135), 8);
      const member = bytes.toString("latin1", at, Math.min(at + 100, bytes.indexOf(0, at)));
      await unpack(member, bytes.subarray(at + TAR_BLOCK, at + TAR_BLOCK + size));
    }
  } else {
    parse(name, decodeText(bytes));
  }
}

/** In one piece, of the size that the file's last bytes state, since joining pieces would cost as much again. */
function gunzip(bytes: Buffer): Buffer {
  return gunzipSync(bytes, { chunkSize: bytes.readUInt32LE(bytes.length - 4) + 64 });
}

function whole(content: Content): Promise<Buffer> | Buffer {
  return content instanceof Buffer ? content : readAtMost(content, Infinity, () => new Error("It is too large."));
}

/** Without the guards of a build. Undefined for what is not JSON, such as JSON Lines. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function parse(name: string, text: string): unknown {
  if (/\.ya?ml$/.test(name)) return parseYaml(text, null, { schema: FAILSAFE_SCHEMA, json: true });
  if (name.endsWith(".toml")) return parseToml(text);
  if (name.endsWith(".xml")) return new SaxesParser({ position: false }).write(text).close();
  if (name.endsWith(".csv")) {
    if (!text.includes('"')) return text.split("\n").map((line) => line.split(","));
    return parseCsv(text, { relax_quotes: true, relax_column_count: true });
  }
  if (/^\s*[{[]/.test(text)) return parseJson(text) ?? text.split("\n").map(parseJson);
  return text.split("\n");
}
