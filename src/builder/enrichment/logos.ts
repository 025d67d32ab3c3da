import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import { resvgWasm, simpleIcon } from "../../platform/mod.ts";
import type { Profile } from "./profiles.ts";

/** A logo travels with every record of its vendor, and at this size takes about 1 kB. */
const SIZE = 32;

/** The renderer can be started only once in a process. */
let started: Promise<void> | undefined;

export type LogoSource = { uri: string } | { svg: string };

/** The logos of the vendors that occur, each made once. A key is a digest, so that a new logo changes its records. */
export class Logos {
  readonly #keys = new Map<Profile, string>();
  readonly #sources = new Map<string, LogoSource>();

  /** The key of the vendor's logo, or `""`. */
  keyOf(profile: Profile): string {
    let key = this.#keys.get(profile);
    if (key !== undefined) return key;
    const source = sourceOf(profile);
    key = source ? createHash("sha256").update(JSON.stringify(source)).digest("hex").slice(0, 16) : "";
    if (source) this.#sources.set(key, source);
    this.#keys.set(profile, key);
    return key;
  }

  /** Each key that was handed out. */
  sources(): [key: string, source: LogoSource][] {
    return [...this.#sources];
  }
}

function sourceOf({ logo_base64, icon: slug }: Profile): LogoSource | undefined {
  if (logo_base64 !== undefined) return logo_base64 ? { uri: logo_base64 } : undefined;
  const icon = slug ? simpleIcon(slug) : undefined;
  if (!icon) return undefined;
  const canvas = `xmlns="http://www.w3.org/2000/svg" width="${SIZE}" height="${SIZE}" viewBox="0 0 24 24"`;
  return { svg: `<svg ${canvas}><path fill="#${icon.hex}" d="${icon.path}"/></svg>` };
}

export async function logoUri(source: LogoSource): Promise<string> {
  if ("uri" in source) return source.uri;
  await (started ??= initWasm(resvgWasm()));
  return `data:image/png;base64,${Buffer.from(new Resvg(source.svg).render().asPng()).toString("base64")}`;
}
