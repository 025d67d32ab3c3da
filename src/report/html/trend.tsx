import type { JSX } from "preact";
import type { TrendPoint } from "../../model/mod.ts";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [640, 150, 50, 22, 128];
const MOST_POINTS = 365;
const LINES = [["open", "Open", "#0550ae", ""], ["critical", "Critical", "#9a4a00", "6 3"], [
  "cisa_kev",
  "Exploited (KEV)",
  "#a40e26",
  "2 2",
]] as const;

/** Steps, since a count holds until the next day on which it changed. Dashes tell the lines apart on paper. */
export function Trend({ trend, today }: { trend: TrendPoint[]; today: string }): JSX.Element {
  const points = trend.slice(-MOST_POINTS);
  if (points.length < 2) return <p>The counts have changed on one day so far. The trend shows from the second.</p>;
  const [first, last] = [points[0]!, points.at(-1)!];
  const lastDay = today > last.day ? today : last.day;
  const [start, end] = [Date.parse(first.day), Date.parse(lastDay)];
  const highest = Math.max(1, ...points.map(({ open }) => open));
  const x = (day: string): number => Math.round(LEFT + (Date.parse(day) - start) / (end - start) * (WIDTH - LEFT - 20));
  const y = (count: number): number => Math.round(BOTTOM - count / highest * (BOTTOM - TOP));
  const path = (kind: typeof LINES[number][0]): string =>
    `M${LEFT} ${y(first[kind])}${points.map((point) => `H${x(point.day)}V${y(point[kind])}`).join("")}H${WIDTH}`;
  return (
    <svg
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label={`Open findings went from ${first.open} to ${last.open}.`}
    >
      <path d={`M${LEFT} ${TOP}V${BOTTOM}H${WIDTH}`} fill="none" stroke="#8c959f" />
      {[0, highest].map((count) => <text key={count} x={LEFT - 5} y={y(count) + 4} text-anchor="end">{count}</text>)}
      <text x={LEFT} y={HEIGHT - 6}>{first.day}</text>
      <text x={WIDTH} y={HEIGHT - 6} text-anchor="end">{lastDay}</text>
      {LINES.map(([kind, label, colour, dashes], at) => (
        <g key={kind} stroke={colour} stroke-width="2" stroke-dasharray={dashes} fill="none">
          <path d={`${path(kind)}M${LEFT + at * 170} 8h24`} />
          <text x={LEFT + at * 170 + 30} y="12" stroke="none" fill={colour}>{label}: {last[kind]}</text>
        </g>
      ))}
    </svg>
  );
}
