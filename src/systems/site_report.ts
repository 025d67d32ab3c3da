/** Gathers what a report on the site says. */
import { DAY_MS, parseTime } from "../base/mod.ts";
import {
  folded,
  isStanding,
  type ReportQuery,
  type SiteReport,
  type SystemRow,
  type Top,
  type Warning,
  warningText,
} from "../model/mod.ts";
import { findingsCsv, siteHtml, terminalSafeJson } from "../report/mod.ts";
import { reaches } from "../triage/mod.ts";
import type { Rows } from "./finding_rows.ts";
import type { SiteReader } from "./reader.ts";
import { scopeOf } from "./select.ts";
import { isoOf } from "./state.ts";

const NEW_FOR_MS = 7 * DAY_MS;
const MOST_ROWS = 50;
const MOST_GAPS_OF_A_SYSTEM = 10;

async function siteReport(
  reader: SiteReader,
  { system, tag, since }: ReportQuery,
  warnings: string[],
): Promise<SiteReport> {
  const now = Date.now();
  const open = { system, tag, state: "open" } as const;
  const start = isoOf(since === undefined ? now - NEW_FOR_MS : parseTime(since)!);
  const scope = scopeOf(reader.view.state, open);
  const top = <Row>(rows: Rows<Row>): Top<Row> => ({
    total: rows.total,
    rows: reader.page(rows, { page: 1, limit: MOST_ROWS }).data,
  });
  const topOf = <Row>(rows: Row[]): Top<Row> => ({ total: rows.length, rows: rows.slice(0, MOST_ROWS) });
  const systems = [...reader.systems({ tag }).from(0)].filter(({ name }) => !system || folded(name) === folded(system));
  const [malicious, inKev] = [
    top(reader.flaws({ ...open, malicious: true })),
    top(reader.flaws({ ...open, cisa_kev: true })),
  ];
  const gaps = topOf(systems.filter(({ unchecked, undecided }) => unchecked + undecided > 0));
  const decisions = [...reader.decisions({ state: "active" }).from(0)]
    .filter((decision) => scope?.some((each) => reaches(decision, each)) ?? true);
  const withFirstGaps = ({ name }: SystemRow): SiteReport["gaps"]["rows"][number] => {
    const detail = reader.system(name);
    for (const list of [detail.unchecked_components, detail.undecided_flaws]) list.splice(MOST_GAPS_OF_A_SYSTEM);
    return detail;
  };
  return {
    ...{ made_at: isoOf(now), system, tag, since: start, warnings },
    urgent: { total: malicious.total + inKev.total, rows: [...malicious.rows, ...inKev.rows].slice(0, MOST_ROWS) },
    new: top(reader.flaws({ ...open, since: start })),
    upgrades: top(reader.upgrades(open)),
    systems: topOf(systems),
    stale: topOf(systems.filter(({ stale }) => stale)),
    gaps: { total: gaps.total, rows: gaps.rows.map(withFirstGaps) },
    decisions: topOf(decisions),
    // Last, since the site may change during an await.
    overview: await reader.overview(open),
  };
}

/** The report as a file, in pieces. */
export async function reportFile(
  reader: SiteReader,
  query: ReportQuery,
  { warnings }: { warnings: Warning[] },
): Promise<Iterable<string>> {
  if (query.format === "csv") return findingsCsv(reader.findings({ ...query, state: "open" }).from(0), undefined);
  const report = await siteReport(reader, query, warnings.filter(isStanding).map(warningText));
  return [query.format === "html" ? siteHtml(report) : terminalSafeJson(report)];
}
