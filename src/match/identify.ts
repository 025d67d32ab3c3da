/** Works out which of the sources' products a package is: under its own name, its aliases, and at last by a guess. */
import type { ProductIndex } from "../dataset/mod.ts";
import type { Package } from "../model/mod.ts";
import {
  distroInVendor,
  ecosystemNamed,
  ecosystemOfLanguage,
  packageKeyOf,
  squash,
  vendorNameKey,
} from "../naming/mod.ts";
import { assuming, type Identity, isUnchecked, type MatchContext, nameOf } from "./candidate.ts";
import { isNoVendor, plainWords, readingsOf } from "./display_name.ts";
import { MATCHERS } from "./matchers/mod.ts";
import { formatInVersion } from "./release.ts";
import { likelyVendors, vendorNames } from "./vendor_products.ts";

const MAX_ALIASES = 30;

export function identify(pkg: Package, context: MatchContext): Identity {
  const identity = identifyWithAliases(pkg, context);
  const mayGuess = pkg.namedBy === "text" && pkg.key.kind === "product";
  if (!mayGuess || !isUnchecked(identity) || identity.reason !== "unknown_product") return identity;
  return identifyByGuess(pkg, context) ?? identity;
}

function identifyAsNamed(pkg: Package, context: MatchContext): Identity {
  for (const matcher of MATCHERS) {
    const identity = matcher(pkg, context);
    if (identity) return identity;
  }
  throw new Error("The last matcher takes every package.");
}

function identifyWithAliases(pkg: Package, context: MatchContext): Identity {
  const identities = namesOf(pkg, context.index).map((name) => identifyAsNamed(name, context));
  if (identities.length === 1) return identities[0]!;
  const found = identities.flatMap((identity) => isUnchecked(identity) ? [] : identity);
  if (found.length === 0) {
    return identities.find((each) => isUnchecked(each) && each.reason !== "unknown_product") ?? identities[0]!;
  }
  const candidates = found.flatMap((identity) => identity.candidates);
  return {
    candidates: candidates.filter(({ key }, at) => candidates.findIndex((other) => other.key === key) === at),
    unconfirmed: found.flatMap(({ unconfirmed = [] }) => unconfirmed),
    doubtful: found.flatMap(({ doubtful = [] }) => doubtful),
    upstream: found.flatMap(({ upstream = [] }) => upstream),
    warnings: found.flatMap(({ warnings = [] }) => warnings),
  };
}

function renamed(pkg: Package, vendor: string, product: string): Package {
  const listed = { ...pkg.listed, slug: undefined };
  return { ...pkg, key: packageKeyOf(vendor, product), namedBy: pkg.cpe ? "cpe" : "text", vendor, product, listed };
}

function namesOf(pkg: Package, index: ProductIndex): Package[] {
  const names = [pkg];
  const add = (vendor: string, product: string): void => {
    const isNew = names.every((name) => name.vendor !== vendor || name.product !== product);
    if (isNew && names.length < MAX_ALIASES) names.push(renamed(pkg, vendor, product));
  };
  for (const { vendor, product } of names) {
    const ecosystem = ecosystemNamed(vendor)?.name;
    if (ecosystem) {
      for (const alias of squash(product) ? index.aliases(ecosystem, product) : []) add(...alias);
      continue;
    }
    // A vendor's other names are followed where its products are looked up. A registry or a release is no vendor.
    for (const [other] of index.aliases(vendor, "")) {
      if (packageKeyOf(other, product).kind !== "product") add(other, product);
    }
    const vendors = vendorNames(index, vendor);
    for (const reading of readingsOf(product, vendors)) {
      const aliases = [...vendors.size > 0 ? vendors : [""]]
        .flatMap((each) => reading.names.flatMap((name) => index.aliases(each, name)));
      for (const alias of aliases) add(...alias);
      if (aliases.length > 0 || reading.edition) break;
    }
  }
  return names;
}

/** When the vendor makes no such product, it may be missing, or just not the one that the sources name. */
function identifyByGuess(pkg: Package, context: MatchContext): Identity | undefined {
  const { vendor, product } = pkg;
  // Python's `redis` is a library, whether or not an advisory names it.
  if (ecosystemOfLanguage(vendor) ?? formatInVersion(pkg)) return undefined;
  const anyOwner = isNoVendor(vendor) || vendorNameKey(vendor) === vendorNameKey(plainWords(product).join(" "));
  for (const other of [...anyOwner ? [""] : [], ...likelyVendors(context.index, product, { anyOwner })]) {
    if (ecosystemNamed(other) ?? distroInVendor(other)) continue;
    const identity = identifyWithAliases(renamed(pkg, other, product), context);
    if (isUnchecked(identity) || identity.candidates.length === 0) continue;
    const name = nameOf(identity.candidates[0]!);
    return {
      candidates: identity.candidates.map((candidate) => assuming(candidate, { code: "other_vendor", name })),
      // A clean result on a guess needs saying as much as a finding does.
      warnings: [{ code: "vendor_guessed", slug: product, vendor, name }],
    };
  }
  return undefined;
}
