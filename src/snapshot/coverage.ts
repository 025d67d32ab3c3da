/** What a payload covers, counted from its rows. */
import type { SnapshotCoverage } from "../model/mod.ts";
import type { Payload } from "./payload.ts";

const COVERAGE_ROW = "coverage|";

export function countSpaces(payload: Payload): SnapshotCoverage["spaces"] {
  const spaces: SnapshotCoverage["spaces"] = {};
  for (const [key, json] of payload.rows("naming")) {
    if (key.startsWith(COVERAGE_ROW)) spaces[key.slice(COVERAGE_ROW.length)] = JSON.parse(json);
  }
  return spaces;
}

/**
 * The CVEs of each year for which NVD names a product. Rows don't show which other CVEs NVD has a record of, so this is
 * at most a manifest's `nvd_years`.
 */
export function countNvdMatches(payload: Payload): SnapshotCoverage["nvd_years"] {
  const ids = new Set<string>();
  for (const [key, json] of payload.rows("affected")) {
    if (json.includes('"source":"nvd"')) ids.add(key.slice(key.lastIndexOf("|") + 1));
  }
  return countByYear(ids);
}

export function countByYear(cveIds: Iterable<string>): Record<string, number> {
  const years: Record<string, number> = {};
  for (const id of cveIds) {
    const year = id.split("-")[1]!;
    years[year] = (years[year] ?? 0) + 1;
  }
  return years;
}
