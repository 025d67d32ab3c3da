import { isVendorSpace, productKey, rowKey, type Statement, VENDOR_SPACE } from "../../model/mod.ts";
import { productNameKeys, shareWord, vendorNameKey } from "../../naming/mod.ts";

/** A CNA's name is taken for a CPE name if they agree in this share of the CVEs that could show it. */
const AGREEMENT = 0.8;

interface Named {
  key: string;
  statement: Statement;
  /** The upper bounds of its ranges. */
  ends: Set<string>;
}

/** What {@link Links} has learnt, as plain data. */
export interface Learnt {
  links: [key: string, products: string[]][];
  cnaNames: [name: string, cves: number, agreeing: [name: string, cves: number][]][];
}

/**
 * Learns from the records which names mean one product: vendors get renamed, and CNAs don't use CPE's names. The
 * evidence is one CVE that gives two names the same upper bound.
 */
export class Links {
  readonly #links = new Map<string, Set<string>>();
  readonly #cnaNames = new Map<string, { cves: number; agreeing: Map<string, number> }>();

  /** Takes all the statements of one CVE. */
  learn(all: Statement[]): void {
    // This leads one way only: an edition or a part of a product is that product, and the product is not the part.
    for (const each of all) {
      if (each.restates && each.restates !== productKey(each)) this.#add(`same|${each.restates}`, productKey(each));
    }
    const statements = all.filter(({ restates }) => restates === undefined);
    for (const statement of statements) {
      if (statement.package) this.#add(rowKey("package", statement.space, statement.package), productKey(statement));
    }
    if (statements.length < 2) return;
    const products = namedProducts(statements);
    if (products.length < 2) return;
    this.#learnRenamedVendors(products);
    this.#learnCnaName(products, statements);
  }

  learnt(): Learnt {
    return {
      links: Array.from(this.#links, ([key, products]) => [key, [...products]]),
      cnaNames: Array.from(this.#cnaNames, ([name, { cves, agreeing }]) => [name, cves, [...agreeing]]),
    };
  }

  /** Takes what was learnt from other CVEs. */
  absorb({ links, cnaNames }: Learnt): void {
    for (const [key, products] of links) for (const product of products) this.#add(key, product);
    for (const entry of cnaNames) this.#tally(...entry);
  }

  /** The rows of the `naming` table: for a product or a registry's package, the products that it also is. */
  *rows(): Generator<[key: string, products: string[]]> {
    for (const [name, { cves, agreeing }] of this.#cnaNames) {
      for (const [other, count] of agreeing) if (count >= AGREEMENT * cves) this.#join(name, other);
    }
    for (const [key, products] of this.#links) yield [key, [...products].sort()];
  }

  #learnRenamedVendors(products: Named[]): void {
    if (products.every(({ statement }) => statement.vendor === products[0]!.statement.vendor)) return;
    const byName = new Map<string, Named[]>();
    for (const product of products) {
      const { space, vendor, product: name } = product.statement;
      for (const key of productNameKeys(vendor, name)) {
        const sameName = byName.get(space + key) ?? [];
        for (const other of sameName) {
          const isRenamed = vendorNameKey(other.statement.vendor) !== vendorNameKey(vendor) && shareEnd(other, product);
          if (isRenamed) this.#join(other.key, product.key);
        }
        byName.set(space + key, [...sameName, product]);
      }
    }
  }

  #learnCnaName(products: Named[], statements: Statement[]): void {
    const [name, ...more] = new Set(statements.filter(({ source }) => source === "cna").map(productKey));
    const own = more.length === 0 ? products.find(({ key }) => key === name) : undefined;
    if (own?.statement.space !== VENDOR_SPACE) return;
    const agreeing = products.filter((other) => other.statement.space === VENDOR_SPACE && shareEnd(other, own));
    if (agreeing.length < 2) return;
    // "Firefox for iOS" agrees with Firefox on one platform, and is not Firefox.
    const others = agreeing.filter(({ key, statement }) =>
      key !== own.key && !statement.platforms && !statement.edition
    );
    this.#tally(own.key, 1, withoutSiblings(others, own, statements).map(({ key }) => [key, 1]));
  }

  #tally(...[name, cves, agreeing]: Learnt["cnaNames"][number]): void {
    const tally = this.#cnaNames.get(name) ?? { cves: 0, agreeing: new Map<string, number>() };
    this.#cnaNames.set(name, tally);
    tally.cves += cves;
    for (const [key, count] of agreeing) tally.agreeing.set(key, (tally.agreeing.get(key) ?? 0) + count);
  }

  #join(a: string, b: string): void {
    this.#add(`same|${a}`, b);
    this.#add(`same|${b}`, a);
  }

  #add(key: string, product: string): void {
    this.#links.set(key, (this.#links.get(key) ?? new Set<string>()).add(product));
  }
}

/** A vendor's products that are released together, such as JetBrains' editors, agree on bounds and are not one. */
function withoutSiblings(others: Named[], own: Named, statements: Statement[]): Named[] {
  const keysOf = ({ vendor, product }: Statement): string[] => productNameKeys(vendor, product);
  const names = keysOf(own.statement);
  const hasName = (statement: Statement): boolean => keysOf(statement).some((name) => names.includes(name));
  const { vendor } = own.statement;
  // Where CPE has the CNA's name too, its other names in the record are other products.
  const isInCpe = statements.some((each) => each.source !== "cna" && hasName(each));
  if (isInCpe) return others.filter(({ statement }) => hasName(statement));
  if (new Set(others.map(({ statement }) => keysOf(statement).at(-1))).size === 1) return others;
  return others.filter(({ statement }) => shareWord(statement.product, own.statement.product, vendor));
}

function namedProducts(statements: Statement[]): Named[] {
  const products = new Map<string, Named>();
  for (const statement of statements) {
    if (!statement.ranges || !isVendorSpace(statement.space) || statement.source === "site") continue;
    const key = productKey(statement);
    const product = products.get(key) ?? { key, statement, ends: new Set<string>() };
    for (const { fixed, through } of statement.ranges) {
      const end = fixed ?? through;
      if (end?.includes(".")) product.ends.add(end);
    }
    if (product.ends.size > 0) products.set(key, product);
  }
  return [...products.values()];
}

function shareEnd(a: Named, b: Named): boolean {
  return [...a.ends].some((end) => b.ends.has(end));
}
