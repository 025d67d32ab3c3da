/** A range with its bounds parsed. */
import type { VersionRange } from "../model/mod.ts";
import type { Scheme } from "../versions/mod.ts";

/** Above any number in a real version, so that `5.4.*` ends after every 5.4. */
const TOP = "999999999";
export const WHOLE_BRANCH = /^(v?\d+(?:\.\d+)*)(?:\.[x*])+$/i;

/** A parsed bound: null where the range is open, undefined where the bound can't be read. */
type Bound = unknown;

export interface Span {
  range: VersionRange;
  low: Bound;
  high: Bound;
}

export type Parse = (text: string) => unknown;

export function spanOf(range: VersionRange, scheme: Scheme, parse: Parse): Span {
  const bound = (text: string | undefined, wildcard: string): Bound => {
    if (text === undefined) return null;
    const branch = WHOLE_BRANCH.exec(text)?.[1];
    return parse(branch === undefined ? text : branch + wildcard);
  };
  const low = range.from === undefined ? bound(range.after, `.${TOP}`) : bound(range.from, "");
  const high = range.through === undefined ? bound(range.fixed, "") : bound(range.through, `.${TOP}`);
  // A range that ends before it starts was meant to hold something, and what that was is lost.
  const isBackwards = (low ?? null) !== null && (high ?? null) !== null && scheme.compare(low, high) > 0;
  return isBackwards ? { range, low: undefined, high: undefined } : { range, low, high };
}

/** Undefined if a bound that matters can't be read. */
export function holds(span: Span, value: unknown, scheme: Scheme): boolean | undefined {
  const { range, low, high } = span;
  if (isPast(span, value, scheme)) return false;
  if (low !== null && low !== undefined && scheme.compare(value, low) < (range.from === undefined ? 1 : 0)) {
    return false;
  }
  if (low === undefined && range.through !== undefined && high === value) return true;
  return low === undefined || high === undefined ? undefined : true;
}

/** Whether the version is above the range's end. */
export function isPast({ range, high }: Span, value: unknown, scheme: Scheme): boolean {
  return high !== null && high !== undefined && scheme.compare(value, high) > (range.through === undefined ? -1 : 0);
}

/** An unaffected range makes a hole in an affected one, unless it is the wider of the two. */
export function isHoleIn(span: Span, hole: Span, scheme: Scheme): boolean {
  const startsLater = hole.low !== null && (span.low === null || scheme.compare(hole.low, span.low) > 0);
  return startsLater || (hole.high !== null && (span.high === null || scheme.compare(hole.high, span.high) < 0));
}

/** The upper bound as written, without the wildcard of a whole branch. `""` if there is none. */
export function endOf({ range: { fixed, through } }: Span): string {
  const end = through ?? fixed ?? "";
  return WHOLE_BRANCH.exec(end)?.[1] ?? end;
}

export function isUnbounded({ from, after, fixed, through }: VersionRange): boolean {
  return (from ?? after ?? fixed ?? through) === undefined;
}
