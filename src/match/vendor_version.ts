/** Which version a vendor's product is, in the numbering that the sources use. */
import { memoize } from "../base/mod.ts";
import type { ProductIndex } from "../dataset/mod.ts";
import { type Assumption, type Package, WORDPRESS } from "../model/mod.ts";
import { packageKeyOf, wordsOf } from "../naming/mod.ts";
import { PLUGIN_SCHEME, schemeOfProduct, upstreamVersion, type VendorScheme } from "../versions/mod.ts";
import { isUnbounded, type Rule } from "./claims.ts";
import type { Candidate } from "./candidate.ts";

const CACHED_PRODUCTS = 2000;
const FULL_VERSION_IN_NAME = /\sv?(\d+(?:\.\d+){2,})(?=\s|$)/;
const UPDATE = String.raw`(?:cumulative update|service pack|update|patch|cu|sp|u) ?\d+[a-z]?`;
const VERSION_IN_NAME = new RegExp(String.raw`\sv?(\d+(?:\.\d+)* ${UPDATE}|\d+(?:\.\d+)+[\w.-]*)(?=\s|$)`, "i");
const ONLY_UPDATE = new RegExp(`^${UPDATE}$`, "i");
const BANNER = /^(?:SSH-[\d.]+-)?([a-z][a-z +-]*)[ /_-](v?\d.*?)(?:,? +\d{1,2} [a-z]{3} \d{4})?$/i;
const JAR = /^([\w.-]+?)-(\d[\w.-]*)\.[jwe]ar$/i;
const RELEASE_IN_NAME = /\s(\d+(?:\.\d+)*)$/;
/** Edge was rewritten at version 79, and the old browser's records have no versions. */
const EDGE = /^maker\|microsoft\|(?:microsoft )?edge(?: \(edgehtml-based\))?$/;
const FIRST_NEW_EDGE = 79;

const schemeOfKey = memoize((key: string): VendorScheme => {
  const [space, vendor = "", product = ""] = key.split("|");
  return space === WORDPRESS ? PLUGIN_SCHEME : schemeOfProduct(vendor, product);
}, CACHED_PRODUCTS);

export function candidatesOf(index: ProductIndex, keys: string[], pkg: Package): Candidate[] {
  if (keys.length === 0) return [];
  const { version, assumptions } = versionOf(pkg, keys);
  return keys.flatMap((key): Candidate[] => {
    const rows = index.rows(key);
    if (!rows) return [];
    const scheme = schemeOfKey(key);
    const vague: Assumption[] = scheme.family.isVague?.(version) ? [{ code: "vague_version", version }] : [];
    const candidate = {
      key,
      rows,
      scheme,
      version,
      listedVersion: pkg.version,
      assumptions: [...assumptions, ...vague],
    };
    const isNewEdge = EDGE.test(key) && parseInt(version) >= FIRST_NEW_EDGE;
    return [isNewEdge ? { ...candidate, narrow: (rules) => rules.filter(hasBounds) } : candidate];
  });
}

/** A product's name may hold all of its version, as in `freeSSHd 1.2.6` or a jar's, or the release that `CU8` is an update of. */
export function withVersionInName(pkg: Package): Package {
  const version = pkg.version.trim();
  const [, artifact, own] = pkg.namedBy === "text" && JAR.exec(pkg.product.trim()) || [];
  if (artifact) {
    return {
      ...pkg,
      key: packageKeyOf("Maven", artifact),
      vendor: "Maven",
      product: artifact,
      version: version || own!,
    };
  }
  if (pkg.namedBy !== "text" || pkg.key.kind !== "product" || /^\d/.test(version)) return pkg;
  if (version === "") return { ...pkg, version: VERSION_IN_NAME.exec(pkg.product)?.[1] ?? "" };
  const release = ONLY_UPDATE.test(version) ? RELEASE_IN_NAME.exec(pkg.product.trim())?.[1] : undefined;
  return release ? { ...pkg, version: `${release} ${version}` } : pkg;
}

/** Windows lists `Python 3.9.1` with its installer's version, `3.9.1150.0`. */
function versionOf({ listed, version, cpe }: Package, keys: string[]): Pick<Candidate, "version" | "assumptions"> {
  const exact = cpe ? undefined : schemeOfKey(keys[0]!).family.inName?.(listed.product);
  if (exact) return { version: exact, assumptions: [] };
  const upstream = upstreamVersion(withoutName(version, listed.product));
  const named = cpe ? undefined : FULL_VERSION_IN_NAME.exec(listed.product)?.[1];
  // Microsoft names some products for the release that a branch began with.
  const isProductsName = keys.some((key) => key.includes(` ${named}`));
  if (
    named === undefined || isProductsName || (upstream.startsWith(named) && !/\d/.test(upstream[named.length] ?? ""))
  ) {
    return { version: upstream, assumptions: [] };
  }
  return { version: named, assumptions: [{ code: "version_in_name", version: named }] };
}

/** A banner puts the program's name first: `nginx/1.18.0`, `SSH-2.0-OpenSSH_9.6`, `OpenSSL 1.0.1f 6 Jan 2014`. */
function withoutName(version: string, product: string): string {
  const [, name = "", rest = version] = BANNER.exec(version.trim()) ?? [];
  const own = wordsOf(product);
  return wordsOf(name).some((word) => own.includes(word)) ? rest : version;
}

function hasBounds({ spans, singles }: Rule): boolean {
  return singles.length > 0 || spans.some(({ range }) => !isUnbounded(range));
}
