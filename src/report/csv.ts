import { csvCell } from "../base/mod.ts";
import { type Report, rowsOf, severityOf } from "./rows.ts";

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
] as const;

type Cell = string | number | boolean | null | undefined;
type Line = Partial<Record<typeof COLUMNS[number], Cell>>;

/** One line for each finding, undecided flaw, unchecked component and warning: a file passed on must tell it all. */
export function csvReport({ outcome }: Report): string {
  const lines: Line[] = [
    ...rowsOf(outcome).map((row) => ({
      ...row,
      status: "affected",
      component: row.slug,
      severity: severityOf(row),
      upgrade_to: row.upgrade?.upgrade_to,
      source: row.matched_by.source,
      range: row.matched_by.range,
      note: row.matched_by.guesses?.join("; "),
    })),
    ...(outcome.undecided ?? []).flatMap(({ slug, version, ids }) =>
      ids.map((id) => ({ status: "undecided", component: slug, version, id }))
    ),
    ...outcome.unchecked.map(({ slug, version, message }) => ({
      status: "unchecked",
      component: slug,
      version,
      note: message,
    })),
    ...outcome.warnings.map((note) => ({ status: "warning", note })),
  ];
  const records = [COLUMNS, ...lines.map((line) => COLUMNS.map((column) => csvCell(String(line[column] ?? ""))))];
  return records.map((record) => record.join(",") + "\n").join("");
}
