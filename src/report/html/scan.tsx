/** The report on one scan. Its first page is for a manager, and the rest has every row. */
import { type RowIdentity, type ScanOutcome, some, type UncheckedRow, type UndecidedRow } from "../../model/mod.ts";
import { componentName } from "../columns.ts";
import { bySourcePackage, fold, isUrgent } from "../folding.ts";
import type { Report } from "../report.ts";
import { isTriaged, ratingWord, remarksOf, type Row, rowsOf } from "../rows.ts";
import { count, summaryLine } from "../summary.ts";
import { type Column, exploitation, id, page, rating, Section, Tiles, Warnings } from "./parts.tsx";

const HEADLINES = 8;
const FIRST_WARNINGS = 4;

const COMPONENT: Column<RowIdentity>[] = [
  ["Component", (row) => `${componentName(row)} ${row.version}`],
  ["Hosts", ({ hosts }) => hosts?.join(", ")],
];

const FINDINGS: Column<Row>[] = [
  ["Flaw", (row) => id(row.id)],
  ["Severity", (row) => rating(ratingWord(row))],
  ["Exploitation", exploitation],
  ...COMPONENT,
  ["Fixed in", ({ patched_in, malicious }) => malicious ? "Remove it" : patched_in || "No fix known"],
  [
    "Remarks",
    (row) => [...remarksOf(row), ...(row.matched_by.guesses ?? []).map((guess) => `a guess: ${guess}`)].join("; "),
  ],
];

const UPGRADES: Column<Row[]>[] = [
  ["Upgrade", ([row]) => `${row!.source_package ?? componentName(row!)} ${row!.version}`],
  ["To", ([row]) => row!.upgrade!.upgrade_to],
  ["Findings", (rows) => new Set(rows.map((row) => row.id)).size],
  ["Left after", ([row]) => row!.upgrade!.leaves?.length ?? row!.upgrade!.unfixed],
  ["Hosts", (rows) => some([...new Set(rows.flatMap(({ hosts = [] }) => hosts))])],
];

const UNDECIDED: Column<UndecidedRow>[] = [...COMPONENT, ["Exploitation", exploitation], [
  "Flaws",
  ({ ids }) => ids.join(", "),
]];
const UNCHECKED: Column<UncheckedRow>[] = [...COMPONENT, ["Why", ({ message }) => message]];
const END_OF_LIFE: Column<NonNullable<ScanOutcome["end_of_life"]>[number]>[] = [
  ...COMPONENT,
  ["Release", ({ product, cycle }) => `${product} ${cycle}`],
  ["Support ended", ({ date }) => date ?? "on an unknown day"],
];

const TRIAGED: typeof FINDINGS = [
  ...FINDINGS,
  ["Decision", ({ decision }) => `${decision!.status}: ${decision!.reason}`],
];

export function scanHtml({ file, outcome, failed }: Report): string {
  const { unchecked, undecided = [], end_of_life = [], warnings, snapshot } = outcome;
  const every = rowsOf(outcome);
  const rows = every.filter((row) => !isTriaged(row));
  const { shown } = fold(rows);
  const urgent = shown.filter(isUrgent);
  const upgrades = bySourcePackage(shown).filter(([row]) => row!.upgrade?.upgrade_to);
  const knowsKev = !snapshot.lacks.includes("kev");
  const noneUrgent = knowsKev
    ? "No finding is known to be exploited or malicious."
    : "Unknown: the snapshot has no data on which flaws are exploited.";
  const gate = failed.length > 0 ? [`The gate failed: ${failed.join("; ")}.`] : [];
  const more = warnings.length - FIRST_WARNINGS;
  return page(
    `Vulnerability report: ${file === "-" ? "standard input" : file}`,
    <>
      <p class="faint">From snapshot {snapshot.id}.</p>
      <Warnings
        warnings={[
          ...gate,
          ...warnings.slice(0, FIRST_WARNINGS),
          ...more > 0 ? [`See the end for ${count(more, "more warning")}.`] : [],
        ]}
      />
      <p class="lead">{summaryLine(outcome)}</p>
      <Tiles
        tiles={[
          [knowsKev ? rows.filter(({ cisa_kev }) => cisa_kev).length : "unknown", "known exploited", true],
          [rows.filter(({ malicious }) => malicious).length, "malicious", true],
          [rows.filter(({ severity }) => severity === "CRITICAL").length, "critical"],
          [rows.filter(({ patched_in }) => patched_in).length, "with a fix"],
          [unchecked.length, "components not checked"],
          [undecided.reduce((sum, { ids }) => sum + ids.length, 0), "flaws not judged"],
        ]}
      />
      <Section
        title="What is urgent"
        columns={FINDINGS}
        rows={urgent.slice(0, HEADLINES)}
        total={urgent.length}
        none={noneUrgent}
      />
      <Section
        title="What to upgrade first"
        columns={UPGRADES}
        rows={upgrades.slice(0, HEADLINES)}
        total={upgrades.length}
      />
      <Section title="No longer supported" columns={END_OF_LIFE} rows={end_of_life.filter(({ ended }) => ended)} />
      <div class="rest">
        {upgrades.length > HEADLINES && <Section title="All upgrades" columns={UPGRADES} rows={upgrades} />}
        <Section title="Flaws that could not be judged" columns={UNDECIDED} rows={undecided} />
        <Section
          title="What could not be checked"
          columns={UNCHECKED}
          rows={unchecked}
          none="Every component was checked."
        />
        <Section title="All findings" columns={FINDINGS} rows={rows} />
        <Section title="Triaged findings" columns={TRIAGED} rows={every.filter(isTriaged)} />
        <Warnings warnings={warnings.slice(FIRST_WARNINGS)} />
      </div>
    </>,
  );
}
