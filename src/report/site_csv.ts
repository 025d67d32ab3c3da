/** A site's findings, flaws or upgrades as CSV. */
import type { FindingRow, FindingsQuery, FlawGroup, UpgradeGroup } from "../model/mod.ts";
import { type Cell, csvLine } from "./csv.ts";
import { severityOf } from "./rows.ts";

const COLUMNS = {
  finding: [
    ...["system", "state", "component", "version", "id", "severity", "cvss", "epss", "cisa_kev", "has_exploit"],
    ...["malicious", "patched_in", "upgrade_to", "first_seen", "closed_at", "closed_because", "unverified", "decision"],
    ...["reason", "source", "range", "note", "source_package", "distro_rating", "fix_state", "kb", "remediation"],
    ...["aliases", "locations"],
  ],
  flaw: [
    ...["id", "severity", "cvss", "epss", "cisa_kev", "has_exploit", "malicious", "has_fix", "packages", "findings"],
    ...["systems", "system_names"],
  ],
  upgrade: [
    ...["component", "version", "upgrade_to", "clears", "flaws", "cisa_kev", "severity", "ids", "systems"],
    "system_names",
  ],
};

export function* findingsCsv(
  rows: Iterable<FindingRow | FlawGroup | UpgradeGroup>,
  group: FindingsQuery["group"],
): Generator<string> {
  const columns = COLUMNS[group ?? "finding"];
  yield csvLine(columns);
  for (const row of rows) {
    const cells: Record<string, unknown> = { ...row, ...renamed(row) };
    yield csvLine(columns.map((column) => cells[column] as Cell));
  }
}

function renamed(row: FindingRow | FlawGroup | UpgradeGroup): Record<string, Cell> {
  if ("clears" in row) return { component: row.slug };
  if ("has_fix" in row) return { severity: severityOf(row) };
  const { slug, decision, matched_by: { source, range, guesses } } = row;
  return {
    ...{ component: slug, id: "cve_id" in row ? row.cve_id : row.advisory_id, severity: severityOf(row) },
    ...{ decision: decision?.status, reason: decision?.reason, source, range, note: guesses?.join("; ") },
  };
}
