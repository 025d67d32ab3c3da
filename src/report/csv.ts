import { csvCell } from "../base/mod.ts";
import type { RowIdentity } from "../model/mod.ts";
import { endedRows, endOfLifeSentence } from "./end_of_life.ts";
import type { Report } from "./report.ts";
import { isTriaged, rowsOf, severityOf } from "./rows.ts";

const COLUMNS = [
  "status",
  "component",
  "version",
  "id",
  "severity",
  "cvss",
  "epss",
  "cisa_kev",
  "has_exploit",
  "patched_in",
  "upgrade_to",
  "source",
  "range",
  "note",
  "package",
  "hosts",
  "locations",
  "source_package",
  "distro_rating",
  "fix_state",
  "malicious",
  "notice",
  "aliases",
  "kb",
  "upgrade_kb",
  "advisory",
  "remediation",
  "decision",
  "reason",
] as const;

export type Cell = string | string[] | number | boolean | null | undefined;
type Line = Partial<Record<typeof COLUMNS[number], Cell>>;

/** One line for each finding, undecided flaw, ended or unchecked component and warning: the file must tell it all. */
export function csvReport({ outcome }: Report): string {
  const knowsKev = !outcome.snapshot.lacks.includes("kev");
  const lines: Line[] = [
    ...rowsOf(outcome).map((row) => ({
      ...row,
      status: isTriaged(row) ? "triaged" : "affected",
      decision: row.decision?.status,
      reason: row.decision?.reason,
      component: row.slug,
      severity: severityOf(row),
      cisa_kev: knowsKev ? row.cisa_kev : "unknown",
      upgrade_to: row.upgrade?.upgrade_to,
      upgrade_kb: row.upgrade?.kb,
      advisory: row.matched_by.advisory,
      source: row.matched_by.source,
      range: row.matched_by.range,
      note: row.matched_by.guesses?.join("; "),
    })),
    ...(outcome.undecided ?? []).flatMap((row) => row.ids.map((id) => ({ ...named(row), status: "undecided", id }))),
    ...endedRows(outcome).map((row) => ({ ...named(row), status: "end_of_life", note: endOfLifeSentence(row) })),
    ...outcome.unchecked.map((row) => ({ ...named(row), status: "unchecked", note: row.message })),
    ...outcome.warnings.map((note) => ({ status: "warning", note })),
  ];
  return [COLUMNS, ...lines.map((line) => COLUMNS.map((column) => line[column]))].map(csvLine).join("");
}

function named({ slug, version, package: name, hosts, locations }: RowIdentity): Line {
  return { component: slug, version, package: name, hosts, locations };
}

export function csvLine(cells: readonly Cell[]): string {
  return cells.map((cell) => csvCell(Array.isArray(cell) ? cell.join(" | ") : String(cell ?? ""))).join(",") + "\n";
}
