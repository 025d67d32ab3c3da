/** The report for a terminal. By default it fits in 100 lines with its warnings, and counts all that it leaves out. */
import { groupBy, table } from "../base/mod.ts";
import { type ScanOutcome, some, type UncheckedRow, type UndecidedRow } from "../model/mod.ts";
import { type Column, columnLines, componentName, placeColumns, short } from "./columns.ts";
import { endOfLifeLines } from "./end_of_life.ts";
import { bySourcePackage, fold, type Folded, isUrgent } from "./folding.ts";
import type { Report } from "./report.ts";
import { isTriaged, RATINGS, ratingWord, remarksOf, type Row, rowsOf, severityOf } from "./rows.ts";
import { count, ratingTally, REASON_WORDS, summaryLine } from "./summary.ts";

/** The rows of each section. With headings, gaps and counts they come to under 90 lines. */
const MOST = { findings: 20, guesses: 4, upgrades: 24, ended: 3, undecided: 5, unchecked: 10, warnings: 9 };

/** Where not every finding fits, this many are listed unless more are urgent. The upgrades stand for the rest. */
const LEAST_FINDINGS = 10;

/** Rows that are printed as one: a flaw in each binary package of a source, or all the flaws of a source. */
type Group = Row[];

export function tableReport({ outcome, all = false, showUnchecked = false }: Report): string {
  const every = rowsOf(outcome);
  const rows = every.filter((row) => !isTriaged(row));
  const isWhole = all || flawsOf(rows).length <= MOST.findings;
  const { shown, folded } = isWhole ? { shown: rows, folded: [] } : fold(rows);
  const flaws = all ? rows.map((row) => [row]) : flawsOf(shown);
  const urgent = flaws.filter(([row]) => isUrgent(row!)).length;
  const room = isWhole ? Infinity : Math.min(MOST.findings, Math.max(LEAST_FINDINGS, urgent));
  const sections = [
    endOfLifeLines(outcome, { all, most: MOST.ended }),
    [...findingLines(flaws.slice(0, room), { outcome, all }), ...moreFindings(flaws.slice(room))],
    upgradeLines(bySourcePackage(shown), { all, isWhole }),
    foldedLines(folded),
    all ? triagedLines(every.filter(isTriaged)) : [],
    undecidedLines(outcome.undecided ?? [], { all }),
    uncheckedLines(outcome.unchecked, { all: all || showUnchecked }),
    [summaryLine(outcome)],
  ];
  return sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n") + "\n").join("\n");
}

/** The warnings to print beside the table. Those about the whole scan come first. */
export function warningsForTable({ outcome: { warnings }, all }: Report): string[] {
  if (all || warnings.length <= MOST.warnings + 1) return warnings;
  return [...warnings.slice(0, MOST.warnings), `There are ${warnings.length - MOST.warnings} more, which --all lists.`];
}

/** Each flaw of each source package once, in the order of the rows. */
function flawsOf(rows: Row[]): Group[] {
  const places = new Map(rows.map((row, place) => [row, place]));
  return bySourcePackage(rows).flatMap((source) => [...groupBy(source, ({ id }) => id).values()])
    .sort((a, b) => places.get(a[0]!)! - places.get(b[0]!)!);
}

function nameColumns(): Column<Group>[] {
  const name = (group: Group): string => {
    const binaries = new Set(group.map(({ slug }) => slug)).size;
    return binaries > 1 ? `${short(group[0]!.source_package!)} (${binaries} packages)` : componentName(group[0]!);
  };
  const version = (group: Group): string =>
    short((group.find(({ slug, source_package }) => slug === source_package) ?? group[0]!).version) || "-";
  return [["COMPONENT", name], ["VERSION", version]];
}

function findingLines(flaws: Group[], { outcome, all }: { outcome: ScanOutcome; all: boolean }): string[] {
  const guesses = new Map<string, number>();
  const mark = (guess: string): string => `[${guesses.get(guess) ?? guesses.set(guess, guesses.size + 1).size}]`;
  const notInKev = outcome.snapshot.lacks.includes("kev") ? "unknown" : "-";
  const ofRow = (heading: string, cell: (row: Row) => string): Column<Group> => [heading, ([row]) => cell(row!)];
  const lines = columnLines([
    ...nameColumns(),
    ofRow("ID", (row) => [row.id, ...(row.matched_by.guesses ?? []).map(mark)].join(" ")),
    ofRow("SEVERITY", ratingWord),
    ofRow("CVSS", ({ cvss }) => cvss?.toFixed(1) ?? "-"),
    ofRow("EPSS", ({ epss }) => epss ? `${(epss * 100).toFixed(2)}%` : "-"),
    ofRow("EXPLOIT", ({ cisa_kev, has_exploit }) => cisa_kev ? "KEV" : has_exploit ? "public" : notInKev),
    ofRow("FIXED IN", ({ patched_in }) => short(patched_in) || "-"),
    ofRow("UPDATE", ({ kb = "" }) => kb),
    ofRow("ADVISORY", ({ matched_by }) => matched_by.source === "csaf" ? short(matched_by.advisory ?? "") : ""),
    ofRow("REMARK", (row) => short(remarksOf(row).join(", "))),
    ...placeColumns((group: Group) => group, { all }),
  ], flaws);
  const notes = table([...guesses].map(([guess, number]) => [`[${number}]`, `Rests on a guess: ${guess}`]));
  const most = all ? Infinity : MOST.guesses;
  return [...lines, ...notes.slice(0, most), ...more(notes.length - most, "--all")];
}

function moreFindings(flaws: Group[]): string[] {
  if (flaws.length === 0) return [];
  const urgent = flaws.filter(([row]) => isUrgent(row!)).length;
  return [`... and ${flaws.length} more${urgent > 0 ? ` (${urgent} in KEV or malicious)` : ""}, which --all lists.`];
}

/** In the order of each one's most urgent finding. */
function upgradeLines(sources: Group[], { all, isWhole }: { all: boolean; isWhole: boolean }): string[] {
  const distinct = (group: Group): number => new Set(group.map(({ id }) => id)).size;
  const advice = (group: Group): string =>
    group.some(({ malicious }) => malicious) ? "remove it" : short(group[0]!.upgrade?.upgrade_to || "no fix known");
  const left = (group: Group): string | number => {
    const { upgrade_to, unfixed, leaves = [] } = group[0]!.upgrade ?? {};
    if (!upgrade_to) return distinct(group);
    return leaves.length > 0 ? `${leaves.length} (${some(leaves, all ? Infinity : 1)})` : unfixed!;
  };
  const worst = (group: Group): string => RATINGS.find((rating) => group.some((row) => severityOf(row) === rating))!;
  const overview: Column<Group>[] = [
    ["WORST", worst],
    ["IN KEV", (group) => distinct(group.filter(({ cisa_kev }) => cisa_kev)) || ""],
  ];
  const most = all ? Infinity : MOST.upgrades;
  const lines = columnLines([
    ...nameColumns(),
    ["UPGRADE TO", advice],
    ["UPDATE", ([row]) => row!.upgrade?.kb ?? ""],
    ["FINDINGS", distinct],
    ...isWhole ? [] : overview,
    ["LEFT AFTER", left],
    ...placeColumns((group: Group) => group, { all }),
  ], sources.slice(0, most));
  const rest = sources.slice(most);
  const line = `... and ${count(rest.length, "more upgrade")} (${ratingTally(rest.flat())}), which --all lists.`;
  return rest.length > 0 ? [...lines, line] : lines;
}

function foldedLines(folded: Folded[]): string[] {
  if (folded.length === 0) return [];
  const line = ({ words, rows }: Folded): string => {
    const inKev = rows.filter(({ cisa_kev }) => cisa_kev).length;
    return `  ${count(rows.length, "finding")} ${words} (${ratingTally(rows)}${inKev > 0 ? `; ${inKev} in KEV` : ""})`;
  };
  return ["Folded, and listed by --all:", ...folded.map(line)];
}

function triagedLines(rows: Row[]): string[] {
  return columnLines<Row>([
    ["TRIAGED", componentName],
    ["VERSION", ({ version }) => short(version) || "-"],
    ["ID", ({ id }) => id],
    ["SEVERITY", ratingWord],
    ["DECISION", ({ decision }) => decision!.status],
    ["REASON", ({ decision }) => short(decision!.reason)],
  ], rows);
}

export function undecidedLines(undecided: UndecidedRow[], { all }: { all: boolean }): string[] {
  const ordered = undecided.toSorted((a, b) => Number(b.cisa_kev) - Number(a.cisa_kev));
  const most = all ? Infinity : MOST.undecided;
  const lines = columnLines<UndecidedRow>([
    ["UNDECIDED", componentName],
    ["VERSION", ({ version }) => short(version) || "-"],
    ["EXPLOIT", ({ cisa_kev }) => cisa_kev ? "KEV" : ""],
    ["FLAWS THAT COULD NOT BE JUDGED", ({ ids }) => some(ids, all ? Infinity : 4)],
    ...placeColumns((row: UndecidedRow) => [row], { all }),
  ], ordered.slice(0, most));
  return [...lines, ...more(ordered.length - most, "--all")];
}

/** Each reason gets its turn, so that many of one kind do not hide another. */
export function uncheckedLines(unchecked: UncheckedRow[], { all }: { all: boolean }): string[] {
  const byReason = Object.keys(REASON_WORDS).map((reason) => unchecked.filter((each) => each.reason === reason))
    .filter((rows) => rows.length > 0);
  const shown = byReason.flatMap((rows) => rows.slice(0, all ? Infinity : MOST.unchecked / byReason.length));
  const lines = columnLines<UncheckedRow>([
    ["UNCHECKED", componentName],
    ["VERSION", ({ version }) => short(version) || "-"],
    ...placeColumns((row: UncheckedRow) => row.reason === "unreadable_file" ? [] : [row], { all }),
    ["WHY", ({ message }) => message],
  ], shown);
  return [...lines, ...more(unchecked.length - shown.length, "--show-unchecked")];
}

function more(hidden: number, option: string): string[] {
  return hidden > 0 ? [`... and ${hidden} more, which ${option} lists.`] : [];
}
