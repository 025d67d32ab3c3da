/** What the clock says about a snapshot. It only ever flags: a wrong clock blocks nothing. */
import { DAY_MS, parseTime } from "../base/mod.ts";
import type { Manifest, SourceEntry, Status, Warning } from "../model/mod.ts";

/** Two machines' clocks may differ by this much before one of them is called wrong. */
export const CLOCK_TOLERANCE_MS = 3_600_000;

/** A source with no date of its own is at least as old as its download, and as the snapshot. */
function sourceStaleAt({ date, fetched_at = "", max_age_days }: SourceEntry, manifest: Manifest): number {
  if (max_age_days === null) return Infinity;
  const latest = Math.min(parseTime(fetched_at) ?? Infinity, Date.parse(manifest.built_at));
  return (parseTime(date) ?? latest) + max_age_days * DAY_MS;
}

/** From this time on, the snapshot has expired or a source is past its maximum age. */
export function staleAt(manifest: Manifest): number {
  return Math.min(
    Date.parse(manifest.expires_at),
    ...manifest.sources.map((source) => sourceStaleAt(source, manifest)),
  );
}

export function sourceAges(manifest: Manifest, now: number): Status["sources"] {
  return manifest.sources.map((source) => {
    const date = parseTime(source.date);
    const age_days = date === undefined ? null : Math.max(0, Math.round((now - date) / DAY_MS * 100) / 100);
    return { ...source, age_days, stale: now >= sourceStaleAt(source, manifest) };
  });
}

export function clockWarning({ built_at }: Manifest, now: number): Warning | undefined {
  if (now >= Date.parse(built_at) - CLOCK_TOLERANCE_MS) return undefined;
  return { code: "clock_behind", now: new Date(now).toISOString(), builtAt: built_at };
}

export function staleWarnings(manifest: Manifest, now: number): Warning[] {
  const warnings: Warning[] = [];
  if (now >= Date.parse(manifest.expires_at)) warnings.push({ code: "expired", at: manifest.expires_at });
  const sources = sourceAges(manifest, now).filter(({ stale }) => stale);
  if (sources.length > 0) warnings.push({ code: "stale_sources", sources });
  return warnings;
}
