import { PackageURL } from "packageurl-js";
import { memoize } from "../base/mod.ts";

/** A package URL's parts, decoded. What it lacks is `""`. */
export interface Purl {
  type: string;
  namespace: string;
  name: string;
  version: string;
  qualifiers: Record<string, string | undefined>;
  subpath: string;
}

const DISTRO_TYPES = new Set(["deb", "rpm", "apk", "alpine"]);

/** Undefined if the text is no package URL. A type's own rules are not enforced, since real tools break them. */
export const parsePurl: (text: string) => Readonly<Purl> | undefined = memoize(parse, 2048);

function parse(text: string): Purl | undefined {
  try {
    // The library reads qualifiers as a web form, where the plus of `1.2+dfsg` would be a space.
    const [type, namespace = "", name, version = "", query, subpath = ""] = PackageURL
      .parseString(text.trim().replaceAll("+", "%2B"));
    const qualifiers = Object.fromEntries(new URLSearchParams(query));
    return type && name ? { type: type.toLowerCase(), namespace, name, version, qualifiers, subpath } : undefined;
  } catch {
    return undefined;
  }
}

/** Whether it names a Linux distribution's package. */
export function isDistroPurl({ type }: Purl): boolean {
  return DISTRO_TYPES.has(type);
}
