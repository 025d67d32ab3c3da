/** When a vendor's records named each version of a product. */
import { cveYear } from "../model/mod.ts";
import type { VendorScheme } from "../versions/mod.ts";
import type { RulesByFlaw } from "./rules.ts";
import { endOf } from "./spans.ts";

/** When a CVE was published, in milliseconds. NaN if that is unknown. */
export type PublishedAt = (id: string) => number;

/** All of a product's flaws, and their dates. */
export interface Timeline {
  flaws: RulesByFlaw;
  publishedAt?: PublishedAt;
}

/** The end of a range, or the last listed version. */
export interface End {
  value: string;
  numbering: string;
  /** It is itself affected, and no fix. */
  isAffected: boolean;
  /** Its flaw names none above it. */
  isHighest: boolean;
  published: number;
  year: number;
  /** Its first number. */
  major: number;
}

const histories = new WeakMap<RulesByFlaw, Map<VendorScheme, End[]>>();

/** The lowest first. Empty without dates. */
export function endsOf({ flaws, publishedAt }: Timeline, scheme: VendorScheme): End[] {
  if (!publishedAt) return [];
  const byScheme = histories.get(flaws) ?? histories.set(flaws, new Map()).get(flaws)!;
  return byScheme.get(scheme) ?? byScheme.set(scheme, readEnds(flaws, scheme, publishedAt)).get(scheme)!;
}

function readEnds(flaws: RulesByFlaw, scheme: VendorScheme, publishedAt: PublishedAt): End[] {
  return [...flaws].flatMap(([flaw, rules]) => {
    const named = rules.filter((rule) => rule.scheme === scheme).flatMap(({ spans, singles }) => [
      ...spans.filter(({ high, range }) => high && (range.fixed ?? range.through) && !range.through?.endsWith("*"))
        .map((span) => ({ value: span.high as string, text: endOf(span), isAffected: !span.range.fixed })),
      ...singles.slice(-1).map(({ value, text }) => ({ value: value as string, text, isAffected: true })),
    ]).sort((a, b) => scheme.compare(b.value, a.value));
    const dated = { published: publishedAt(flaw), year: cveYear(flaw) ?? 0 };
    return named.map(({ value, text, isAffected }, position) => ({
      value,
      numbering: scheme.numbering(text, value),
      isAffected,
      isHighest: position === 0,
      major: Number(scheme.parts(text)[0]),
      ...dated,
    }));
  }).sort((a, b) => scheme.compare(a.value, b.value) || Number(a.isAffected) - Number(b.isAffected));
}
