/** The counts of open findings at the end of each day on which they changed. */
import type { TrendPoint } from "../model/mod.ts";
import { type Tally, tallyOf, totalOf } from "./counts.ts";
import type { Edit } from "./edit.ts";
import { isoOf, type System } from "./state.ts";
import type { Storage } from "./storage.ts";

/** In the place of a system's id. */
const WHOLE_SITE = 0;
const KINDS = ["open", "cisa_kev", "critical", "high"] as const;

const countsOf = ({ findings }: Tally): number[] => KINDS.map((kind) => findings[kind]);
const dayOf = ({ at }: Edit): string => isoOf(at).slice(0, 10);

/** Makes a change, and records the counts of the site and of those of `systems` whose counts it moved. */
export function withTrend<T>(edit: Edit, systems: Iterable<System>, change: () => T): T {
  const { state } = edit;

  const before = [...systems].map((system) => ({ system, counts: String(countsOf(tallyOf(state, system))) }));
  const result = change();

  for (const { system, counts } of before) {
    const now = countsOf(tallyOf(state, system));
    const isMoved = String(now) !== counts || system.createdAt === edit.at;
    if (isMoved && system.parts.length > 0) edit.put("trend", [system.id, dayOf(edit), ...now]);
  }
  edit.atEnd.add(recordSite);
  return result;
}

function recordSite(edit: Edit): void {
  edit.put("trend", [WHOLE_SITE, dayOf(edit), ...countsOf(totalOf(edit.state, edit.state.systems.values()))]);
}

/** For some systems, it is the sum of theirs as they are tagged now. */
export async function readTrend(storage: Storage, scope: System[] | undefined): Promise<TrendPoint[]> {
  const steps = KINDS.map((kind) => `${kind} - lag(${kind}, 1, 0) OVER own AS ${kind}`);
  const sums = KINDS.map((kind) => `sum(sum(${kind})) OVER (ORDER BY day) AS ${kind}`);
  const [result] = await storage.query([{
    sql: `SELECT day, ${sums} FROM (
      SELECT day, ${steps} FROM trend WHERE system_id IN (SELECT value FROM json_each(?))
      WINDOW own AS (PARTITION BY system_id ORDER BY day)) GROUP BY day ORDER BY day`,
    args: [JSON.stringify(scope?.map(({ id }) => id) ?? [WHOLE_SITE])],
  }]);
  return (result?.rows ?? []).map((row) => ({ ...row }) as unknown as TrendPoint);
}
