/** Judges a vendor's version against a CVE record. Clear takes a version in the record's numbering, and no gap. */
import { cveYear } from "../model/mod.ts";
import type { VendorScheme } from "../versions/mod.ts";
import type { ClaimVerdict, Rule } from "./claims.ts";
import { isOnBranchOf, type Place, sharedParts } from "./installed.ts";
import type { RecordSpan } from "./record_reading.ts";
import { endOf, holds, isHoleIn, isPast, isUnbounded } from "./spans.ts";

/** A rule of a CVE record on a vendor's product. */
export interface RecordRule extends Rule {
  scheme: VendorScheme;
  spans: RecordSpan[];
  singles: { value: string; text: string; isExact: boolean }[];
}

/** An installed version that the scheme can read. */
export interface Version {
  value: string;
  place: Place;
}

/** What the record's ranges say. */
export function judgeRanges(rule: RecordRule, version: Version): ClaimVerdict {
  const { spans, scheme } = rule;
  const { value, place } = version;
  let [isUndecided, isComparable, isForeign] = [false, false, false];
  for (const span of spans) {
    if (!isInNumbering(span.numberings, place, rule)) {
      isForeign = true;
      continue;
    }
    isComparable ||= span.numberings.length > 0;
    const isHeld = holds(span, value, scheme);
    if (isHeld === false) continue;
    const verdict = isHeld ? judgeInside(span, rule, version) : "undecided";
    if (typeof verdict !== "string") return verdict;
    isUndecided ||= verdict === "undecided";
  }
  if (isUndecided) return "undecided";
  if (isComparable || (!isForeign && rule.singles.length === 0)) return "clear";
  const listed = [rule.singles[0], rule.singles.at(-1), ...neighbours(rule, value)]
    .flatMap((single) => single ? scheme.numbering(single.text, single.value) : []);
  return listed.length > 0 && isInNumbering(listed, place, rule) ? "clear" : "undecided";
}

/** A release that is named for a later year than the flaw's is newer than any that its record can mean. */
function isInNumbering(numberings: string[], { numbering, parts }: Place, { id }: Rule): boolean {
  if (numberings.length === 0 || numberings.includes(numbering)) return true;
  const year = Number(parts[0]);
  return numberings[0] === "release" && year < 2100 && year > (cveYear(id) ?? Infinity) + 1;
}

function judgeInside(span: RecordSpan, rule: RecordRule, { value, place }: Version): ClaimVerdict {
  const { scheme, spans, singles } = rule;
  if (rule.except.some((hole) => holds(hole, value, scheme) && isHoleIn(span, hole, scheme))) return "clear";
  if (isUnbounded(span.range)) {
    // Beside a bound, it stands for the versions before those that the record names.
    if (spans.some((other) => isPast(other, value, scheme))) return "clear";
    if (singles.length > 0 && scheme.compare(singles.at(-1)!.value, value) < 0) return "undecided";
  }
  let verdict: ClaimVerdict = { range: span.range };
  for (const { parts, length, fork } of span.lowerBranches) {
    const shared = sharedParts(parts, place.parts);
    if (shared >= length) return "clear";
    if (shared >= fork) verdict = "undecided";
  }
  return verdict;
}

/** For a version that is in no range and is not listed: whether the record has left it out on purpose. */
export function judgeUnlisted(rule: RecordRule, version: Version): ClaimVerdict {
  if (isMeantByStem(rule, version.place)) return "undecided";
  if (rule.singles.length === 0) return "clear";
  const { scheme, spans } = rule;
  const { value, place: { parts, numbering } } = version;
  const [beforeLast, last, next] = neighbours(rule, value).map((single) =>
    single && scheme.numbering(single.text, single.value) === numbering ? scheme.parts(single.text) : undefined
  );
  if (!next) return "clear";
  const ended = spans.filter((span) => isPast(span, value, scheme) && isOnBranchOf(parts, scheme.parts(endOf(span))));
  // "Before 1.9.5" and 1.9.5p1 are NVD's way to say "before 1.9.5p2".
  const isUpdate = sharedParts(parts, next) === parts.length && /^[a-z]/.test(next[parts.length] ?? "");
  if (isUpdate && ended.some(({ high }) => high === value)) return { assumption: { code: "between_range_and_update" } };
  if (ended.length > 0 && !isOnBranchOf(parts, next)) return "clear";
  // The record lists this branch's versions one by one, and stops before this one.
  const isOnList = (other: string[] | undefined): boolean => other !== undefined && isInSeries(parts, other);
  if (isOnList(beforeLast) && isOnList(last) && !isOnList(next)) return "clear";
  return last || isOnBranchOf(parts, next) ? "undecided" : "clear";
}

/** The letter releases of `1.0.1g` are a series of their own. */
function isInSeries(parts: string[], other: string[]): boolean {
  const word = parts.findIndex((part) => /^[a-z]/.test(part));
  return word > 2 ? sharedParts(parts, other) >= word : isOnBranchOf(parts, other);
}

/** The two listed versions below this one, and the one above. */
function neighbours({ singles, scheme }: RecordRule, value: string): (RecordRule["singles"][number] | undefined)[] {
  const above = positionAmong(singles, value, scheme);
  return [singles[above - 2], singles[above - 1], singles[above]];
}

/** How many of the sorted versions are below `value`. */
export function positionAmong(singles: Rule["singles"], value: unknown, scheme: Rule["scheme"]): number {
  let [low, high] = [0, singles.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (scheme.compare(singles[middle]!.value, value) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `12.0`, or "through 12.0", may be that release or all of its branch, unless the record tells the two apart. */
function isMeantByStem({ spans, singles, scheme }: RecordRule, { stems, parts: own }: Place): boolean {
  for (const { value, parts } of stems) {
    const single = singles[positionAmong(singles, value, scheme)];
    const span = spans.find(({ range, high }) => high === value && range.through !== undefined);
    // "11 with no update" rules out `11 SP1`, and not the build `11.0.9600.17843`.
    const isBuild = own.length > parts.length + 2 && own.every((part) => /^\d/.test(part));
    const text = single?.value === value && (!single.isExact || isBuild) ? single.text : span?.range.through;
    if (text === undefined || scheme.parts(text).length > parts.length) continue;
    const isInside = (other: { value: unknown; text: string }): boolean =>
      typeof other.value === "string" && scheme.compare(other.value, value) > 0 &&
      sharedParts(parts, scheme.parts(other.text)) === parts.length;
    const ends = spans.map((each) => ({ value: each.high, text: endOf(each) }));
    if (!singles.some(isInside) && !ends.some(isInside)) return true;
  }
  return false;
}

/** Where all is affected by default, one unaffected version is a fix: what follows it on its branch has it too. */
export function isAfterListedFix({ except, scheme }: RecordRule, { value, place }: Version, next = ""): boolean {
  const sharedWithNext = next === "" ? -1 : sharedParts(place.parts, scheme.parts(next));
  return except.some(({ range: { from, through }, low }) =>
    from !== undefined && from === through && typeof low === "string" && scheme.compare(low, value) < 0 &&
    scheme.numbering(from, low) === place.numbering && sharedParts(place.parts, scheme.parts(from)) > sharedWithNext
  );
}
