/** The names under which vendors' products are found. */
import { abbreviationIn, partsOfName, productNameKeys, vendorNameKey } from "../../naming/mod.ts";

/** A product with this many flaws is one that the sources follow. */
const LARGE = 20;
/** Fewer flaws than this show nothing of what a vendor makes. */
const LEAST_FOR_MAIN = 3;
/** Microsoft names a product for each branch: `.NET 6.0`, `Exchange Server 2019 Cumulative Update 12`. */
const BRANCH_IN_NAME = /^(.+) (\d+\.\d+)$|^(.+?) 20\d\d cumulative update \d+$/;

/** A vendor's product, as the name index lists it. */
export interface NamedProduct {
  key: string;
  /** Its vendor's {@link vendorNameKey}. */
  vendor: string;
  /** How many flaws it has. */
  flaws: number;
  /** The name looked up is all of the product's name, not what is left without its vendor's. */
  whole?: true;
  /** Some record gives the name under which a registry publishes it. */
  packaged?: true;
  /** It has most of its vendor's flaws. */
  isVendorsMain?: true;
  /** Its name lists several of its vendor's products. */
  isList?: true;
  /** The name looked up is one in its list, or its own without an update's. */
  isIndirect?: true;
  /** The name looked up is the product's without this release. */
  release?: string;
}

export class VendorNames {
  readonly #byVendor = new Map<string, NamedProduct[]>();

  add({ key, flaws, packaged }: { key: string; flaws: number; packaged: boolean }): void {
    const vendor = vendorNameKey(key.split("|")[1]!);
    const product: NamedProduct = { key, vendor, flaws, ...packaged && { packaged } };
    this.#byVendor.get(vendor)?.push(product) ?? this.#byVendor.set(vendor, [product]);
  }

  /** Each is an item of the list under its key. */
  *entries(): Generator<[key: string, item: unknown]> {
    for (const [vendor, products] of this.#byVendor) {
      const total = products.reduce((sum, { flaws }) => sum + flaws, 0);
      const keys = products.map(({ key }) => productNameKeys(...namesIn(key)));
      const known = new Set(keys.flat());
      for (const [position, product] of products.entries()) {
        if (product.flaws >= LEAST_FOR_MAIN && product.flaws > total / 2) product.isVendorsMain = true;
        if (product.flaws >= LARGE && product.key.startsWith("maker|")) yield [`large|${vendor}`, product];
        yield* namesOf(product, keys[position]!, known);
      }
    }
  }
}

function namesIn(key: string): [vendor: string, product: string] {
  const [, vendor = "", product = ""] = key.split("|");
  return [vendor, product];
}

/** `known` are the keys of all the vendor's products. */
function* namesOf(product: NamedProduct, own: string[], known: Set<string>): Generator<[string, unknown]> {
  const [vendor, name] = namesIn(product.key);
  const keysOf = (text: string): string[] => productNameKeys(vendor, text);
  const isPlain = product.key.startsWith("maker|");
  // "Backup and Replication" is one product, so a name is a list only if each part is a product's.
  const parts = (isPlain ? partsOfName(name) : []).map((readings) =>
    readings.flatMap(keysOf).filter((key) => known.has(key))
  );
  const isList = parts.length > 0 && parts.every((keys) => keys.length > 0);
  for (const [at, key] of own.entries()) {
    yield [`name|${key}`, at === 0 ? { ...product, whole: true, ...isList && { isList } } : product];
  }
  if (!isPlain) return;
  for (const key of new Set(isList ? parts.flat() : [])) yield [`name|${key}`, { ...product, isIndirect: true }];
  const [, before, release, beforeUpdate] = BRANCH_IN_NAME.exec(name) ?? [];
  const stem = before ?? beforeUpdate;
  for (const key of stem ? keysOf(stem) : []) {
    yield [`name|${key}`, { ...product, ...release ? { release } : { isIndirect: true } }];
  }
  const abbreviation = parts.length === 0 ? abbreviationIn(name) : undefined;
  if (abbreviation) yield [`alias|${product.vendor}|${abbreviation}`, [vendor, name]];
}
