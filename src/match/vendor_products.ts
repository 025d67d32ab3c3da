/** Finds a vendor's product among the names that CPE and the CNAs use. */
import type { NamedProduct, ProductIndex } from "../dataset/mod.ts";
import {
  type Assumption,
  isPlainProduct,
  kindOfSource,
  type Package,
  type UncheckedCause,
  WORDPRESS,
} from "../model/mod.ts";
import { nameKey, nameKeys, vendorNameKey, wordsOf } from "../naming/mod.ts";
import { assuming, type Candidate, type Identified, nameOf } from "./candidate.ts";
import type { Rule } from "./claims.ts";
import { plainWords, readingsOf } from "./display_name.ts";
import { formatInVersion } from "./release.ts";
import { candidatesOf } from "./vendor_version.ts";

const MAX_ALIASES = 50;
const RELEASE_IN_NAME = / (\d+\.\d+)$/;
/** A name belongs to one vendor when that vendor has this share of the flaws filed under it. */
const OWNERSHIP = 0.8;
/** CPE files a library with no known vendor under its own name, so `curl_project:curl` is a Ruby gem. */
const UNRELATED_LIBRARY = /^maker:[^|]+\|([^|]+)_project\|\1$/;

/** A vendor's key, and those of the vendors that it is also known as. */
export function vendorNames(index: ProductIndex, vendor: string): Set<string> {
  const keys = new Set([vendorNameKey(vendor)]);
  const names = [vendor];
  for (const name of names) {
    for (const [other] of names.length < MAX_ALIASES ? index.aliases(name, "") : []) {
      if (keys.has(vendorNameKey(other))) continue;
      keys.add(vendorNameKey(other));
      names.push(other);
    }
  }
  keys.delete("");
  return keys;
}

/** Undefined with no candidates. A distribution's version on a vendor's product may hide a backported fix. */
export function identified(candidates: Candidate[], pkg: Package): Identified | undefined {
  if (candidates.length === 0) return undefined;
  if (!formatInVersion(pkg)) return { candidates };
  return { candidates: candidates.map((candidate) => assuming(candidate, { code: "backports" })) };
}

export function unknownProduct(index: ProductIndex, { vendor, product }: Package): UncheckedCause {
  return { reason: "unknown_product", code: "product", vendor, product, suggestions: suggestions(index, product) };
}

/** The products of this vendor, under any of its names, that have this name. */
export function vendorCandidates(index: ProductIndex, pkg: Package, { exact = false } = {}): Candidate[] {
  const vendors = vendorNames(index, pkg.vendor);
  const [whole, ...shorter] = readingsOf(pkg.product, vendors);
  const candidates = candidatesNamed(index, whole!.names, { vendors, pkg });

  for (const { names, edition, year } of exact ? [] : shorter) {
    // "Firefox ESR" is both a product of its own and an edition of Firefox. CPE keeps a year in the version.
    if (candidates.length > 0 && !edition && !year) break;
    const found = candidatesNamed(index, names, { vendors, pkg })
      .filter(({ key }) => !candidates.some((candidate) => candidate.key === key));
    if (found.length === 0) continue;
    const guess: Assumption = { code: "release_of_product", product: pkg.product };
    const ofRelease = year
      ? found.map((candidate) => ({ ...candidate, isBroader: candidates.length > 0, narrow: ofYear(year) }))
      : found;
    if (!edition) return [...candidates, ...ofRelease.map((candidate) => assuming(candidate, guess))];
    const narrow = ofEdition(edition, { series: candidates.length > 0 ? `${parseInt(pkg.version)}.` : undefined });
    return [...candidates, ...found.map((candidate) => ({ ...candidate, edition, narrow }))];
  }
  return candidates;
}

/** The vendors' products that have one of the names, and those that the records tie to them. */
function candidatesNamed(
  index: ProductIndex,
  names: string[],
  { vendors, pkg }: { vendors: ReadonlySet<string>; pkg: Package },
): Candidate[] {
  // Some records put the vendor before the product, and name none or its owner: `zohocorp:manageengine_opmanager`.
  const prefixed = [...vendors].flatMap((vendor) => names.flatMap((name) => index.named(vendor + name)))
    .filter(({ vendor, key }) => (vendor === "" || vendors.has(vendor)) && isPlainProduct(key)).map(({ key }) => key);
  // `.NET 6.0` is a name of `.NET` only at that release.
  const isOfRelease = (release: string | undefined): boolean =>
    !release || `${pkg.listed.product}. ${pkg.version}.`.includes(` ${release}.`);
  const owned = new Set([
    ...names.flatMap((name) => ownedBy(index.named(name).filter(({ release }) => isOfRelease(release)), vendors)),
    ...prefixed,
  ]);
  if (owned.size === 0) return [];
  const direct = new Set(
    names.flatMap((name) => index.named(name)).filter(({ isIndirect }) => !isIndirect).map(({ key }) => key),
  );
  const own = [...owned].filter((key) => direct.has(key) || prefixed.includes(key));
  const isOneWay = (key: string): boolean => !index.sameAs(key).some((other) => owned.has(other));
  // A CNA's `cpes` lead from its name to CPE's. Where CPE has that very name, they lead to another product.
  const isInCpe = (): boolean =>
    own.some((key) =>
      index.rows(key)?.some(([, claims]) => claims.some(({ source }) => kindOfSource(source) === "cpe"))
    );
  const others = [
    ...own.flatMap((key) => index.sameAs(key)).filter((key) => !owned.has(key) && !(isOneWay(key) && isInCpe())),
    ...names.flatMap((name) => projectOf(index.named(name), owned)),
  ];
  const linked = new Set(others.filter((key) => !owned.has(key) && isOfRelease(RELEASE_IN_NAME.exec(key)?.[1])));
  const hasName = (key: string, among: string[]): boolean =>
    among.some((name) => index.named(name).some((each) => each.key === key));
  // `SQL Server 2019 (GDR)` is also `SQL Server 2019`, and so is its sibling `SQL Server 2019 (CU 29)`.
  const fullNames = nameKeys([wordsOf(pkg.product)], vendors);
  const full = own.filter((key) => fullNames.length === names.length || hasName(key, fullNames));
  const isBroader = (key: string): boolean => {
    if (owned.has(key)) return !(full.length > 0 ? full : own).includes(key);
    return /\d|\(/.test(pkg.product) && isOneWay(key);
  };
  return candidatesOf(index, [...owned, ...linked], pkg).map((found) => {
    const candidate = isBroader(found.key) ? { ...found, isBroader: true } : found;
    return owned.has(found.key) || hasName(found.key, names) ? candidate : assuming(candidate, { code: "linked_name" });
  });
}

/** A project is filed both under its author and under its own name, as `thekelleys:dnsmasq` and `dnsmasq:dnsmasq`. */
function projectOf(products: NamedProduct[], owned: Set<string>): string[] {
  if (products.length < 2) return [];
  const whole = products.filter(({ key, whole, vendor }) => whole && vendor !== "" && isPlainProduct(key));
  const own = whole.filter(({ key, vendor }) => vendor === vendorNameKey(key.split("|")[2]!));
  const others = whole.filter((product) => !own.includes(product));
  const author = ownerOf(others, OWNERSHIP);
  const authors = others.filter(({ vendor, isVendorsMain }) => vendor === author && isVendorsMain);
  const both = own.length > 0 && authors.length > 0 ? [...own, ...authors].map(({ key }) => key) : [];
  return both.some((key) => owned.has(key)) ? both : [];
}

/** A record that names no vendor is about the product of whoever owns the name. */
function ownedBy(products: NamedProduct[], vendors: ReadonlySet<string>): string[] {
  const all = products.filter(({ vendor }) => vendors.has(vendor));
  const hasTwin = (key: string): boolean => all.some((other) => other.key === key.replace(/:[^|]+/, ""));
  const others = all.filter(({ key }) => !UNRELATED_LIBRARY.test(key) || hasTwin(key));
  const own = others.some(({ key }) => isPlainProduct(key)) ? others : all;
  const owner = ownerOf(products);
  const isOwner = own.length > 0 && owner !== undefined && vendors.has(owner);
  const unsigned = isOwner ? products.filter(({ vendor, key }) => vendor === "" && !key.startsWith(WORDPRESS)) : [];
  return [...own, ...unsigned].map(({ key }) => key);
}

/** The vendor who has most of the flaws filed under a name, plugins aside. */
function ownerOf(products: NamedProduct[], share = 0.5): string | undefined {
  const tallies = new Map<string, number>();
  let total = 0;
  for (const { key, vendor, flaws, whole } of products) {
    if (!whole || vendor === "" || key.startsWith(WORDPRESS)) continue;
    tallies.set(vendor, (tallies.get(vendor) ?? 0) + flaws);
    total += flaws;
  }
  return [...tallies].find(([, flaws]) => flaws > share * total)?.[0];
}

/**
 * Whose product a name may be, when the vendor that came with it led nowhere: a vendor that the name opens with; a
 * project that is its own vendor; or, with `anyOwner`, whoever owns the name.
 */
export function likelyVendors(index: ProductIndex, product: string, { anyOwner }: { anyOwner: boolean }): string[] {
  const words = plainWords(product);
  const name = nameKey(words);
  const vendors = [1, 2, 3].flatMap((count) => {
    const [vendor, rest] = [words.slice(0, count).join(" "), nameKey(words.slice(count))];
    return rest !== "" && index.named(rest).length + index.aliases(vendor, rest).length > 0 ? [vendor] : [];
  });
  // A library of some ecosystem is not what a bare name means.
  const products = index.named(name).filter(({ key }) => isPlainProduct(key));
  if (products.some(({ vendor }) => vendor === vendorNameKey(name))) vendors.push(name);
  const owner = anyOwner ? ownerOf(products, OWNERSHIP) : undefined;
  return owner ? [owner, ...vendors] : vendors;
}

/** The product of this name, by whoever owns the name, or by the project itself. */
export function productsOfOwner(index: ProductIndex, pkg: Package): Candidate[] {
  const name = nameKey(wordsOf(pkg.product));
  const products = index.named(name);
  const vendor = ownerOf(products, OWNERSHIP) ?? products.find(({ vendor }) => vendor === name)?.vendor;
  return vendor ? vendorCandidates(index, { ...pkg, vendor }, { exact: true }) : [];
}

/** Up to three `vendor:product` names that a caller may have meant. */
function suggestions(index: ProductIndex, product: string): string[] {
  const products = index.named(nameKey(plainWords(product))).filter(({ whole, vendor }) => whole && vendor !== "");
  const names = products.sort((a, b) => b.flaws - a.flaws).map(nameOf);
  return [...new Set(names)].slice(0, 3);
}

/**
 * Where a flaw is described for this edition, what is said of the product in general is about the other editions. For
 * an edition that also has a name of its own, it counts only if it names a fix in the installed `series`.
 */
export function ofEdition(edition: string, { series }: { series?: string } = {}): (rules: Rule[]) => Rule[] {
  return (rules) => {
    const own = rules.filter(({ claim }) => claim.edition === edition || claim.source === "site");
    if (own.length > 0) return own;
    const general = rules.filter(({ claim }) => claim.edition === undefined);
    if (series === undefined) return general;
    return general.filter(({ claim, spans }) =>
      claim.source === "kev" || spans.some(({ range }) => range.fixed?.startsWith(series))
    );
  };
}

/** A claim that lists only other years' releases, or the edition that has no year, is about other products. */
function ofYear(year: string): (rules: Rule[]) => Rule[] {
  const isOtherYear = (version: string): boolean => /^(?:19|20)\d\d(?!\d)/.test(version) && !version.startsWith(year);
  return (rules) =>
    rules.filter(({ claim }) =>
      claim.edition !== "subscription" && (claim.ranges ?? !claim.versions?.every(isOtherYear))
    );
}
