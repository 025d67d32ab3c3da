import { Buffer } from "node:buffer";
import { LRUCache } from "lru-cache";
import type { IpView } from "../dataset/mod.ts";
import type { BlocklistOptions } from "../model/mod.ts";
import { JobQueue } from "./queue.ts";

interface Rendered extends Omit<Awaited<ReturnType<IpView["blocklist"]>>, "body"> {
  /** A cached file is a blob, which all its readers share and which is sent with its length. */
  body: Blob | Uint8Array[];
  size: number;
  digest: string;
  askedAt: number;
}

const CACHE_FILES = 16;
const CACHE_BYTES = 48 * 2 ** 20;

/** A file that was asked for this recently may still be on its way, so evicting it would free no memory. */
const SENDING_MS = 60_000;

/** Firewalls ask for the same few files over and over. These are kept, and the rest are rendered one at a time. */
export class Blocklists {
  readonly #queue = new JobQueue(1, "blocklists are being rendered");
  readonly #cache = new LRUCache<string, Rendered>({
    max: CACHE_FILES,
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ size }) => size + 1,
  });
  readonly #rendering = new Map<string, Promise<Rendered>>();
  #cachedId = "";

  /** `id` names the content of `ips`. */
  async get(id: string, ips: IpView, options: BlocklistOptions): Promise<Rendered> {
    if (id !== this.#cachedId) this.#cache.clear();
    this.#cachedId = id;
    const key = JSON.stringify([id, options]);
    const file = await (this.#cache.get(key) ?? this.#rendering.get(key) ?? this.#render(key, ips, options));
    file.askedAt = performance.now();
    return file;
  }

  #render(key: string, ips: IpView, options: BlocklistOptions): Promise<Rendered> {
    const rendering = this.#queue.run(async () => {
      const { body, ...counts } = await ips.blocklist(options);
      const digest = Buffer.from(await crypto.subtle.digest("SHA-256", body)).toString("hex", 0, 16);
      const file: Rendered = { ...counts, body: [body], size: body.length, digest, askedAt: performance.now() };
      if (this.#hasRoom(file.size)) this.#cache.set(key, Object.assign(file, { body: new Blob([body]) }));
      return file;
    }).finally(() => this.#rendering.delete(key));
    this.#rendering.set(key, rendering);
    return rendering;
  }

  #hasRoom(size: number): boolean {
    const sending = [...this.#cache.values()].filter(({ askedAt }) => performance.now() - askedAt < SENDING_MS);
    return sending.reduce((sum, file) => sum + file.size, size) < CACHE_BYTES;
  }
}
