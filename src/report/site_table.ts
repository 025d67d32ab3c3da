/** What a site keeps, as lines for a terminal. */
import {
  type DecisionRow,
  type FindingCounts,
  type FindingRow,
  type FlawGroup,
  type Overview,
  type SiteEvent,
  some,
  type SystemDetail,
  type SystemRow,
  type UpgradeGroup,
} from "../model/mod.ts";
import { type Column, columnLines, short } from "./columns.ts";
import { remarksOf, severityOf } from "./rows.ts";
import { count } from "./summary.ts";
import { uncheckedLines, undecidedLines } from "./table.ts";

const FLAWS_IN_NEWS = 10;

type Rated = Pick<FlawGroup, "cvss" | "severity" | "malicious"> & Partial<Pick<FlawGroup, "cisa_kev" | "has_exploit">>;

const RATING: Column<Rated>[] = [
  ["SEVERITY", (row) => row.malicious ? "MALICIOUS" : severityOf(row)],
  ["EXPLOIT", ({ cisa_kev, has_exploit }) => cisa_kev ? "KEV" : has_exploit ? "public" : "-"],
];
const SYSTEMS: Column<Pick<FlawGroup, "systems" | "system_names">> = ["SYSTEMS", systemNames];

export function systemNames({ systems, system_names }: Pick<FlawGroup, "systems" | "system_names">): string {
  const names = system_names.slice(0, 3).map(short);
  return names.join(", ") + (systems > names.length ? ` and ${systems - names.length} more` : "");
}

export function scopeWords({ system, tag }: { system?: string; tag?: string }): string {
  return [system, tag && `tag ${tag}`].filter(Boolean).join(", ") || "the whole site";
}

const day = (time: string | undefined): string => time?.slice(0, 10) ?? "";

export function systemsTable(systems: SystemRow[]): string[] {
  const counted = (
    heading: string,
    kind: keyof FindingCounts,
  ): Column<SystemRow> => [heading, (row) => row.findings[kind]];
  return columnLines<SystemRow>([
    ["SYSTEM", ({ name }) => short(name)],
    ["MALICIOUS", ({ findings }) => findings.malicious || ""],
    ...[counted("IN KEV", "cisa_kev"), counted("CRITICAL", "critical"), counted("HIGH", "high")],
    ...[counted("OPEN", "open"), counted("TRIAGED", "triaged")],
    ["COMPONENTS", ({ components }) => components],
    ["UNCHECKED", ({ unchecked }) => unchecked],
    ["UNDECIDED", ({ undecided }) => undecided || ""],
    ["UPDATED", ({ updated_at, stale }) => day(updated_at) + (stale ? " (STALE)" : "")],
    ["TAGS", ({ tags }) => some(tags)],
  ], systems);
}

export function systemLines(system: SystemDetail): string[] {
  const parts = columnLines<SystemDetail["parts"][number]>([
    ["PART", ({ name }) => name],
    ["COMPONENTS", ({ components }) => components],
    ["UPDATED", ({ updated_at }) => updated_at],
    ["DESCRIBES", ({ os, subject }) => short([subject?.name, subject?.version, os].filter(Boolean).join(" "))],
  ], system.parts);
  return [
    systemsTable([system]),
    parts,
    system.end_of_life.filter(({ ended }) => ended).map(({ product, cycle, date }) =>
      `Support for ${product} ${cycle} has ended${date ? ` on ${date}` : ""}.`
    ),
    undecidedLines(system.undecided_flaws, { all: true }),
    uncheckedLines(system.unchecked_components, { all: true }),
    [`Judged with snapshot ${system.judged_with}. "redoubt findings --system NAME" lists its findings.`],
  ].filter((lines) => lines.length > 0).flatMap((lines, at) => at > 0 ? ["", ...lines] : lines);
}

/** The rows are all of one kind. */
export function findingsTable(rows: (FindingRow | FlawGroup | UpgradeGroup)[]): string[] {
  if (rows.every((row) => "clears" in row)) {
    return columnLines<UpgradeGroup>([
      ["COMPONENT", ({ slug }) => short(slug)],
      ["VERSION", ({ version }) => short(version)],
      ["UPGRADE TO", ({ upgrade_to }) => short(upgrade_to)],
      ["CLEARS", ({ clears }) => clears],
      ["IN KEV", ({ cisa_kev }) => cisa_kev],
      ["WORST", ({ severity }) => severity],
      SYSTEMS,
    ], rows);
  }
  if (rows.every((row) => "has_fix" in row)) {
    return columnLines<FlawGroup>([
      ["ID", ({ id }) => id],
      ...RATING,
      ["FIX", ({ has_fix }) => has_fix ? "yes" : "-"],
      ["COMPONENTS", ({ packages }) => some(packages.map(short), 3)],
      SYSTEMS,
    ], rows);
  }
  return columnLines<FindingRow>([
    ["SYSTEM", ({ system }) => short(system)],
    ["COMPONENT", ({ slug }) => short(slug)],
    ["VERSION", ({ version }) => short(version) || "-"],
    ["ID", (row) => "cve_id" in row ? row.cve_id : row.advisory_id],
    ...RATING,
    ["FIXED IN", ({ patched_in }) => short(patched_in) || "-"],
    ["REMARK", (row) => short([row.kb, ...remarksOf(row)].filter(Boolean).join(", "))],
    ["FIRST SEEN", ({ first_seen }) => day(first_seen)],
    ["STATE", stateOf],
  ], rows as FindingRow[]);
}

function stateOf({ state, decision, closed_because, closed_at, unverified }: FindingRow): string {
  const notes = [decision?.status, closed_because, day(closed_at), unverified && "unverified"].filter(Boolean);
  return notes.length > 0 ? `${state} (${notes.join(", ")})` : state;
}

export function decisionsTable(decisions: DecisionRow[]): string[] {
  return columnLines<DecisionRow>([
    ["DECISION", ({ decision_id }) => decision_id],
    ["ID", ({ id }) => id],
    ["PACKAGE", (row) => short([row.package, row.version].filter(Boolean).join(" "))],
    ["WHERE", scopeWords],
    ["STATUS", ({ status }) => status],
    ["FINDINGS", ({ findings }) => findings],
    ["EXPIRES", ({ expires }) => day(expires)],
    ["ENDED", ({ ended_at, ended_because }) => ended_at ? `${day(ended_at)} (${ended_because})` : ""],
    ["BY", ({ created_by }) => created_by],
    ["REASON", ({ reason }) => short(reason)],
  ], decisions);
}

/** It always counts what could not be judged. */
export function siteSummary(overview: Omit<Overview, "trend">): string {
  const { systems, stale_systems, unchecked, undecided, findings: { open, cisa_kev, malicious, triaged, unverified } } =
    overview;
  if (systems === 0) return "No kept system is in this scope, so nothing was judged.";
  const notes = [
    malicious > 0 && `${malicious} malicious`,
    overview.has_kev_data ? `${cisa_kev} in KEV` : "KEV status unknown",
    unverified > 0 && `${unverified} unverified`,
  ];
  return `${count(systems, "system")}${stale_systems > 0 ? ` (${stale_systems} stale)` : ""}: ` +
    `${count(open, "open finding")} (${notes.filter(Boolean).join(", ")}), ${triaged} triaged, ` +
    `${count(unchecked, "unchecked component")} and ${count(undecided, "undecided flaw")}.`;
}

/** What a swap means for the site. `events` are its digest and then those about single flaws. */
export function swapLines([digest, ...events]: SiteEvent[]): string[] {
  if (digest?.type !== "snapshot.digest") return [];
  const { opened, closed, worse, fixable, unverified, systems } = digest;
  const news = events.flatMap((event) => event.type === "flaw.new" || event.type === "flaw.worse" ? event : [])
    .sort((a, b) =>
      Number(b.malicious ?? false) - Number(a.malicious ?? false) || Number(b.cisa_kev) - Number(a.cisa_kev)
    );
  return [
    `For this site: ${count(opened, "finding")} opened and ${worse} got worse, on ${count(systems, "system")}. ` +
    `${closed} closed, and ${fixable} gained a fix.`,
    ...unverified > 0
      ? [`This snapshot can neither confirm nor clear ${count(unverified, "finding")}, which stay open.`]
      : [],
    ...columnLines<typeof news[number]>([
      ["ID", ({ id }) => id],
      ["CHANGE", (event) => "because" in event ? event.because.join(", ").replaceAll("_", " ") : "new here"],
      ["SEVERITY", ({ malicious, severity }) => malicious ? "MALICIOUS" : severity === "NONE" ? "-" : severity],
      ["EXPLOIT", ({ cisa_kev }) => cisa_kev ? "KEV" : ""],
      SYSTEMS,
    ], news.slice(0, FLAWS_IN_NEWS)),
    ...news.length > FLAWS_IN_NEWS
      ? [`... and ${news.length - FLAWS_IN_NEWS} more. See "redoubt findings --group flaw".`]
      : [],
  ];
}
