/** The shape of the trend chart, which the console and the HTML report both draw. */
import type { TrendPoint } from "./systems.ts";

export interface TrendChart {
  first: TrendPoint;
  last: TrendPoint;
  /** The day at the right edge. */
  lastDay: string;
  /** The count at the top edge. */
  highest: number;
  /** The chart in words, for screen readers. */
  summary: string;
  /** One line as an SVG path, in a box of 100 by 100. */
  path(kind: Exclude<keyof TrendPoint, "day">): string;
}

/** Steps, since a count holds until the next day on which it changed. Undefined with fewer than two days. */
export function trendChart(trend: TrendPoint[], today: string): TrendChart | undefined {
  if (trend.length < 2) return undefined;
  const [first, last] = [trend[0]!, trend.at(-1)!];
  const lastDay = today > last.day ? today : last.day;
  const [start, end] = [Date.parse(first.day), Date.parse(lastDay)];
  const highest = Math.max(1, ...trend.map(({ open }) => open));
  // The last step gets some width, even if it is today's.
  const x = (day: string): string => (97 * (Date.parse(day) - start) / (end - start)).toFixed(2);
  const y = (count: number): string => (99 - 97 * count / highest).toFixed(2);
  return {
    first,
    last,
    lastDay,
    highest,
    summary: `Open findings went from ${first.open} on ${first.day} to ${last.open}, and were ${highest} at most.`,
    path: (kind) => `M0 ${y(first[kind])}${trend.map((point) => `H${x(point.day)}V${y(point[kind])}`).join("")}H100`,
  };
}
