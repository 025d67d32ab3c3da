import type { JSX } from "preact";
import type { TrendPoint } from "../../../model/mod.ts";
import { useKnowsKev } from "../lib/session.ts";
import { count, day } from "../lib/words.ts";
import { Empty } from "./text.tsx";

const LINES = [["open", "open"], ["critical", "critical"], ["cisa_kev", "known exploited"]] as const;

/** Steps, since a count holds until the next day on which it changed. The lines stretch, and the labels don't. */
export function Trend({ trend }: { trend: TrendPoint[] }): JSX.Element {
  const lines = LINES.slice(0, useKnowsKev() ? undefined : -1);
  const [first, last] = [trend[0], trend.at(-1)];
  if (!first || !last || first === last) {
    return <Empty>The trend shows from the second day on which counts change.</Empty>;
  }
  const today = [day(new Date().toISOString()), last.day].sort()[1]!;
  const [start, end] = [Date.parse(first.day), Date.parse(today)];
  const highest = Math.max(1, ...trend.map(({ open }) => open));
  // The last step gets some width, even if it is today's.
  const x = (point: TrendPoint): string => (97 * (Date.parse(point.day) - start) / (end - start)).toFixed(2);
  const y = (value: number): string => (99 - 97 * value / highest).toFixed(2);
  const summary = `Open findings went from ${first.open} on ${first.day} to ${last.open}, and were ${highest} at most.`;
  return (
    <figure class="trend">
      <figcaption>
        {lines.map(([kind, label]) => <span key={kind} class={kind}>{count(last[kind])} {label}</span>)}
      </figcaption>
      <div class="scale" aria-hidden="true">
        <span>{count(highest)}</span>
        <span>0</span>
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={summary}>
        {lines.map(([kind]) => {
          const steps = trend.map((point) => `H${x(point)}V${y(point[kind])}`).join("");
          return <path key={kind} class={kind} d={`M0 ${y(first[kind])}${steps}H100`} />;
        })}
      </svg>
      <div class="days" aria-hidden="true">
        <span>{first.day}</span>
        <span>{today}</span>
      </div>
    </figure>
  );
}
