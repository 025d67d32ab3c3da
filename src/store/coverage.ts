/** What a snapshot's manifest shows to be missing from it. */
import {
  coverageLevel,
  type Manifest,
  missingNvdYears,
  type Status,
  VENDOR_SPACE,
  type Warning,
} from "../model/mod.ts";
import { spaceAges } from "./freshness.ts";

export function coverageOf(manifest: Manifest, now: number): Status["coverage"] {
  const { coverage, built_at } = manifest;
  if (!coverage) return null;
  const spaces = new Map(Object.entries(coverage.spaces));
  return {
    ...coverage,
    dates: spaceAges(manifest, now),
    thin: [...spaces.keys()].filter((space) => coverageLevel(spaces, space) !== "full"),
    nvd_years_missing: missingNvdYears(coverage.nvd_years, Date.parse(built_at)),
  };
}

/** Thin ecosystems and releases are not among these: the matcher warns of them, package by package. */
export function coverageWarnings({ coverage, built_at, demo, sources }: Manifest): Warning[] {
  if (!coverage || demo) return [];
  const warnings = coverage.unreadable.map((entry): Warning => ({ code: "unreadable_advisories", ...entry }));
  // With none of these, a vendor's product is unknown, which a scan says already.
  const namesProducts = sources.some(({ id }) => ["nvd", "cve-list", "anchore-overrides"].includes(id));
  const years = namesProducts ? missingNvdYears(coverage.nvd_years, Date.parse(built_at)) : [];
  return years.length > 0 ? [{ code: "nvd_years_missing", years, spaces: [VENDOR_SPACE] }, ...warnings] : warnings;
}
