/** The versions that one entry of an OSV record calls affected, with the bounds that databases keep outside its ranges. */
import type { Statement, VersionEvent } from "../../model/mod.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";

type Versions = Pick<Statement, "timelines" | "versions" | "except" | "words">;

const EVENT_KINDS = ["introduced", "fixed", "last_affected"] as const;
const UNTAGGED_COMMIT = /^(\d+)\.0\.0-\d{14}-/;
const LAST_KNOWN = /^(<=?)\s*(\S+)$/;

export function versionsOf(entry: Loose, { isDistro }: { isDistro: boolean }): Versions {
  const timelines = timelinesOf(entry.ranges);
  const bounded = withCustomRanges(timelines, entry) ?? withLastKnown(timelines, entry);
  // A list of versions beside a range only spells it out: for a distribution at great length, and for an open range
  // with every later release.
  if (bounded) return bounded;
  const versions = timelines.length === 0 || !isDistro ? asTexts(entry.versions) : [];
  if (timelines.length + versions.length === 0) return { words: [entry.ranges ? "git commits" : "n/a"] };
  return { ...timelines.length > 0 && { timelines }, ...versions.length > 0 && { versions } };
}

function timelinesOf(ranges: unknown): VersionEvent[][] {
  return asObjects(ranges).filter(({ type }) => type !== "GIT").map(eventsOf).filter((events) => events.length > 0);
}

function eventsOf(range: Loose): VersionEvent[] {
  const listed = asObjects(range.events);
  const events: VersionEvent[] = [];
  for (const event of listed) {
    for (const kind of EVENT_KINDS) if (asText(event[kind]) !== "") events.push([kind, asText(event[kind])]);
  }
  // Several limits stand for branches, which a version scheme knows nothing of.
  const [limit, ...more] = listed.map((event) => asText(event.limit)).filter(Boolean);
  if (limit && limit !== "*" && more.length === 0) events.push(["limit", limit]);
  const hasStart = events.length === 0 || events.some(([kind]) => kind === "introduced");
  return hasStart ? events : [["introduced", "0"], ...events];
}

function isOpen(events: VersionEvent[]): boolean {
  return events.at(-1)?.[0] === "introduced";
}

function isStart([kind, version]: VersionEvent): boolean {
  return kind === "introduced" && version === "0";
}

/** Go keeps here the versions that its module proxy does not know, such as Grafana's, and leaves the range open. */
function withCustomRanges(timelines: VersionEvent[][], entry: Loose): Versions | undefined {
  const custom = timelinesOf(asObject(entry.ecosystem_specific).custom_ranges).map(stillOpenForReleases);
  if (custom.length === 0) return undefined;
  if (timelines.every((events) => events.every(isStart))) return { timelines: custom };
  // A custom range from the start would take back the fixes of the module's own numbering.
  const later = custom.flat().filter((event) => !isStart(event));
  if (timelines.some(isOpen)) {
    return { timelines: timelines.map((events) => isOpen(events) ? [...events, ...later] : events) };
  }
  const started = later.findIndex(([kind]) => kind === "introduced");
  return started < 0 || isOpen(later) ? undefined : { timelines: [...timelines, later.slice(started)] };
}

/** A fix that is known only as a commit has no place among such a project's releases, which all sort above it. */
function stillOpenForReleases(events: VersionEvent[]): VersionEvent[] {
  const major = UNTAGGED_COMMIT.exec(events.at(-1)![1])?.[1];
  return major === undefined || isOpen(events) ? events : [...events, ["introduced", `${major}.0.0`]];
}

/** GitHub writes the end of a range here when no release fixes it. */
function withLastKnown(timelines: VersionEvent[][], entry: Loose): Versions | undefined {
  const [, operator, version] =
    LAST_KNOWN.exec(asText(asObject(entry.database_specific).last_known_affected_version_range)) ?? [];
  if (version === undefined || timelines.length !== 1 || !isOpen(timelines[0]!)) return undefined;
  return {
    timelines: [[...timelines[0]!, ["last_affected", version]]],
    // It is no fix, and often no release at all.
    ...operator === "<" && { except: [{ from: version, through: version }] },
  };
}
