import type { VexReport } from "../model/mod.ts";
import { columnLines, short } from "./columns.ts";
import { count } from "./summary.ts";

/** What each statement of an imported document came to. */
export function vexLines({ statements, made, ended, unmatched }: VexReport): string[] {
  return [
    ...columnLines<VexReport["statements"][number]>([
      ["ID", ({ id }) => id || "-"],
      ["STATUS", ({ status }) => status ?? "-"],
      ["RESULT", ({ result }) => result],
      ["DECISIONS", ({ decision_ids }) => short(decision_ids.join(", "))],
      ["WHERE", ({ systems }) => short(systems.join(", "))],
      ["FINDINGS", ({ decision_ids, findings }) => decision_ids.length > 0 ? findings : ""],
      ["WHY NOT", ({ why }) => why[0] ?? ""],
    ], statements),
    `Made ${count(made, "decision")} and ended ${ended}. Of ${
      count(statements.length, "statement")
    }, ${unmatched} matched nothing.`,
  ];
}
