/** The version to move to. It is judged like an installed one before it is given. */
import { isVendorScheme, type Scheme } from "../versions/mod.ts";
import { decide } from "./decide.ts";
import { atVersion, type Conviction, fixOf, MAX_STEPS } from "./fixes.ts";
import { installedVersion, sharedParts } from "./installed.ts";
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
  rules: RulesByFlaw;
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
  const { rules, installed, found, isInKev } = situation;
  const scheme = [...found.values()].find(({ fix }) => fix !== "")?.rule.scheme;
  if (!scheme) return NO_ADVICE;
  let [version, flaws, advice] = [installed, found, NO_ADVICE];
  let branch: string[] = [];
  for (let step = 0; step < MAX_STEPS; step++) {
    if (branch.length === 0 || !isOn(branch, version, scheme)) branch = keptBranch(version, flaws, scheme);
    const next = highestFix(flaws, branch, scheme) ?? pastExploited(flaws, scheme, situation);
    if (next === undefined || (step > 0 && !isNewer(next, version, scheme))) break;
    [version, flaws] = [next, flawsAt(next, rules)];
    const bringsExploited = [...flaws.keys()].some((flaw) => !found.has(flaw) && isInKev(flaw));
    if (!bringsExploited) advice = { to: version, leaves: [...flaws.keys()] };
  }
  for (const flaw of advice.leaves) {
    const end = isInKev(flaw) ? flawsAt(advice.to, rules).get(flaw)!.hit.range?.through : undefined;
    if (end !== undefined && !end.endsWith("*")) return { ...NO_ADVICE, beyond: { flaw, version: end } };
  }
  return advice;
}

function flawsAt(version: string, rules: RulesByFlaw): Flaws {
  const known = judged.get(rules) ?? judged.set(rules, new Map()).get(rules)!;
  let flaws = known.get(version);
  if (flaws) return flaws;
  if (known.size >= CACHED_VERSIONS) known.clear();
  known.set(version, flaws = new Map());
  const versionOf = atVersion(version);
  for (const [flaw, own] of rules) {
    const decision = decide(own, versionOf);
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
function pastExploited(flaws: Flaws, scheme: Scheme, { rules, isInKev }: Situation): string | undefined {
  const ways = [...flaws].filter(([flaw]) => isInKev(flaw)).flatMap(([, { fix, hit }]) => {
    const end = fix || hit.range?.through;
    if (!end || isRelease(fix, scheme)) return fix || [];
    const named = new Set(
      [...rules.values()].flat().flatMap(({ spans }) => spans.flatMap(({ range }) => range.fixed ?? [])),
    );
    return releasesInOrder([...named], scheme).find((version) => isNewer(version, end, scheme)) ?? [];
  });
  return releasesInOrder(ways, scheme).at(-1);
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
