/** The one notion of "covered": whether a snapshot holds enough for a lack of findings to mean something. */
import { DAY_MS } from "../base/mod.ts";
import type { Coverage } from "./advisory_facts.ts";

/** `thin` data still gives findings, but what it does not name must not be called clear. */
export type CoverageLevel = "none" | "thin" | "full";

/** About half of the statements in each ecosystem's OSV export of early 2025. Exports only grow. */
const LEAST_IN_ECOSYSTEM: Record<string, number> = {
  "npm": 2000,
  "PyPI": 2500,
  "Maven": 4000,
  "Go": 1500,
  "RubyGems": 700,
  "NuGet": 1000,
  "Packagist": 4000,
  "crates.io": 600,
};
const LEAST_IN_SMALL_ECOSYSTEM = 10;

const LEAST_IN_RELEASE = 200;
/** A release also needs this share of what its distribution's best-covered release has. */
const LEAST_SHARE = 0.1;
/** These name each binary package, so a small sample has many statements. Their best release has well over this many. */
const LEAST_IN_BEST_RELEASE: Record<string, number> = { "Red Hat": 15_000, "SUSE": 5000, "openSUSE": 5000 };
/** These publish a record for each CVE, so errata alone leave out whatever has no fix. */
const HAS_TRACKER = new Set(["Debian", "Ubuntu", "Alpine"]);

/** How well an ecosystem (`npm`) or a release (`Debian:12`) is covered. */
export function coverageLevel(spaces: ReadonlyMap<string, Partial<Coverage>>, space: string): CoverageLevel {
  const own = spaces.get(space);
  if (!own) return "none";
  const [name = "", release] = space.split(":");
  const sizeOf = ({ records = 0, errata = 0 }: Partial<Coverage>): number =>
    HAS_TRACKER.has(name) ? records : records + errata;
  if (release === undefined) {
    if (sizeOf(own) === 0) return "none";
    return sizeOf(own) >= (LEAST_IN_ECOSYSTEM[name] ?? LEAST_IN_SMALL_ECOSYSTEM) ? "full" : "thin";
  }
  // Tumbleweed has an advisory for every new version, and is no measure for a release.
  const siblings = [...spaces].filter(([other]) => other.startsWith(`${name}:`) && !other.endsWith(":tumbleweed"));
  const best = Math.max(sizeOf(own), ...siblings.map(([, coverage]) => sizeOf(coverage)));
  const isFull = best >= (LEAST_IN_BEST_RELEASE[name] ?? 0) &&
    sizeOf(own) >= Math.max(LEAST_IN_RELEASE, best * LEAST_SHARE);
  return isFull ? "full" : "thin";
}

/** These get advisories every week. A small ecosystem may rightly be quiet for months, and a release ends. */
export function isLargeEcosystem(space: string): boolean {
  return space in LEAST_IN_ECOSYSTEM;
}

/** From each of these years on, a year's ids have well over this many records in NVD. */
const LEAST_IN_NVD_YEAR: [from: number, records: number][] = [
  [1999, 800],
  [2004, 1500],
  [2005, 3000],
  [2017, 11_000],
  [2021, 15_000],
];
/** Few ids of a year are published in its first weeks. */
const YEAR_START_DAYS = 45;

/** The years, up to the time `at`, of which a snapshot lacks much or all of NVD. */
export function missingNvdYears(records: Record<string, number>, at: number): number[] {
  const missing: number[] = [];
  for (let year = LEAST_IN_NVD_YEAR[0]![0]; Date.UTC(year, 0) <= at; year++) {
    const elapsed = Math.min(1, ((at - Date.UTC(year, 0)) / DAY_MS - YEAR_START_DAYS) / 365);
    const [, least] = LEAST_IN_NVD_YEAR.findLast(([from]) => from <= year)!;
    if ((records[year] ?? 0) < least * elapsed) missing.push(year);
  }
  return missing;
}
