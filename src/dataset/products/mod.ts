import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { Claim, Coverage, Lifecycle, StoredAdvisory } from "../../model/mod.ts";
import { aliasKey, FILE_STEM } from "./derive.ts";
import { Dictionary } from "./dictionary.ts";
import type { NamedProduct } from "./vendor_names.ts";

export { deriveProducts } from "./derive.ts";
export type { NamedProduct };

/** All that the sources say of one product, by the id of the CVE or advisory. */
export type ProductRows = [id: string, claims: Claim[]][];

/** A binary package's source and, where the two are versioned apart, a pair of versions that go together. */
export type SourcePackage = [source: string, version?: string, sourceVersion?: string];

/** In characters of JSON. Parsed, and prepared for matching, an entry takes several times as much. */
const CACHE_SIZE = 6_000_000;
const ENTRY_OVERHEAD = 100;

/** What every source says of each product. It stays on disk, and what was read lately is kept parsed. */
export class ProductIndex {
  readonly #cache = new LRUCache<string, object>({ maxSize: CACHE_SIZE });

  /** `coverage` has an entry for each ecosystem and release that the snapshot has data on. */
  private constructor(private readonly entries: Dictionary, readonly coverage: ReadonlyMap<string, Coverage>) {}

  /** Undefined if the snapshot holds nothing that a component could match. */
  static async open(dir: string): Promise<ProductIndex | undefined> {
    const entries = await Dictionary.open(join(dir, FILE_STEM));
    const coverage = entries.get("coverage");
    if (coverage !== undefined) return new ProductIndex(entries, new Map(Object.entries(JSON.parse(coverage))));
    entries.close();
    return undefined;
  }

  /** While it is cached the result is the same object each time, so work on it can be kept in a WeakMap. */
  rows(productKey: string): ProductRows | undefined {
    return this.#get(`claims|${productKey}`);
  }

  /** The vendors' products that have this `nameKey`. */
  named(name: string): NamedProduct[] {
    return this.#get(`name|${name}`) ?? [];
  }

  /** The products with many flaws of the vendor that has this `vendorNameKey`. */
  largeProducts(vendor: string): NamedProduct[] {
    return this.#get(`large|${vendor}`) ?? [];
  }

  /** The keys of the products that the records show to be this one under another name. */
  sameAs(productKey: string): string[] {
    return this.#get(`same|${productKey}`) ?? [];
  }

  /** The keys of the vendors' products that a registry publishes under this name. */
  publishedAs(space: string, name: string): string[] {
    return this.#get(`package|${space}|${name}`) ?? [];
  }

  /** With `product` empty, the vendor's own aliases. */
  aliases(vendor: string, product: string): [vendor: string, product: string][] {
    return this.#get(aliasKey(vendor, product)) ?? [];
  }

  sourcePackages(distro: string, binary: string): SourcePackage[] {
    return this.#get(`binary|${distro}|${binary}`) ?? [];
  }

  /** The releases for which a distribution's advisories name a package. */
  releasesNaming(distro: string, name: string): string[] {
    return this.#get(`releases|${distro}|${name}`) ?? [];
  }

  /** For a release that its distribution's advisories no longer cover, the year of its last flaws. */
  lastYearOf(space: string): number | undefined {
    return this.#get<Record<string, number>>("ended")?.[space];
  }

  /** The groups under which Maven's advisories name an artifact. */
  groupsOf(artifact: string): [group: string, advisories: number][] {
    return this.#get(`groups|${artifact}`) ?? [];
  }

  /** A distribution's record of a CVE goes by that CVE's id. */
  advisory(id: string): StoredAdvisory | undefined {
    return this.#get(`advisory|${id}`);
  }

  /** The vendors that CSAF advisories name, as they spell them. */
  csafVendors(): string[] {
    return this.#get("csaf") ?? [];
  }

  /** The keys of one such vendor's products. */
  csafProducts(vendor: string): string[] {
    return this.#get(`csaf|${vendor}`) ?? [];
  }

  /** The months or advisories that a name space's publishers have issued, and the snapshot lacks. */
  missingDocuments(space: string): string[] {
    return this.#get(`missing|${space}`) ?? [];
  }

  /** The release cycles of every product, by its name. Undefined if the snapshot has none. */
  lifecycles(): Record<string, Lifecycle> | undefined {
    return this.#get("lifecycles");
  }

  close(): void {
    this.#cache.clear();
    this.entries.close();
  }

  #get<T extends object>(key: string): T | undefined {
    const cached = this.#cache.get(key);
    if (cached) return cached as T;
    const json = this.entries.get(key);
    if (json === undefined) return undefined;
    const value = JSON.parse(json) as T;
    // Even the largest product is kept, or a list of its versions would read it again for each.
    this.#cache.set(key, value, { size: Math.min(json.length + ENTRY_OVERHEAD, CACHE_SIZE * 0.75) });
    return value;
  }
}
