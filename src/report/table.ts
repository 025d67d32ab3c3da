import { table } from "../base/mod.ts";
import type { UncheckedRow } from "../model/mod.ts";
import { componentKey, REASON_WORDS, type Report, type Row, rowsOf, severityOf, summaryLine } from "./rows.ts";

/** Most packages are in no advisory, and a full list of them would push the findings off the screen. */
const UNCHECKED_SHOWN = 10;
const WIDEST_CELL = 100;

/** The findings, the upgrade for each component, the unchecked, and the summary line. */
export function tableReport({ outcome, showUnchecked }: Report): string {
  const rows = rowsOf(outcome);
  const sections = [
    rows.length > 0 ? findingLines(rows) : [],
    rows.length > 0 ? upgradeLines(rows) : [],
    outcome.unchecked.length > 0 ? uncheckedLines(outcome.unchecked, showUnchecked ? Infinity : UNCHECKED_SHOWN) : [],
    [summaryLine(outcome)],
  ];
  return sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n") + "\n").join("\n");
}

function findingLines(rows: Row[]): string[] {
  const guesses = new Map<string, number>();
  const noteOf = (guess: string): string => `[${guesses.get(guess) ?? guesses.set(guess, guesses.size + 1).size}]`;
  const lines = table([
    ["COMPONENT", "VERSION", "ID", "SEVERITY", "CVSS", "EPSS", "EXPLOIT", "FIXED IN"],
    ...rows.map((row) => [
      ...nameCells(row),
      [row.id, ...(row.matched_by.guesses ?? []).map(noteOf)].join(" "),
      severityOf(row),
      row.cvss?.toFixed(1) ?? "-",
      row.epss ? `${(row.epss * 100).toFixed(2)}%` : "-",
      row.cisa_kev ? "KEV" : row.has_exploit ? "public" : "-",
      row.patched_in || "-",
    ]),
  ]);
  return [...lines, ...table([...guesses].map(([guess, note]) => [`[${note}]`, `Rests on a guess: ${guess}`]))];
}

/** Components come in the order of their most urgent finding. */
function upgradeLines(rows: Row[]): string[] {
  const components = new Map<string, { row: Row; findings: number }>();
  for (const row of rows) {
    components.set(componentKey(row), { row, findings: (components.get(componentKey(row))?.findings ?? 0) + 1 });
  }
  return table([
    ["COMPONENT", "VERSION", "UPGRADE TO", "FINDINGS", "LEFT AFTER"],
    ...[...components.values()].map(({ row, findings }) => [
      ...nameCells(row),
      row.upgrade?.upgrade_to || "no fix known",
      findings,
      row.upgrade?.upgrade_to ? row.upgrade.unfixed : findings,
    ]),
  ]);
}

function uncheckedLines(unchecked: UncheckedRow[], mostOfEach: number): string[] {
  const shown = Object.keys(REASON_WORDS)
    .flatMap((reason) => unchecked.filter((each) => each.reason === reason).slice(0, mostOfEach));
  const lines = table([["UNCHECKED", "VERSION", "WHY"], ...shown.map((each) => [...nameCells(each), each.message])]);
  const hidden = unchecked.length - shown.length;
  return hidden > 0 ? [...lines, `... and ${hidden} more, which --show-unchecked lists.`] : lines;
}

/** One absurd name must not widen every row. */
function nameCells({ slug, version }: { slug: string; version: string }): string[] {
  return [slug, version || "-"].map((cell) => cell.length > WIDEST_CELL ? `${cell.slice(0, WIDEST_CELL)}…` : cell);
}
