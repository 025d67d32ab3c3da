import type { JSX } from "preact";
import { trendChart, type TrendPoint } from "../../../model/mod.ts";
import { useKnowsKev } from "../lib/session.ts";
import { count, day } from "../lib/words.ts";
import { Empty } from "./text.tsx";

const LINES = [["open", "open"], ["critical", "critical"], ["cisa_kev", "known exploited"]] as const;

/** The lines stretch with the page, and the labels keep their size. */
export function Trend({ trend }: { trend: TrendPoint[] }): JSX.Element {
  const lines = LINES.slice(0, useKnowsKev() ? undefined : -1);
  const chart = trendChart(trend, day(new Date().toISOString()));
  if (!chart) return <Empty>The trend shows from the second day on which counts change.</Empty>;
  const { first, last, lastDay, highest, summary, path } = chart;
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
        {lines.map(([kind]) => <path key={kind} class={kind} d={path(kind)} />)}
      </svg>
      <div class="days" aria-hidden="true">
        <span>{first.day}</span>
        <span>{lastDay}</span>
      </div>
    </figure>
  );
}
