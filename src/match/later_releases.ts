/**
 * Some flaws come with no versions at all. A product's other records can still show that a release came out long after
 * such a flaw: it is at or above the fix of a much later one.
 */
import { cveYear } from "../model/mod.ts";
import type { VendorScheme } from "../versions/mod.ts";
import { decide, type Decision, type VersionOf } from "./decide.ts";
import { branchLength, type Installed } from "./installed.ts";
import type { RankedRule, RulesByFlaw } from "./rules.ts";
import { endOf, isUnbounded } from "./spans.ts";

/** A few flaws are listed some weeks before every branch has its fix. */
const MARGIN_MS = 90 * 86_400_000;
/** "Every version" means those of the record's day, and says nothing of one that is this much younger. */
const STALE_YEARS = 5;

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
  /** Its first number. */
  major: number;
}

interface History {
  ends: End[];
  /** By a day: for each series, the first version that is known to be later. */
  firsts: Map<string, Map<string, End>>;
}

const histories = new WeakMap<RulesByFlaw, Map<VendorScheme, History>>();

/** All of a product's flaws, and their dates. */
export interface Timeline {
  flaws: RulesByFlaw;
  publishedAt?: PublishedAt;
}

/**
 * What the sources decide, unless they give no bound and the release is known to be much later. KEV lists a flaw only
 * once there is a remedy, so such a release is clear. Of any other flaw, "every version" then decides nothing.
 */
export function decideInTime(rules: RankedRule[], versionOf: VersionOf, timeline: Timeline): Decision {
  const decision = decide(rules, versionOf);
  if (decision === "clear") return decision;
  const open =
    decision !== "undecided" && decision.rule.isRecord && decision.hit.range && isUnbounded(decision.hit.range)
      ? decision.rule
      : undefined;
  if (!open && decision !== "undecided") return decision;
  const isAfter = (day: string, rule: RankedRule): boolean =>
    isReleasedAfter(day, { rule, ...versionOf(rule) }, timeline);
  if (rules.some((rule) => rule.claim.added && isAfter(rule.claim.added, rule))) return "clear";
  const year = open && cveYear(open.id);
  return open && year && isAfter(`${year + STALE_YEARS}-01-01`, open) ? "undecided" : decision;
}

function isReleasedAfter(
  day: string,
  { rule, value, place }: Installed & { rule: RankedRule },
  { flaws, publishedAt }: Timeline,
): boolean {
  if (!publishedAt || !place) return false;
  const scheme = rule.scheme as VendorScheme;
  const byScheme = histories.get(flaws) ?? histories.set(flaws, new Map()).get(flaws)!;
  const history = byScheme.get(scheme) ?? { ends: endsOf(flaws, scheme, publishedAt), firsts: new Map() };
  const firsts = history.firsts.get(day) ?? firstsAfter(day, history.ends, scheme);
  byScheme.set(scheme, history);
  history.firsts.set(day, firsts);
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
      const parts = scheme.parts(text);
      const series = [branchOf(parts), ...position === 0 ? [scheme.numbering(text, value)] : []];
      return { value, isAffected, series, major: Number(parts[0]), ...dated };
    });
  });
}

/** A record may be written years after its fix, so only a version above all that were named by then counts. */
function firstsAfter(day: string, ends: End[], scheme: VendorScheme): Map<string, End> {
  const listed = Date.parse(day);
  const known = new Map<string, string>();
  const later = ends.filter(({ published, year }) => published > listed + MARGIN_MS && year >= parseInt(day));
  // A slip such as 201.1 among releases 9.x would hide every later release.
  const ceiling = 2 * later.reduce((highest, { major }) => Math.max(highest, major), 5);
  for (
    const { value, series } of ends.filter(({ published, major }) =>
      published <= listed + MARGIN_MS && major <= ceiling
    )
  ) {
    for (const name of series) if (scheme.compare(value, known.get(name) ?? "") > 0) known.set(name, value);
  }
  const firsts = new Map<string, End>();
  for (const end of later) {
    for (const name of end.series) {
      const first = firsts.get(name);
      const isLater = scheme.compare(end.value, known.get(name) ?? "") > 0;
      if (isLater && (!first || scheme.compare(end.value, first.value) < 0)) firsts.set(name, end);
    }
  }
  return firsts;
}
