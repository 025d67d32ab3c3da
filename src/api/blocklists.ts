import { Buffer } from "node:buffer";
import { LRUCache } from "lru-cache";
import type { IpView } from "../dataset/mod.ts";
import type { BlocklistOptions } from "../model/mod.ts";
import { JobQueue } from "./queue.ts";

type Rendered = Awaited<ReturnType<IpView["blocklist"]>> & { digest: string };

const CACHE_FILES = 16;
const CACHE_BYTES = 48 * 2 ** 20;

/** Firewalls ask for the same few files over and over. These are kept, and the rest are rendered one at a time. */
export class Blocklists {
  readonly #queue = new JobQueue(1, "blocklists are being rendered");
  readonly #cache = new LRUCache<string, Rendered>({
    max: CACHE_FILES,
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ body }) => body.length + 1,
  });
  readonly #rendering = new Map<string, Promise<Rendered>>();
  #cachedId = "";

  /** `id` names the content of `ips`. */
  async get(id: string, ips: IpView, options: BlocklistOptions): Promise<Rendered> {
    if (id !== this.#cachedId) this.#cache.clear();
    this.#cachedId = id;
    const key = JSON.stringify([id, options]);
    return await (this.#cache.get(key) ?? this.#rendering.get(key) ?? this.#render(key, ips, options));
  }

  #render(key: string, ips: IpView, options: BlocklistOptions): Promise<Rendered> {
    const rendering = this.#queue.run(async () => {
      const file = await ips.blocklist(options);
      const digest = Buffer.from(await crypto.subtle.digest("SHA-256", file.body)).toString("hex", 0, 16);
      const rendered = { ...file, digest };
      this.#cache.set(key, rendered);
      return rendered;
    }).finally(() => this.#rendering.delete(key));
    this.#rendering.set(key, rendering);
    return rendering;
  }
}
