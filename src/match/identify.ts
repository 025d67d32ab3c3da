/** Works out which of the sources' products a package is: under its own name, its aliases, and at last by a guess. */
import type { ProductIndex } from "../dataset/mod.ts";
import { isPlainProduct, type Package } from "../model/mod.ts";
import {
  distroInVendor,
  ecosystemNamed,
  ecosystemOfLanguage,
  nameKey,
  packageKeyOf,
  parseCpe,
  partsOfName,
  squash,
  vendorNameKey,
  withoutAsides,
  wordsOf,
} from "../naming/mod.ts";
import { isFirefoxEsr } from "../versions/mod.ts";
import { assuming, type Candidate, type Identity, isUnchecked, type MatchContext, nameOf } from "./candidate.ts";
import { isNoVendor, plainWords, readingsOf } from "./display_name.ts";
import { leadingProduct } from "./leading_name.ts";
import { MATCHERS } from "./matchers/mod.ts";
import { otherCoordinates } from "./maven_groups.ts";
import { fewRecords, isSmall, nearlyEmpty } from "./near_empty.ts";
import { formatInVersion } from "./release.ts";
import { likelyVendors, vendorNames } from "./vendor_products.ts";

const MAX_ALIASES = 30;
const MAX_CPES = 20;
const MODEL_NUMBER = /[\s_-](?!(?:19|20)\d\d)\d{3,4}[a-z]{0,2}(?:-x)?$/i;
const HARDWARE_CPE = /^\s*cpe:(?:2\.3:|\/)h:/;
const FIREFOX = /^(?:mozilla )?firefox(?: v?[\d.]+)?$/i;

export function identify(pkg: Package, context: MatchContext): Identity {
  const identity = identifyWithAliases(pkg, context);
  if (pkg.key.kind !== "product") return identity;
  const found = isUnchecked(identity) && identity.reason === "unknown_product"
    ? identifyByGuess(pkg, context) ?? identifyAsListed(pkg, context) ?? identifyAsArtifact(pkg, context) ?? identity
    : identity;
  return pkg.namedBy === "text" || isHardware(pkg) ? withLargerProduct(found, pkg, context) : found;
}

/** A device's version is that of the system that it runs, and most records name only the system. */
function isHardware({ cpe, cpes }: Package): boolean {
  return cpe !== undefined && cpes.every((text) => HARDWARE_CPE.test(text));
}

/** A typed name that no record has, or few, may be another name of a large product. */
function withLargerProduct(found: Identity, pkg: Package, context: MatchContext): Identity {
  const { index } = context;
  if (isUnchecked(found) ? found.reason !== "unknown_product" : found.candidates.length === 0) return found;
  const own = isUnchecked(found) ? [] : found.candidates;
  const named = (name: string): Candidate[] => {
    const identity = identifyWithAliases(renamed(pkg, pkg.vendor, name), context);
    return isUnchecked(identity) ? [] : identity.candidates;
  };
  // A few old records name `ASA 5505`, and all the others only what it runs.
  const isModel = MODEL_NUMBER.test(pkg.product) && own.length > 0 && own.every(({ key }) => isPlainProduct(key));
  const series = (isModel ? leadingProduct(index, pkg, { named, parts: 1 }) : [])
    .filter(({ key }) => own.every((each) => each.key !== key))
    .map((each) => assuming(each, { code: "release_of_product", product: pkg.product }));
  if (series.length > 0) return { ...found, candidates: [...own, ...series] };
  // A small product would be called checked, so it takes less to doubt it than to doubt an unknown one.
  const doubtful = isSmall(own) ? leadingProduct(index, pkg, { named, parts: own.length > 0 ? 1 : 2 }) : [];
  const [larger] = doubtful.toSorted((a, b) => b.rows.length - a.rows.length);
  if (isUnchecked(found)) {
    if (!larger || found.code !== "product") return found;
    return { candidates: [], doubtful, incomplete: { ...found, suggestions: [nameOf(larger)] } };
  }
  const incomplete = larger ? fewRecords(own, larger) : nearlyEmpty(index, own, pkg);
  return incomplete ? { ...found, doubtful: [...found.doubtful ?? [], ...doubtful], incomplete } : found;
}

/** An asset list has `log4j-core` under Apache, under Java or under no vendor. */
function identifyAsArtifact(pkg: Package, context: MatchContext): Identity | undefined {
  const words = plainWords(pkg.product);
  const vendor = vendorNameKey(pkg.vendor);
  const artifact = (words[0] === vendor ? words.slice(1) : words).join("-");
  // One word, such as `core`, is too common a name.
  const group = artifact.includes("-") ? otherCoordinates(context.index, artifact).likeliest?.split(":")[0] : undefined;
  if (!group || !(isNoVendor(pkg.vendor) || vendor === "java" || group.split(".").includes(vendor))) return undefined;
  return identifyAsNamed(renamed(pkg, "Maven", artifact), context);
}

/** Tools make CPE names up. Where no record has one, the component's own words may still name it. */
function identifyAsListed(pkg: Package, context: MatchContext): Identity | undefined {
  const { vendor, product } = pkg.listed;
  if (!pkg.cpe || product === "" || packageKeyOf(vendor, product).kind !== "product") return undefined;
  const identity = identify({ ...renamed(pkg, vendor, product), cpe: undefined, namedBy: "text" }, context);
  return isUnchecked(identity) ? undefined : identity;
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

/** The package under each CPE name that it has, and under the edition that its version gives. */
function ownNames(pkg: Package): Package[] {
  const cpes = pkg.cpe && pkg.cpes.length > 1
    ? pkg.cpes.slice(0, MAX_CPES).flatMap((text) => parseCpe(text.trim()) ?? [])
    : [];
  const names = [pkg, ...cpes.map((cpe) => ({ ...renamed(pkg, cpe.vendor, cpe.product), cpe }))];
  if (isHardware(pkg)) names.push({ ...renamed(pkg, pkg.vendor, pkg.product), cpe: undefined, namedBy: "text" });
  if (!FIREFOX.test(withoutAsides(pkg.product).trim()) || !isFirefoxEsr(pkg.version)) return names;
  return [{ ...renamed(pkg, pkg.vendor, "Firefox ESR"), cpe: undefined }];
}

function namesOf(pkg: Package, index: ProductIndex): Package[] {
  const names = pkg.key.kind === "product" ? ownNames(pkg) : [pkg];
  const add = (vendor: string, product: string): void => {
    const isNew = names.every((name) => name.vendor !== vendor || name.product !== product);
    if (isNew && names.length < MAX_ALIASES) names.push(renamed(pkg, vendor, product));
  };
  // KEV's "NetScaler ADC and NetScaler Gateway" is each of the two.
  const parts = pkg.namedBy === "text" && pkg.key.kind === "product" ? partsOfName(pkg.product) : [];
  const isListed = parts.length > 0 && index.named(nameKey(wordsOf(pkg.product))).some(({ isList }) => isList);
  for (const part of isListed ? parts.flat() : []) add(pkg.vendor, part);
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
    // A package manager's name for a package is exact. Red Hat's other products have versions with no revision.
    if (pkg.key.kind === "distro" && (pkg.source || pkg.version.includes("-"))) {
      for (const each of vendors) for (const alias of index.aliases(each, product)) add(...alias);
      continue;
    }
    for (const reading of readingsOf(product, vendors)) {
      const aliases = [...vendors.size > 0 ? vendors : [""]]
        .flatMap((each) => reading.names.flatMap((name) => index.aliases(each, name)));
      for (const alias of aliases) add(...alias);
      const isProduct = reading.names.some((name) => index.named(name).some((each) => vendors.has(each.vendor)));
      if (aliases.length > 0 || reading.edition || isProduct) break;
    }
  }
  return names;
}

/** When the vendor makes no such product, it may be missing, or just not the one that the sources name. */
function identifyByGuess(pkg: Package, context: MatchContext): Identity | undefined {
  const { vendor, product } = pkg;
  if (pkg.namedBy !== "text" && vendor !== "*") return undefined;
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
