/** CVE records say less than they mean. These are the readings that hold for them, and for no advisory or overlay. */
import type { Claim, ClaimSource, VersionRange } from "../model/mod.ts";
import type { VendorScheme } from "../versions/mod.ts";
import { branchLength, sharedParts } from "./installed.ts";
import { endOf, holds, type Span } from "./spans.ts";

const NONE: never[] = [];
/** Finding which ranges end inside which takes time by their square. No product has so many branches. */
const MAX_BRANCHES = 64;
const RECORD_SOURCES = new Set<ClaimSource>(["anchore", "nvd", "cna", "adp", "kev"]);

/** A range of a CVE record on a vendor's product. */
export interface RecordSpan extends Span {
  /** Those of its bounds. Empty if it has none. */
  numberings: string[];
  /** The ranges that end inside it: each mended one branch, which this one does not take in. */
  lowerBranches: Branch[];
}

export interface Branch {
  /** Of the last version that the lower range names. */
  parts: string[];
  /** A version that shares this many parts with it is on that branch. */
  length: number;
  /** One that shares only this many is nearer to it than to the next range's end, and may be on either. */
  fork: number;
}

export function isFromRecord({ source }: Claim): boolean {
  return RECORD_SOURCES.has(source);
}

/** A record may give each branch an entry of its own. They are read together, since one's end bears on the others. */
export function joinedClaims(claims: Claim[]): Claim[] {
  if (claims.length === 1) return claims;
  const joined = new Map<string | Claim, Claim>();
  for (const claim of claims) {
    const { ranges = [], versions = [], ...rest } = claim;
    const key = isFromRecord(claim) && !claim.by_default ? JSON.stringify(rest) : claim;
    const first = joined.get(key);
    const next = first ? { ...first } : claim;
    if (first && ranges.length > 0) next.ranges = [...first.ranges ?? [], ...ranges];
    if (first && versions.length > 0) next.versions = [...first.versions ?? [], ...versions];
    joined.set(key, next);
  }
  return [...joined.values()];
}

/** With a range for each fix in `22.4R2-S2, 22.4R3`, and the vendor's own ways of writing a range undone. */
export function mendedRanges(claim: Claim, scheme: VendorScheme): Pick<Claim, "ranges" | "except"> {
  const holes: VersionRange[] = [];
  const ranges = claim.ranges?.flatMap((range) => {
    const mended = scheme.family.mend?.(range);
    if (mended?.except) holes.push(mended.except);
    if (mended) return mended.range;
    // An ADP writes "22.x" as from 22.0 to before 23.0, which need not exist.
    const major = claim.source === "adp" ? /^(\d+)(?:\.0)+$/.exec(range.from ?? "")?.[1] : undefined;
    if (major && range.fixed === range.from!.replace(major, `${Number(major) + 1}`)) {
      return { from: major, through: `${major}.*` };
    }
    const fixes = range.fixed?.includes(", ") ? range.fixed.split(", ") : undefined;
    return fixes?.every((fix) => scheme.parse(fix) !== undefined) ? fixes.map((fixed) => ({ ...range, fixed })) : range;
  });
  return { ranges, except: holes.length > 0 ? [...claim.except ?? [], ...holes] : claim.except };
}

/** Some CNAs write "up to 2.5" as from 2.5 through 2.5, and others mean only that version by it. */
export function belowSingleEnds({ source, ranges, versions }: Claim): VersionRange[] | undefined {
  const areSingle = source === "cna" && !versions && ranges?.every(({ from, through }) => from && from === through);
  return areSingle ? ranges!.map(({ through }) => ({ through })) : undefined;
}

/** F5 writes a branch that has no fix as a range with no end. It stops where the next listed branch starts. */
function upToNextBranch(open: Span, spans: Span[], scheme: VendorScheme): Span {
  if (open.high !== null || typeof open.low !== "string") return open;
  const [next] = spans.flatMap(({ low, high }) => typeof low === "string" && typeof high === "string" ? low : [])
    .filter((low) => scheme.compare(low, open.low as string) > 0).sort(scheme.compare);
  return next === undefined ? open : { ...open, high: next };
}

/** In the order of their ends, so that the first to hold a version has the nearest fix. */
export function recordSpans(listed: Span[], { source }: Claim, scheme: VendorScheme): RecordSpan[] {
  const spans = listed.length < MAX_BRANCHES ? listed.map((span) => upToNextBranch(span, listed, scheme)) : listed;
  const hasEnd = ({ high }: Span): boolean => typeof high === "string";
  const sorted = spans.length < 2 ? spans : [
    ...spans.filter(hasEnd).sort((a, b) => scheme.compare(a.high as string, b.high as string)),
    ...spans.filter((span) => !hasEnd(span)),
  ];
  const read: RecordSpan[] = [];
  for (const span of sorted) {
    const { range, low, high } = span;
    const numberings = [
      ...typeof low === "string" ? [scheme.numbering(range.from ?? range.after!, low)] : NONE,
      ...typeof high === "string" && endOf(span) ? [scheme.numbering(endOf(span), high)] : NONE,
    ];
    const inside = read.length > 0 && read.length < MAX_BRANCHES && hasEnd(span)
      ? read.filter((lower) => lower.high !== high && holds(span, lower.high, scheme))
      : NONE;
    const lowerBranches = inside.flatMap((lower, at) => {
      const next = inside.slice(at + 1).find((other) => other.high !== lower.high) ?? span;
      return branchOf(lower, { next, source, scheme, isAlike: lower.low === low }) ?? [];
    });
    read.push({ range, low, high, numberings, lowerBranches });
  }
  return read;
}

/** The branch that a range mends, where it ends inside a wider one. `isAlike` if the two start at one version. */
function branchOf(
  lower: Span,
  { next, source, scheme, isAlike }: { next: Span; source: ClaimSource; scheme: VendorScheme; isAlike: boolean },
): Branch | undefined {
  const parts = scheme.parts(endOf(lower));
  const fork = sharedParts(parts, scheme.parts(endOf(next))) + 1;
  if (fork > parts.length || !(isAlike || lower.range.fixed)) return undefined;
  // NVD has a start for a branch, so its `before 2.4` and `before 3.0` are more likely two analysts' words.
  if (isAlike && parts.length <= 2 && (source === "nvd" || source === "anchore")) return undefined;
  const length = Math.max(fork, branchLength(parts));
  return { parts, length, fork: isAlike ? fork : length };
}
