/**
 * Some flaws come with no versions at all. A product's other records can still show that a release came out long after
 * such a flaw: it is at or above the fix of a much later one.
 */
import { cveYear } from "../model/mod.ts";
import type { VendorScheme } from "../versions/mod.ts";
import { decide, type Decision, type VersionOf } from "./decide.ts";
import { isOnEndedBranch } from "./ended_branches.ts";
import type { Installed } from "./installed.ts";
import type { RankedRule } from "./rules.ts";
import { isUnbounded } from "./spans.ts";
import { type End, endsOf, type Timeline } from "./timeline.ts";

const DAY_MS = 86_400_000;
/** A few flaws are listed some weeks before every branch has its fix. */
const MARGIN_MS = 90 * DAY_MS;
/** A version that a flaw only affects may be much older than that flaw, which a fix is not. */
const AFFECTED_MARGIN_MS = 365 * DAY_MS;
/** "Every version" means those of the record's day, and says nothing of one that is this much younger. */
const STALE_YEARS = 5;

interface Day {
  date: string;
  /** A later release is called clear, which takes more evidence than to call it undecided. */
  clears?: true;
}

/** For each list of ends, by a day: the first version of each numbering that is known to be later. */
const firstsByDay = new WeakMap<End[], Map<string, Map<string, End>>>();

/**
 * What the sources decide, unless they give no bound and the release is known to be much later. KEV lists a flaw only
 * once there is a remedy, so such a release is clear. Of any other flaw, "every version" then decides nothing.
 */
export function decideInTime(
  rules: RankedRule[],
  versionOf: VersionOf,
  timeline: Timeline,
): Decision | "clear_by_date" {
  const decision = decide(rules, versionOf);
  if (decision === "clear") return isOnEndedBranch(rules, versionOf, timeline) ? "undecided" : decision;
  const open =
    decision !== "undecided" && decision.rule.isRecord && decision.hit.range && isUnbounded(decision.hit.range)
      ? decision.rule
      : undefined;
  if (!open && decision !== "undecided") return decision;
  const isAfter = (day: Day, rule: RankedRule): boolean => isReleasedAfter(day, { rule, ...versionOf(rule) }, timeline);
  if (rules.some((rule) => rule.claim.added && isAfter({ date: rule.claim.added, clears: true }, rule))) {
    return "clear_by_date";
  }
  const year = open && cveYear(open.id);
  return open && year && isAfter({ date: `${year + STALE_YEARS}-01-01` }, open) ? "undecided" : decision;
}

function isReleasedAfter(
  day: Day,
  { rule, value, place }: Installed & { rule: RankedRule },
  timeline: Timeline,
): boolean {
  if (!place) return false;
  const scheme = rule.scheme as VendorScheme;
  const ends = endsOf(timeline, scheme);
  const byDay = firstsByDay.get(ends) ?? firstsByDay.set(ends, new Map()).get(ends)!;
  const key = day.date + (day.clears ? "!" : "");
  const first = (byDay.get(key) ?? byDay.set(key, firstsAfter(day, ends, scheme)).get(key)!).get(place.numbering);
  return first !== undefined && scheme.compare(value as string, first.value) >= Number(first.isAffected);
}

/**
 * Only a flaw's highest end counts, and only above all that were named by then. A record may be written years after its
 * fix, and an older branch may get later fixes without ever getting this one.
 */
function firstsAfter({ date, clears }: Day, ends: End[], scheme: VendorScheme): Map<string, End> {
  const listed = Date.parse(date);
  const tops = ends.filter(({ isHighest }) => isHighest);
  const later = tops.filter(({ published, year }) => published > listed + MARGIN_MS && year >= parseInt(date));
  // A slip such as 201.1 among releases 9.x would hide every later release.
  const ceiling = later.reduce((highest, { major }) => Math.max(highest, major), 8) + 2;
  const highestBy = (time: number): Map<string, End> =>
    new Map(tops.filter(({ published, major }) => published <= time && major <= ceiling).map(byNumbering));
  // With no record from about that day, newer branches may have been out by then. The next records show which.
  const resumed = tops.reduce(
    (first, { published }) => published >= listed - MARGIN_MS ? Math.min(first, published) : first,
    Infinity,
  );
  const since = Math.max(listed, resumed);
  const [known, possible] = [highestBy(listed + MARGIN_MS), highestBy(since + MARGIN_MS)];
  const isLater = ({ value, numbering, isAffected, published, major }: End): boolean => {
    if (!clears) return scheme.compare(value, known.get(numbering)?.value ?? "") > 0;
    const order = scheme.compare(value, possible.get(numbering)?.value ?? "");
    // The next major release may have been out already, unnamed. The one after it was not.
    if (major > (known.get(numbering)?.major ?? Infinity) + 1) return order >= 0;
    return order > 0 && published > since + (isAffected ? AFFECTED_MARGIN_MS : MARGIN_MS);
  };
  return new Map(later.filter(isLater).reverse().map(byNumbering));
}

function byNumbering(end: End): [string, End] {
  return [end.numbering, end];
}
