/** What the clock says about a snapshot. It only ever flags: a wrong clock blocks nothing. */
import { DAY_MS, parseTime } from "../base/mod.ts";
import {
  isLargeEcosystem,
  type Manifest,
  type SnapshotCoverage,
  type SourceEntry,
  type Status,
  type Warning,
} from "../model/mod.ts";

/** Two machines' clocks may differ by this much before one of them is called wrong. */
export const CLOCK_TOLERANCE_MS = 3_600_000;

/** How long a release or a small ecosystem may go without an advisory. */
const QUIET_DAYS = 90;

type SpaceDate = NonNullable<SnapshotCoverage["dates"]>[number];

/** A source with no date of its own is at least as old as its download, and as the snapshot. */
function sourceStaleAt({ date, fetched_at = "", max_age_days }: SourceEntry, manifest: Manifest): number {
  if (max_age_days === null) return Infinity;
  const latest = Math.min(parseTime(fetched_at) ?? Infinity, Date.parse(manifest.built_at));
  return (parseTime(date) ?? latest) + max_age_days * DAY_MS;
}

/** Each source's part of each ecosystem and release, with the time at which it and the whole source turn stale. */
function spacesOf(manifest: Manifest): (SpaceDate & { staleAt: number; sourceStaleAt: number; maxAgeMs: number })[] {
  return (manifest.coverage?.dates ?? []).map((entry) => {
    const source = manifest.sources.find(({ id }) => id === entry.source);
    const days = Math.max(source?.max_age_days ?? Infinity, isLargeEcosystem(entry.space) ? 0 : QUIET_DAYS);
    const maxAgeMs = days * DAY_MS;
    const ofSource = source ? sourceStaleAt(source, manifest) : Infinity;
    return { ...entry, maxAgeMs, staleAt: (parseTime(entry.date) ?? Infinity) + maxAgeMs, sourceStaleAt: ofSource };
  });
}

/** From this time on, the snapshot has expired, or a source or its part of a large ecosystem is past its maximum age. */
export function staleAt(manifest: Manifest): number {
  return Math.min(
    Date.parse(manifest.expires_at),
    ...manifest.sources.map((source) => sourceStaleAt(source, manifest)),
    ...spacesOf(manifest).filter(({ space }) => isLargeEcosystem(space)).map((each) => each.staleAt),
  );
}

function ageInDays(date: number, now: number): number {
  return Math.max(0, Math.round((now - date) / DAY_MS * 100) / 100);
}

export function spaceAges(manifest: Manifest, now: number): NonNullable<Status["coverage"]>["dates"] {
  return spacesOf(manifest).map(({ space, source, date, staleAt }) => (
    { space, source, date, age_days: ageInDays(parseTime(date) ?? now, now), stale: now >= staleAt }
  ));
}

/** One that is about as old as its stale source is left out, since that source is named in every scan. */
export function spaceWarnings(manifest: Manifest, now: number): Warning[] {
  return spacesOf(manifest)
    .filter(({ staleAt, sourceStaleAt, maxAgeMs }) =>
      now >= staleAt && (now < sourceStaleAt || staleAt + maxAgeMs < sourceStaleAt)
    )
    .map(({ space, source, date }) => ({
      code: isLargeEcosystem(space) ? "stale_ecosystem" : "quiet_space",
      ...{ spaces: [space], source, age_days: ageInDays(parseTime(date)!, now) },
    }));
}

export function sourceAges(manifest: Manifest, now: number): Status["sources"] {
  return manifest.sources.map((source) => {
    const date = parseTime(source.date);
    const age_days = date === undefined ? null : ageInDays(date, now);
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
