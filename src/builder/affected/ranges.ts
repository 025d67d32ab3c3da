import type { Statement, VersionEvent, VersionRange } from "../../model/mod.ts";
import { schemeOfSpace } from "../../naming/mod.ts";
import { parseCached as parse, type Scheme, SCHEMES } from "../../versions/mod.ts";

/** OSV's "from the start", which is below even the versions that sort below 0. */
const START = "0";

/** The statement with its timelines turned into ranges, and without the single versions that those hold. */
export function withRanges(statement: Statement): Statement {
  if (!statement.timelines) return statement;
  const { timelines, versions = [], ...rest } = statement;
  const scheme = SCHEMES[schemeOfSpace(statement.space)];
  const hasBranches = statement.source === "cna" || statement.source === "adp";
  const ranges = [
    ...rest.ranges ?? [],
    ...timelines.flatMap((events) =>
      rangesOf(inOrder(hasBranches ? withoutEarlyLimit(events) : events, scheme), hasBranches)
    ),
  ];
  const outside = outsideOf(ranges, versions, scheme);
  return { ...rest, ...ranges.length > 0 && { ranges }, ...outside.length > 0 && { versions: outside } };
}

/** Palo Alto Networks ends a range at its first hotfix, and lists those of later releases as changes past that end. */
function withoutEarlyLimit(events: VersionEvent[]): VersionEvent[] {
  const limit = events.find(([kind]) => kind === "limit")?.[1];
  const isPassed = limit !== undefined &&
    events.some(([kind, version]) =>
      kind === "fixed" && version !== limit && outsideOf([{ from: limit }], [version], SCHEMES.generic).length === 0
    );
  if (!isPassed) return events;
  const others = events.filter(([kind]) => kind !== "limit");
  return others.some(([, version]) => version === limit) ? others : [...others, ["fixed", limit]];
}

/** Events that can't all be compared stay as the source listed them. */
function inOrder(events: VersionEvent[], scheme: Scheme): VersionEvent[] {
  if (events.length <= 2 || events.some(([, version]) => parse(scheme, version) === undefined)) return events;
  return events.toSorted(([, a], [, b]) =>
    a === START || b === START
      ? Number(b === START) - Number(a === START)
      : scheme.compare(parse(scheme, a), parse(scheme, b))
  );
}

/** With `hasBranches`, a second fix in a row says that the first one mended only its own branch. */
function rangesOf(events: VersionEvent[], hasBranches: boolean): VersionRange[] {
  const ranges: VersionRange[] = [];
  let open: VersionRange | undefined;
  let lastFix: string | undefined;
  for (const [kind, version] of events) {
    if (kind === "introduced") {
      open ??= version === START ? {} : { from: version };
      continue;
    }
    if (hasBranches && kind === "fixed" && !open) {
      // "Through 6.3.1" and "unaffected at 6.4" are one range, and the second names its fix.
      const { through, ...start } = ranges.at(-1) ?? {};
      if (through) ranges[ranges.length - 1] = { ...start, fixed: version };
      else if (lastFix) open = afterBranch(lastFix, version);
    }
    if (open && kind === "last_affected") ranges.push({ ...open, through: version });
    else if (open && version !== (open.from ?? START)) ranges.push({ ...open, fixed: version });
    if (kind === "limit") return ranges;
    [open, lastFix] = [undefined, version];
  }
  return open ? [...ranges, open] : ranges;
}

/** After fixes in `10.2.0-h3` and `10.2.1-h2`, what follows `10.2.0.*` is affected again. */
function afterBranch(fix: string, nextFix: string): VersionRange | undefined {
  const [numbers, next] = [fix, nextFix].map((version) => /^\d+(?:\.\d+)*/.exec(version)?.[0].split(".") ?? []);
  const fork = numbers!.findIndex((number, index) => number !== next![index]);
  const branch = numbers!.slice(0, fork + 1).join(".");
  return fork < 0 || branch === fix ? undefined : { after: `${branch}.*` };
}

/** The versions that no range is known to hold. A record may list thousands, so each bound is read once. */
function outsideOf(ranges: VersionRange[], versions: string[], scheme: Scheme): string[] {
  if (versions.length === 0 || ranges.length === 0) return versions;
  const read = (bound: string | undefined): unknown => bound ? parse(scheme, bound) : null;
  const readable = ranges.map(({ from, fixed, through }) => [read(from), read(fixed), read(through)])
    .filter((bounds) => !bounds.includes(undefined));
  return versions.filter((text) => {
    const version = parse(scheme, text);
    return version === undefined ||
      !readable.some(([from, fixed, through]) =>
        (from === null || scheme.compare(version, from) >= 0) &&
        (fixed === null || scheme.compare(version, fixed) < 0) &&
        (through === null || scheme.compare(version, through) <= 0)
      );
  });
}

/** What is left where all is affected by default: the gaps between the unaffected ranges. */
export function gapsBetween(unaffected: VersionRange[]): VersionRange[] {
  const startOf = ({ from = START }: VersionRange): unknown => parse(SCHEMES.generic, from);
  if (unaffected.some((range) => startOf(range) === undefined)) return [{}];
  const gaps: VersionRange[] = [];
  let open: VersionRange = {};
  for (
    const { from, fixed, through } of unaffected.toSorted((a, b) => SCHEMES.generic.compare(startOf(a), startOf(b)))
  ) {
    if (from !== undefined && from !== open.from) gaps.push({ ...open, fixed: from });
    if (!(fixed ?? through)) return gaps;
    open = fixed ? { from: fixed } : { after: through };
  }
  return [...gaps, open];
}
