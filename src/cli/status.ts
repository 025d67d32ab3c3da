import type { Command } from "commander";
import { groupBy, table } from "../base/mod.ts";
import { isLargeEcosystem, some, type Status, yearsInWords } from "../model/mod.ts";
import { readStatus, requireDataDir } from "../store/mod.ts";
import { dataOption, jsonOption, report } from "./common.ts";

export function addStatus(parent: Command): void {
  parent.command("status")
    .description("show the live snapshot, each source's age, the coverage and the last import")
    .addOption(dataOption())
    .addOption(jsonOption())
    .action(async (flags: { data: string; json?: boolean }) => {
      await requireDataDir(flags.data);
      const status = await readStatus(flags.data);
      const warnings = status.warnings.map((warning) => `Warning: ${warning}`);
      const paragraphs = [summary(status), sources(status), coverage(status), ages(status), warnings].filter((lines) =>
        lines.length > 0
      );
      report(flags, status, () => paragraphs.flatMap((lines) => ["", ...lines]).slice(1));
    });
}

function summary(status: Status): string[] {
  const { snapshot, counts, last_import: last } = status;
  const lastImport = [
    "Last import",
    last ? `${last.outcome.replace("_", " ")} at ${last.at}: ${last.message}` : "none",
  ];
  if (!snapshot) return table([["Snapshot", "none"], lastImport]);
  const withheld = counts.withheld_ips > 0 ? ` (${counts.withheld_ips} withheld)` : "";
  return table([
    ["Snapshot", `${snapshot.id} (${snapshot.name}, sequence ${snapshot.sequence}), ${freshness(status)}`],
    ["Built", snapshot.built_at],
    ["Expires", snapshot.expires_at],
    ["Served since", snapshot.as_of || "not yet"],
    ["Signed by", `${snapshot.signed_by}${snapshot.signer_trusted ? "" : " (no longer trusted)"}`],
    ["Records", `${counts.cves} CVEs, ${counts.ips} addresses and ranges${withheld}`],
    lastImport,
  ]);
}

function freshness({ stale, sources }: Status): string {
  if (stale) return "STALE";
  const undated = sources.filter(({ age_days, max_age_days }) => age_days === null && max_age_days !== null);
  return undated.length > 0 ? `not expired; age unknown for ${some(undated.map(({ id }) => id))}` : "fresh";
}

/** One line for each ecosystem, and one for each distribution's releases. */
function coverage({ coverage, snapshot }: Status): string[] {
  if (!coverage) return snapshot ? ["Coverage is not stated in a snapshot of format 1."] : [];
  const total = (counts: Record<string, number>): number => Object.values(counts).reduce((sum, each) => sum + each, 0);
  const rows = new Map<string, { count: number; full: string[]; thin: string[] }>();
  const spaces = Object.entries(coverage.spaces).sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  for (const [space, counts] of spaces) {
    const [name = "", ...release] = space.split(":");
    const row = rows.get(name) ?? { count: 0, full: [], thin: [] };
    row.count += total(counts);
    row[coverage.thin.includes(space) ? "thin" : "full"].push(release.join(":"));
    rows.set(name, row);
  }
  const listed = (label: string, items: string[]): string[] =>
    items.length > 0 ? [`${label} ${items.join(" ")}`.trim()] : [];
  const [nvd, missing] = [total(coverage.nvd_years), coverage.nvd_years_missing];
  return table([
    ["COVERAGE", "RECORDS", ""],
    ["NVD", nvd, nvd === 0 ? "none" : missing.length > 0 ? `THIN ${yearsInWords(missing)}` : "covered"],
    ...[...rows].map(([name, { count, full, thin }]) => [
      name,
      count,
      [...listed("covered", full), ...listed("THIN", thin)].join("; "),
    ]),
    ["Unreadable", coverage.unreadable.reduce((sum, { records }) => sum + records, 0), ""],
  ]);
}

/** A distribution's releases share a line where their dates are the same. */
function ages({ coverage }: Status): string[] {
  const dates = (coverage?.dates ?? []).toSorted((a, b) => a.space.localeCompare(b.space, "en", { numeric: true }));
  const groups = groupBy(dates, ({ space, source, date }) => [space.split(":")[0], source, date.slice(0, 10)].join());
  const rows = [...groups.values()].map((group) => {
    const { space, source, date, age_days, stale } = group[0]!;
    const name = [space.split(":")[0], ...group.flatMap((each) => each.space.split(":").slice(1))].join(" ");
    const flag = isLargeEcosystem(space) ? "STALE" : "QUIET";
    return [name, source, date.slice(0, 10), `${age_days.toFixed(1)} days`, stale ? flag : ""];
  });
  return rows.length > 0 ? table([["NEWEST ADVISORY", "SOURCE", "DATE", "AGE", ""], ...rows]) : [];
}

function sources({ sources }: Status): string[] {
  if (sources.length === 0) return [];
  return table([
    ["SOURCE", "RECORDS", "DATE", "AGE", ""],
    ...sources.map(({ id, records, date, age_days, stale }) => [
      id,
      records,
      date.slice(0, 10) || "-",
      age_days === null ? "age unknown" : `${age_days.toFixed(1)} days`,
      stale ? "STALE" : "",
    ]),
  ]);
}
