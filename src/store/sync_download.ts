/** Downloads from a published folder. The server is not trusted, so size and time are both limited. */
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { RedoubtError } from "../base/mod.ts";
import {
  type Connection,
  discardDownload,
  download,
  hashFile,
  readBody,
  request,
  statusError,
  type Validators,
} from "../io/mod.ts";
import { freeBytes, mebibytes } from "./data_dir.ts";
import { type Index, INDEX_FILE, type IndexEntry, parseIndex } from "./sync_index.ts";

const MAX_INDEX_BYTES = 4 << 20;
/** Left free for the keys' database and the audit log. */
const RESERVE_BYTES = 64 << 20;
const RETRIES = 2;

export interface MirrorOptions extends Connection {
  /** The published folder, or its index. */
  url: URL;
  /** Bounds one download, and all unfinished ones together. */
  maxBytes: number;
  /** The pause before a broken download is continued. */
  backoffMs: number;
}

export class Mirror {
  readonly #dir: string;
  /** The versions of files that turned out not to be what the index says. They are not downloaded twice. */
  readonly #mismatched = new Map<string, Validators>();

  constructor(dataDir: string, private readonly options: MirrorOptions) {
    this.#dir = join(dataDir, "sync");
  }

  async readIndex(): Promise<Index> {
    const response = await request(this.#urlOf(INDEX_FILE), {
      ...this.options,
      headers: { "cache-control": "no-cache" },
    });
    if (response.status !== 200) throw statusError(response);
    return parseIndex(String(await readBody(response, MAX_INDEX_BYTES)));
  }

  /** Downloads a listed file, or the rest of it, lends it to `use`, and then deletes it. */
  async withFile(entry: IndexEntry, use: (file: string) => Promise<void>): Promise<void> {
    const file = join(this.#dir, entry.file);
    const key = entry.file + entry.sha256;
    await this.#makeRoom(entry);
    const result = await download(this.#urlOf(entry.file), file, {
      ...this.options,
      retries: RETRIES,
      maxBytes: entry.size,
      held: this.#mismatched.get(key),
    });
    try {
      if (result.kind === "downloaded" && await hashFile(file) === entry.sha256) return await use(file);
      if (result.kind === "downloaded") this.#mismatched.set(key, result.validators);
      throw new RedoubtError("hash_mismatch", `it is not the file that ${INDEX_FILE} lists; publish or copy it again`);
    } finally {
      await discardDownload(file);
    }
  }

  /** Deletes every unfinished download but those of `wanted`, and forgets the other files. */
  async keepOnly(wanted: IndexEntry[]): Promise<void> {
    const keys = new Set(wanted.map(({ file, sha256 }) => file + sha256));
    for (const key of this.#mismatched.keys()) if (!keys.has(key)) this.#mismatched.delete(key);
    await this.#deleteAllBut(wanted);
  }

  async #deleteAllBut(wanted: IndexEntry[]): Promise<void> {
    const names = new Set(wanted.map(({ file }) => file));
    for (const name of await readdir(this.#dir).catch(() => [])) {
      if (!names.has(name.replace(/\.resume$/, ""))) await rm(join(this.#dir, name), { force: true });
    }
  }

  async #makeRoom(entry: IndexEntry): Promise<void> {
    const { maxBytes } = this.options;
    if (entry.size > maxBytes) {
      const why = `it is ${mebibytes(entry.size)}, over the limit of ${mebibytes(maxBytes)} (--sync-max-size)`;
      throw new RedoubtError("too_large", why);
    }
    await mkdir(this.#dir, { recursive: true });
    let [own, others] = [0, 0];
    for (const name of await readdir(this.#dir)) {
      const { size } = await stat(join(this.#dir, name));
      if (name === entry.file) own = size;
      else others += size;
    }
    if (others + entry.size > maxBytes) await this.#deleteAllBut([entry]);
    // An import unpacks the file, so one that would leave less than its own size free is of no use.
    const [needed, free] = [2 * entry.size - own + RESERVE_BYTES, await freeBytes(this.#dir)];
    if (free >= needed) return;
    throw new RedoubtError("no_space", `it needs over ${mebibytes(needed)} of disk, and ${mebibytes(free)} is free`);
  }

  /** The folder's query goes with every request, since some stores take a token there. */
  #urlOf(name: string): URL {
    const url = new URL(this.options.url);
    url.pathname = `${url.pathname.replace(/\/index\.json$|\/+$/, "")}/${name}`;
    return url;
  }
}
