/** The version to move to. It is judged like an installed one before it is given. */
import { isVendorScheme, type Scheme } from "../versions/mod.ts";
import { atVersion, type Conviction, fixOf, MAX_STEPS } from "./fixes.ts";
import { installedVersion, sharedParts } from "./installed.ts";
import { decideInTime } from "./later_releases.ts";
import type { Timeline } from "./timeline.ts";
import type { RulesByFlaw } from "./rules.ts";

/** A distribution's every version is a release, and its branch is the distribution's. */
const DISTRIBUTION_SCHEMES = new Set(["dpkg", "rpm", "apk"]);
/** Go's name for a commit, and Guava's for a variant. They sort before a release, and are what users install. */
const NO_PRERELEASE = /\d{14}-[0-9a-f]{12}|-(?:android|jre)$/;
const CACHED_VERSIONS = 16;

export interface Advice {
  /** A release that some record names as a fix, or `""`. */
  to: string;
  /** The flaws that it has. */
  leaves: string[];
  /** Given in place of `to` when every fix that is named has an exploited flaw, which a later release mends. */
  beyond?: { flaw: string; version: string };
}

/** The flaws of one version. */
export type Flaws = Map<string, Conviction & { fix: string }>;

export interface Situation {
  timeline: Timeline;
  installed: string;
  found: Flaws;
  isInKev(flaw: string): boolean;
}

const NO_ADVICE: Advice = { to: "", leaves: [] };

/** Many installed versions of a product are sent to the same one. */
const judged = new WeakMap<RulesByFlaw, Map<string, Flaws>>();

/**
 * The lowest release that clears what can be cleared. It stays on a branch that gets fixes of its own, unless that
 * would leave an exploited flaw that another branch mends.
 */
export function advise(situation: Situation): Advice {
  const { timeline, installed, found, isInKev } = situation;
  const scheme = [...found.values()].find(({ fix }) => fix !== "")?.rule.scheme;
  if (!scheme) return NO_ADVICE;
  let [version, flaws, advice] = [installed, found, NO_ADVICE];
  let branch: string[] = [];
  for (let step = 0; step < MAX_STEPS; step++) {
    if (branch.length === 0 || !isOn(branch, version, scheme)) branch = keptBranch(version, flaws, scheme);
    const next = highestFix(flaws, branch, scheme) ?? pastExploited(version, flaws, { ...situation, scheme });
    if (next === undefined || (step > 0 && !isNewer(next, version, scheme))) break;
    [version, flaws] = [next, flawsAt(next, timeline)];
    const bringsExploited = [...flaws.keys()].some((flaw) => !found.has(flaw) && isInKev(flaw));
    if (!bringsExploited) advice = { to: version, leaves: [...flaws.keys()] };
  }
  for (const flaw of advice.leaves) {
    const end = isInKev(flaw) ? lastAffected(flawsAt(advice.to, timeline).get(flaw)!, advice.to) : undefined;
    if (end !== undefined) return { ...NO_ADVICE, beyond: { flaw, version: end.replaceAll("_", " ") } };
  }
  return advice;
}

/** Where a flaw that names no fix ends: at its range's last version, or at the last that it lists on this branch. */
function lastAffected({ rule: { singles, scheme }, hit: { range } }: Conviction, version: string): string | undefined {
  if (range) return range.through?.endsWith("*") ? undefined : range.through;
  const branch = numbersOf(version, scheme).slice(0, 2);
  return singles.findLast(({ text }) => isOn(branch, text, scheme))?.text;
}

function flawsAt(version: string, timeline: Timeline): Flaws {
  const rules = timeline.flaws;
  const known = judged.get(rules) ?? judged.set(rules, new Map()).get(rules)!;
  let flaws = known.get(version);
  if (flaws) return flaws;
  if (known.size >= CACHED_VERSIONS) known.clear();
  known.set(version, flaws = new Map());
  const versionOf = atVersion(version);
  for (const [flaw, own] of rules) {
    const decision = decideInTime(own, versionOf, timeline);
    if (typeof decision !== "string") flaws.set(flaw, { ...decision, fix: fixOf(own, decision, versionOf) });
  }
  return flaws;
}

function highestFix(flaws: Flaws, branch: string[], scheme: Scheme): string | undefined {
  const fixes = new Set<string>();
  for (const { fix } of flaws.values()) if (fix !== "") fixes.add(fix);
  return releasesInOrder([...fixes].filter((fix) => isOn(branch, fix, scheme)), scheme).at(-1);
}

function isOn(branch: string[], version: string, scheme: Scheme): boolean {
  return branch.length === 0 || sharedParts(branch, numbersOf(version, scheme)) === branch.length;
}

/** The numbers of the version's branch, if that gets fixes of its own: some flaw is mended both there and elsewhere. */
function keptBranch(version: string, flaws: Flaws, scheme: Scheme): string[] {
  if (DISTRIBUTION_SCHEMES.has(scheme.name)) return [];
  const own = numbersOf(version, scheme);
  let majorFixes = 0;
  for (const { rule: { spans }, fix } of flaws.values()) {
    if (fix === "" || spans.length < 2) continue;
    const numbers = numbersOf(fix, scheme);
    const shared = Math.min(sharedParts(own, numbers), numbers.length - 1);
    const forks = shared === 0
      ? []
      : spans.map(({ range: { fixed = fix } }) => sharedParts(numbers, numbersOf(fixed, scheme)));
    if (shared >= 2 && forks.includes(1)) return own.slice(0, 2);
    if (forks.includes(0)) majorFixes++;
  }
  // One backport does not show that an older major release is still looked after.
  return majorFixes > 1 ? own.slice(0, 1) : [];
}

/** The fix of an exploited flaw, wherever it is. For one that names none, the next release that any record names. */
function pastExploited(
  version: string,
  flaws: Flaws,
  { timeline, isInKev, scheme }: Situation & { scheme: Scheme },
): string | undefined {
  const exploited = [...flaws].filter(([flaw]) => isInKev(flaw)).map(([, found]) => found);
  const ends = exploited.filter(({ fix }) => !isRelease(fix, scheme))
    .flatMap((found) => found.fix || (lastAffected(found, version) ?? []));
  const named = ends.length > 0 ? releasesInOrder(namedFixes(timeline.flaws), scheme) : [];
  // No record ties it to this flaw, so it is no ground for a move to another major release.
  const follows = (release: string, end: string): boolean =>
    isNewer(release, end, scheme) && numbersOf(release, scheme)[0] === numbersOf(end, scheme)[0];
  const next = ends.flatMap((end) => named.find((release) => follows(release, end)) ?? []);
  return releasesInOrder([...exploited.map(({ fix }) => fix), ...next], scheme).at(-1);
}

function namedFixes(flaws: RulesByFlaw): string[] {
  const spans = [...flaws.values()].flat().flatMap((rule) => rule.spans);
  return [...new Set(spans.flatMap(({ range }) => range.fixed ?? []))];
}

function releasesInOrder(versions: string[], scheme: Scheme): string[] {
  return versions.filter((version) => isRelease(version, scheme))
    .map((version) => installedVersion(version, scheme))
    .sort((a, b) => scheme.compare(a.value, b.value)).map(({ text }) => text);
}

function isRelease(version: string, scheme: Scheme): boolean {
  const { value } = installedVersion(version, scheme);
  if (value === undefined) return false;
  if (DISTRIBUTION_SCHEMES.has(scheme.name) || NO_PRERELEASE.test(version)) return true;
  const release = scheme.parse(numbersOf(version, scheme).join("."));
  return release === undefined || scheme.compare(value, release) >= 0;
}

/** False for versions that can't be compared. */
export function isNewer(version: string, other: string, scheme: Scheme): boolean {
  const [a, b] = [installedVersion(version, scheme), installedVersion(other, scheme)];
  return a.value !== undefined && b.value !== undefined && a.place?.numbering === b.place?.numbering &&
    scheme.compare(a.value, b.value) > 0;
}

/** The numbers that a version starts with. */
function numbersOf(version: string, scheme: Scheme): string[] {
  const spelled = isVendorScheme(scheme) ? installedVersion(version, scheme).place?.parts.join(".") ?? "" : version;
  return /\d+(?:\.\d+)*/.exec(spelled)?.[0].split(".") ?? [];
}
