import type { JSX } from "preact";
import { trendChart, type TrendPoint } from "../../model/mod.ts";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [640, 150, 50, 22, 128];
const MOST_POINTS = 365;
/** Dashes tell the lines apart on paper. */
const LINES = [
  ["open", "Open", "#0550ae", ""],
  ["critical", "Critical", "#9a4a00", "6 3"],
  ["cisa_kev", "Exploited (KEV)", "#a40e26", "2 2"],
] as const;

export function Trend({ trend, today }: { trend: TrendPoint[]; today: string }): JSX.Element {
  const chart = trendChart(trend.slice(-MOST_POINTS), today);
  if (!chart) return <p>The counts have changed on one day so far. The trend shows from the second.</p>;
  const plot = `translate(${LEFT} ${TOP}) scale(${(WIDTH - LEFT) / 100} ${(BOTTOM - TOP) / 100})`;
  return (
    <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={chart.summary}>
      <path d={`M${LEFT} ${TOP}V${BOTTOM}H${WIDTH}`} fill="none" stroke="#8c959f" />
      <text x={LEFT - 5} y={TOP + 4} text-anchor="end">{chart.highest}</text>
      <text x={LEFT - 5} y={BOTTOM + 4} text-anchor="end">0</text>
      <text x={LEFT} y={HEIGHT - 6}>{chart.first.day}</text>
      <text x={WIDTH} y={HEIGHT - 6} text-anchor="end">{chart.lastDay}</text>
      {LINES.map(([kind, label, colour, dashes], at) => (
        <g key={kind} stroke={colour} stroke-width="2" stroke-dasharray={dashes} fill="none">
          <path d={chart.path(kind)} transform={plot} vector-effect="non-scaling-stroke" />
          <path d={`M${LEFT + at * 170} 8h24`} />
          <text x={LEFT + at * 170 + 30} y="12" stroke="none" fill={colour}>{label}: {chart.last[kind]}</text>
        </g>
      ))}
    </svg>
  );
}
