import { type Assumption, CSAF, type Package, type Warning } from "../../model/mod.ts";
import { compareNumbers, firmwareNumbers, wordsOf } from "../../naming/mod.ts";
import type { Scheme } from "../../versions/mod.ts";
import type { Candidate, Identity, MatchContext } from "../candidate.ts";
import { csafVendors, type Listed, listedBy, withoutRelease } from "../csaf/catalogue.ts";
import { type Likeness, likeness, modelIn, type Name, readName } from "../csaf/names.ts";
import { isNoVendor } from "../display_name.ts";
import { besides, candidatesByVendor } from "../publishers.ts";
import { vendorNames } from "../vendor_products.ts";

const FIRMWARE: Scheme<number[]> = { name: "generic", parse: firmwareNumbers, compare: compareNumbers };

/** The closest first. */
const LIKENESSES: Likeness[] = ["same", "longer", "variant", "family", "related"];
const MAX_SUGGESTIONS = 3;

/** Devices and their software, by the vendor, name and model number that CSAF advisories give them. */
export function matchCsaf(pkg: Package, context: MatchContext): Identity | undefined {
  if (pkg.key.kind !== "product") return undefined;
  const { index } = context;
  const vendor = isNoVendor(pkg.vendor) ? pkg.product.trim().split(" ")[0]! : pkg.vendor;
  const vendors = csafVendors(index, vendor, vendorNames(index, vendor));
  if (vendors.length === 0) return undefined;
  const version = firmwareNumbers(pkg.version);
  const vendorWords = new Set([vendor, ...vendors].flatMap(wordsOf));
  const found = likenesses(withoutRelease(pkg.product, version), {
    listed: vendors.flatMap((each) => listedBy(index, each)),
    vendorWords,
    version,
  });
  const others = candidatesByVendor(pkg, context);
  const matches = found.filter(({ like }) => like !== "related");
  const titles = [...new Set((matches.length > 0 ? matches : found).map(({ listed }) => listed.title))];
  if (matches.length === 0) {
    if (others.length > 0 || found.length === 0) return undefined;
    const suggestions = titles.slice(0, MAX_SUGGESTIONS).map((title) => JSON.stringify(title));
    return { reason: "unknown_product", code: "product", vendor: pkg.vendor, product: pkg.product, suggestions };
  }

  const candidateOf = ({ listed: { key } }: Match): Candidate => (
    { key, rows: index.rows(key)!, scheme: FIRMWARE, version: pkg.version, assumptions: [] }
  );
  const hasSame = matches.some(({ like }) => like === "same");
  const tiers = new Map<number, Candidate[]>();
  for (const match of matches.filter(({ listed, byRelease }) => !byRelease || isOfRelease(version, listed))) {
    const assumptions = assumptionsOf(match.like, hasSame);
    const tier = assumptions.length > 0 && match.like !== "variant" ? 0 : precisionOf(match);
    tiers.set(tier, [...tiers.get(tier) ?? [], { ...candidateOf(match), assumptions }]);
  }
  // For each flaw, the entries that name the product most precisely decide.
  const own = [...tiers].sort(([a], [b]) => b - a).map(([, tier]) => tier).reduce(besides, []);
  const warnings: Warning[] = [];
  const ids = index.missingDocuments(CSAF);
  if (ids.length > 0) warnings.push({ code: "missing_advisories", count: ids.length });
  const isFamily = matches.every(({ like }) => like === "family");
  if (isFamily) warnings.push({ code: "family_only", slug: pkg.product, names: titles });
  // With no entry of its own, it may be any model whose name holds the one that was sent.
  const doubtful = isFamily ? found.filter(({ like }) => like === "related").map(candidateOf) : [];
  // Only other releases of it have advisories. It is known all the same.
  const known = own.length > 0 ? own : [{ ...candidateOf(matches[0]!), rows: [] }];
  return { candidates: [...known, ...others], doubtful, warnings };
}

interface Match {
  listed: Listed;
  like: Likeness;
  /** The names agree but for the release at the end of the advisory's. */
  byRelease: boolean;
  /** It has the model number that was sent, or the variant in brackets. */
  isExact: boolean;
}

/** `Runtime V10.6` is more precise than `Runtime V10`, and that than `Runtime`. */
function precisionOf({ listed: { release }, byRelease, isExact }: Match): number {
  if (isExact) return Infinity;
  return 1 + (byRelease && !release!.andEarlier ? release!.numbers.length : 0);
}

function likenesses(
  product: string,
  { listed, vendorWords, version }: { listed: Listed[]; vendorWords: Set<string>; version?: number[] },
): Match[] {
  const sent = readName(product.replace(/[[\]]/g, " "), vendorWords);
  const byModel = new Set(listed.filter(({ name }) => modelIn(sent, name)));
  // A model number also gives the names under which other advisories list the device.
  const titles = new Set(Array.from(byModel, ({ title }) => title));
  const names = [sent, ...Array.from(titles, (title) => readName(title, vendorWords))];
  const textOf = ({ words }: Name): string => words.map(({ text }) => text).join("");
  const closest = (other: Name): Likeness | undefined => {
    const all = names.map((name) => likeness(name, other));
    return LIKENESSES.find((like) => all.includes(like));
  };
  return listed.flatMap((each): Match[] => {
    if (byModel.has(each)) return [{ listed: each, like: "same", byRelease: false, isExact: true }];
    if (byModel.size > 0 && each.name.models.length > 0) return [];
    const [whole, short] = [closest(each.name), each.release && closest(each.release.name)];
    const byRelease = short !== undefined && whole !== "same";
    // `SINAMICS V90` is a model, and no release of SINAMICS.
    const isModel = byRelease && each.release!.name.words.length + each.release!.numbers.length <= 2 &&
      !isOfRelease(version, each);
    const like = byRelease && !isModel ? short : whole;
    const isExact = sent.words.some(({ isAside }) => isAside) && textOf(each.name) === textOf(sent);
    return like ? [{ listed: each, like, byRelease, isExact }] : [];
  });
}

/** A version that can't be read may be of any release. */
function isOfRelease(version: number[] | undefined, { release }: Listed): boolean {
  if (!version || !release) return true;
  const order = compareNumbers(version.slice(0, release.numbers.length), release.numbers);
  return order === 0 || (order < 0 && release.andEarlier);
}

/** A brand left out is no guess, unless advisories also name a product without it. */
function assumptionsOf(like: Likeness, hasSame: boolean): Assumption[] {
  if (like === "family") return [{ code: "product_family" }];
  if (like === "variant") return [{ code: "one_of_models" }];
  return like === "longer" && hasSame ? [{ code: "similar_product" }] : [];
}
