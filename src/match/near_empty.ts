/** A name that a few records use, beside one that many do, is most likely that product under a name of its own. */
import type { NamedProduct, ProductIndex } from "../dataset/mod.ts";
import { cveYear, isPlainProduct, type Package, type UncheckedCause } from "../model/mod.ts";
import { nameKey, productNameKeys, vendorNameKey } from "../naming/mod.ts";
import { type Candidate, nameOf } from "./candidate.ts";
import { plainWords } from "./display_name.ts";
import { flawsIn } from "./rows.ts";

const MOST_FLAWS = 5;
/** The other product has at least this many times the flaws. */
const RATIO = 10;
const MOST_SIBLINGS = 3;
/** Records that stopped using a name this long ago, while they go on about the vendor, have dropped the name. */
const SILENT_YEARS = 5;

/** Why a clean result under this name would prove nothing, if it would not. */
export function nearlyEmpty(index: ProductIndex, candidates: Candidate[], pkg: Package): UncheckedCause | undefined {
  // KEV's "Chromium V8" has dozens of flaws, and none but the exploited ones.
  const isOnlyInKev = candidates.every(({ rows }) => rows.every(([, [claim]]) => claim?.source === "kev"));
  const flaws = new Set(
    isOnlyInKev || isSmall(candidates) ? candidates.flatMap(({ rows }) => rows.map(([id]) => id)) : [],
  );
  if (flaws.size === 0 || (flaws.size > MOST_FLAWS && !isOnlyInKev)) return undefined;
  const [, vendor = "", product = ""] = candidates[0]!.key.split("|");
  const name = productNameKeys(vendor, product).at(-1)!;
  const isLarger = (other: NamedProduct): boolean =>
    other.flaws >= RATIO * Math.max(flaws.size, 2) && isPlainProduct(other.key);
  const siblings = vendor === "" ? [] : index.largeProducts(vendorNameKey(vendor)).filter(isLarger)
    .sort((a, b) => b.flaws - a.flaws);
  const larger =
    siblings.find(({ key }) => productNameKeys(vendor, key.split("|")[2]!).some((each) => each.startsWith(name))) ??
      index.named(nameKey(plainWords(pkg.product))).find((other) => other.whole && isLarger(other)) ??
      siblings.slice(0, MOST_SIBLINGS).find((other) => hasTakenOver(index.rows(other.key)!.map(([id]) => id), flaws)) ??
      (isOnlyInKev ? siblings[0] : undefined);
  return larger && fewRecords(candidates, larger);
}

export function fewRecords(candidates: Candidate[], larger: Pick<Candidate, "key">): UncheckedCause {
  const flaws = flawsIn(candidates.flatMap(({ rows }) => rows)).size;
  return { reason: "no_data", code: "few_records", name: nameOf(candidates[0]!), flaws, larger: nameOf(larger) };
}

/** Whether so few records use the name that it may be another name of a large product. */
export function isSmall(candidates: Candidate[]): boolean {
  return candidates.every(({ key, rows }) => rows.length <= MOST_FLAWS && isPlainProduct(key));
}

/** Records once named a device beside its operating system, and have since named only the latter. */
function hasTakenOver(larger: string[], flaws: Set<string>): boolean {
  return larger.some((id) => flaws.has(id)) && lastYear(larger) >= lastYear([...flaws]) + SILENT_YEARS;
}

function lastYear(ids: string[]): number {
  return cveYear(ids.sort().at(-1)!) ?? 0;
}
