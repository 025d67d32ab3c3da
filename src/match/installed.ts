/** The version to judge, and where it stands among a vendor's releases. */
import { memoize } from "../base/mod.ts";
import { genericOfParts, isVendorScheme, type Scheme, type VendorScheme } from "../versions/mod.ts";

const CACHED_SCHEMES = 32;
const CACHED_VERSIONS = 2000;

/** What CPE names keep in their `update` field: `7.7p1`, `1.7.0_10`, `7.0 SP1`, `10.2.9-h1`. */
export const UPDATE = /(?<=\d)(?:[ ._-]?(?:p|patch|sp|u|update|h|hf|hotfix|fp|cu)[ ._-]?\d+|_\d+)$/i;
/** A build or a packager's revision of a release: `7.4.2 build 2571`, `5.6.30-1`, `7.4.2.2571`. */
const BUILD = /(?<=\d)(?:[ ,._-]*(?:build|rev)[ ._-]?\d+| b\d+|-r?\d+)$|(?<=^v?\d+\.\d+\.\d+)\.\d{4,}$/i;

export interface Installed {
  text: string;
  /** Undefined if the scheme can't read it. */
  value: unknown;
  /** The release that it is an update or a build of, in a scheme where sources leave those out. */
  base?: { text: string; value: unknown };
  /** Given for a vendor's product. */
  place?: Place;
}

export interface Place {
  parts: string[];
  numbering: string;
  /** The shorter versions that it begins with, such as `13.1` for `13.1-48.47`. A record may mean it by one of them. */
  stems: { value: string; parts: string[] }[];
}

/** A scan reads the same fixes for flaw after flaw. */
const readerOf = memoize(
  (scheme: Scheme) => memoize((text: string) => read(text, scheme), CACHED_VERSIONS),
  CACHED_SCHEMES,
);

export function installedVersion(text: string, scheme: Scheme): Installed {
  return isVendorScheme(scheme) ? readerOf(scheme)(text) : read(text, scheme);
}

function read(text: string, scheme: Scheme): Installed {
  // Maven's order has a place for any word, below every number, which would put `latest` in every range.
  const isWord = (scheme.name === "maven" || scheme.name === "rpm") && !/^v?\d/i.test(text.trim());
  const installed: Installed = { text, value: isWord ? undefined : scheme.parse(text) };
  if (scheme.name !== "generic" || installed.value === undefined) return installed;
  if (isVendorScheme(scheme)) installed.place = placeOf(text, installed.value as string, scheme);
  const base = text.replace(BUILD, "").replace(UPDATE, "");
  const value = base === text || (isVendorScheme(scheme) && scheme.family.updatesAreReleases)
    ? undefined
    : scheme.parse(base);
  if (value !== undefined && value !== installed.value) installed.base = { text: base, value };
  return installed;
}

function placeOf(text: string, value: string, scheme: VendorScheme): Place {
  const parts = scheme.parts(text);
  const stems = (scheme.family.namesExactReleases ? [] : parts).map((_, at) => parts.slice(0, at))
    .map((stem) => ({ value: genericOfParts(stem), parts: stem }))
    .filter((stem) => stem.parts.length > 0 && scheme.compare(stem.value, value) < 0);
  return { parts, numbering: scheme.numbering(text, value), stems };
}

/** How many leading parts two versions have in common. */
export function sharedParts(a: string[], b: string[]): number {
  let count = 0;
  while (count < a.length && a[count] === b[count]) count++;
  return count;
}

/** How many leading parts name a version's branch: two of `7.0.13`, and one of `14.7`. */
export function branchLength(parts: string[]): number {
  return parts.length > 2 ? 2 : 1;
}

export function isOnBranchOf(parts: string[], other: string[]): boolean {
  return sharedParts(parts, other) >= Math.min(branchLength(parts), other.length);
}
