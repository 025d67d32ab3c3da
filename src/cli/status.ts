import type { Command } from "commander";
import { table } from "../base/mod.ts";
import type { Status } from "../model/mod.ts";
import { readStatus, requireDataDir } from "../store/mod.ts";
import { dataOption, jsonOption, report } from "./common.ts";

export function addStatus(parent: Command): void {
  parent.command("status")
    .description("show the live snapshot, each source's age and the last import")
    .addOption(dataOption())
    .addOption(jsonOption())
    .action(async (flags: { data: string; json?: boolean }) => {
      await requireDataDir(flags.data);
      const status = await readStatus(flags.data);
      const warnings = status.warnings.map((warning) => `Warning: ${warning}`);
      const paragraphs = [summary(status), sources(status), warnings].filter((lines) => lines.length > 0);
      report(flags, status, () => paragraphs.flatMap((lines) => ["", ...lines]).slice(1));
    });
}

function summary({ snapshot, stale, counts, last_import: last }: Status): string[] {
  const lastImport = [
    "Last import",
    last ? `${last.outcome.replace("_", " ")} at ${last.at}: ${last.message}` : "none",
  ];
  if (!snapshot) return table([["Snapshot", "none"], lastImport]);
  const withheld = counts.withheld_ips > 0 ? ` (${counts.withheld_ips} withheld)` : "";
  return table([
    ["Snapshot", `${snapshot.id} (${snapshot.name}, sequence ${snapshot.sequence}), ${stale ? "STALE" : "fresh"}`],
    ["Built", snapshot.built_at],
    ["Expires", snapshot.expires_at],
    ["Served since", snapshot.as_of || "not yet"],
    ["Signed by", `${snapshot.signed_by}${snapshot.signer_trusted ? "" : " (no longer trusted)"}`],
    ["Records", `${counts.cves} CVEs, ${counts.ips} addresses and ranges${withheld}`],
    lastImport,
  ]);
}

function sources({ sources }: Status): string[] {
  if (sources.length === 0) return [];
  return table([
    ["SOURCE", "RECORDS", "DATE", "AGE", ""],
    ...sources.map(({ id, records, date, age_days, stale }) => [
      id,
      records,
      date.slice(0, 10) || "-",
      age_days === null ? "-" : `${age_days.toFixed(1)} days`,
      stale ? "STALE" : "",
    ]),
  ]);
}
