/**
 * KEV lists a flaw only once there is a remedy, and gives no versions. Where no source does, the product's other
 * records can still show that a release came out long after that listing, and so has the fix.
 */
import { cveYear } from "../model/mod.ts";
import type { VendorScheme } from "../versions/mod.ts";
import { branchLength, type Installed } from "./installed.ts";
import type { RankedRule, RulesByFlaw } from "./rules.ts";
import { endOf } from "./spans.ts";

/** A few flaws are listed some weeks before every branch has its fix. */
const MARGIN_MS = 90 * 86_400_000;

/** When a CVE was published, in milliseconds. NaN if that is unknown. */
export type PublishedAt = (id: string) => number;

/** The end of a range, or a listed version. */
interface End {
  value: string;
  /** It is itself affected, so only what is above it is a later release. */
  isAffected: boolean;
  /** The series that it is compared within: its branch, and its whole numbering if it is its flaw's highest. */
  series: string[];
  published: number;
  year: number;
}

interface History {
  ends: End[];
  /** By the day of a listing: for each series, the first version that is known to be later. */
  firsts: Map<string, Map<string, End>>;
}

const histories = new WeakMap<RulesByFlaw, Map<VendorScheme, History>>();

/** `rule` is KEV's claim on a flaw, and `flaws` are all of the product's. */
export function isReleasedAfter(
  rule: RankedRule,
  { value, place }: Installed,
  { flaws, publishedAt }: { flaws: RulesByFlaw; publishedAt: PublishedAt },
): boolean {
  const { added } = rule.claim;
  if (!added || !place) return false;
  const scheme = rule.scheme as VendorScheme;
  const byScheme = histories.get(flaws) ?? histories.set(flaws, new Map()).get(flaws)!;
  const history = byScheme.get(scheme) ?? { ends: endsOf(flaws, scheme, publishedAt), firsts: new Map() };
  const firsts = history.firsts.get(added) ?? firstsAfter(added, history.ends, scheme);
  byScheme.set(scheme, history);
  history.firsts.set(added, firsts);
  return [place.numbering, branchOf(place.parts)].some((series) => {
    const first = firsts.get(series);
    return first !== undefined && scheme.compare(value as string, first.value) >= Number(first.isAffected);
  });
}

function branchOf(parts: string[]): string {
  return parts.slice(0, branchLength(parts)).join(".");
}

function endsOf(flaws: RulesByFlaw, scheme: VendorScheme, publishedAt: PublishedAt): End[] {
  return [...flaws].flatMap(([flaw, rules]) => {
    const named = rules.filter((rule) => rule.scheme === scheme).flatMap(({ spans, singles }) => [
      ...spans.filter(({ high, range }) => high && !range.through?.endsWith("*"))
        .map((span) => ({ value: span.high as string, text: endOf(span), isAffected: !span.range.fixed })),
      ...singles.slice(-1).map(({ value, text }) => ({ value: value as string, text, isAffected: true })),
    ]).sort((a, b) => scheme.compare(b.value, a.value));
    const dated = { published: publishedAt(flaw), year: cveYear(flaw) ?? 0 };
    return named.map(({ value, text, isAffected }, position) => {
      const series = [branchOf(scheme.parts(text)), ...position === 0 ? [scheme.numbering(text, value)] : []];
      return { value, isAffected, series, ...dated };
    });
  });
}

/** A record may be written years after its fix, so only a version above all that were named by then counts. */
function firstsAfter(added: string, ends: End[], scheme: VendorScheme): Map<string, End> {
  const listed = Date.parse(added);
  const known = new Map<string, string>();
  for (const { value, series } of ends.filter(({ published }) => published <= listed + MARGIN_MS)) {
    for (const name of series) if (scheme.compare(value, known.get(name) ?? "") > 0) known.set(name, value);
  }
  const firsts = new Map<string, End>();
  for (const end of ends.filter(({ published, year }) => published > listed + MARGIN_MS && year >= parseInt(added))) {
    for (const name of end.series) {
      const first = firsts.get(name);
      const isLater = scheme.compare(end.value, known.get(name) ?? "") > 0;
      if (isLater && (!first || scheme.compare(end.value, first.value) < 0)) firsts.set(name, end);
    }
  }
  return firsts;
}
