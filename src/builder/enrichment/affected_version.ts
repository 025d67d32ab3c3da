import { type AffectedProduct, describeRange, oneLine, type VersionRange } from "../../model/mod.ts";
import { parseCached, SCHEMES } from "../../versions/mod.ts";
import { isName } from "./vendor.ts";

const MAX_LENGTH = 300;
const MAX_RANGES = 5;
const MAX_VERSIONS = 5;
const MAX_WORDS_LENGTH = 80;

const { compare } = SCHEMES.generic;

function parse(text: string): unknown {
  return parseCached(SCHEMES.generic, text);
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 3).replace(/\p{Surrogate}$/u, "").trimEnd()}...`;
}

/** Whether it says more than that every version, or some version, is affected. */
export function namesVersions({ ranges, versions }: AffectedProduct): boolean {
  return ranges.some(({ from, after, fixed, through }) => from || after || fixed || through) || versions.some(isName);
}

export function productName({ source, vendor, product }: AffectedProduct): string {
  // CISA's additions to a CNA's record spell products as CPE does.
  const isCpeName = source === "cpe" || (source === "cna" && /^[a-z0-9_.-]+$/.test(product));
  const name = shorten(isCpeName ? product.replaceAll("_", " ") : product, MAX_WORDS_LENGTH);
  if (source === "distro") return `${name} (${vendor.replace(":", " ")})`;
  return isName(name) ? name : "";
}

/** As `openssl >= 1.0.1, < 1.0.1g`. What is left out for length is counted, so that it never reads as unaffected. */
export function describeVersions(products: AffectedProduct[]): string {
  const parts = new Set<string>();
  let [length, taken] = [0, 0];
  for (const product of products) {
    const part = oneLine(`${productName(product)} ${describeProduct(product)}`);
    if (!parts.has(part)) length += part.length + 2;
    if (length > MAX_LENGTH && taken > 0) break;
    parts.add(part);
    taken++;
  }
  const left = products.length - taken;
  return [...parts, ...left > 0 ? [`and ${left} more product${left > 1 ? "s" : ""}`] : []].join("; ");
}

function describeProduct({ product, ranges, versions }: AffectedProduct): string {
  const spans = [...new Set(ranges.map(describeBriefly))];
  const bounded = spans.length > 1 ? spans.filter((span) => span !== "all versions") : spans;
  const singles = [...new Set(versions)].filter((version) => isName(version) && version !== product);
  return [...atMost(bounded, MAX_RANGES, "ranges"), describeList(notBelowAny(singles, ranges))].filter(Boolean).join(
    " | ",
  );
}

/** NVD often lists every old version beside a range such as `<= 4.2` that holds them all. */
function notBelowAny(versions: string[], ranges: VersionRange[]): string[] {
  if (versions.length === 0 || ranges.length === 0) return versions;
  const ends = ranges.filter(({ from, after }) => !from && !after).map(({ fixed, through }) =>
    parse(fixed ?? through ?? "")
  );
  return versions.filter((text) => {
    const version = parse(text);
    return version === undefined || !ends.some((end) => end !== undefined && compare(version, end) < 0);
  });
}

function describeBriefly(range: VersionRange): string {
  const { from, through } = range;
  if (from && from === through) return from;
  return shorten(describeRange(from === "0" ? { ...range, from: undefined } : range), MAX_WORDS_LENGTH);
}

function atMost(items: string[], max: number, noun: string): string[] {
  return items.length <= max ? items : [...items.slice(0, max - 1), `${items.length - max + 1} more ${noun}`];
}

function describeList(versions: string[]): string {
  const ends = versions.length > MAX_VERSIONS ? lowestAndHighest(versions) : undefined;
  if (ends) return `${versions.length} versions from ${ends[0]} to ${ends[1]}`;
  return atMost(versions, MAX_VERSIONS, "versions").map((version) => shorten(version, MAX_WORDS_LENGTH)).join(" | ");
}

/** Undefined unless every one of them can be put in order. */
function lowestAndHighest(versions: string[]): [string, string] | undefined {
  const parsed = versions.map(parse);
  if (parsed.includes(undefined)) return undefined;
  let lowest = 0, highest = 0;
  for (let at = 1; at < parsed.length; at++) {
    if (compare(parsed[at], parsed[lowest]) < 0) lowest = at;
    else if (compare(parsed[at], parsed[highest]) > 0) highest = at;
  }
  return [versions[lowest]!, versions[highest]!];
}
