/** What a distribution's other releases say, where a package's own is a guess or is no longer covered. */
import type { ProductIndex, ProductRows } from "../dataset/mod.ts";
import { coverageLevel } from "../model/mod.ts";
import { type Distro, releaseSpace } from "../naming/mod.ts";
import { SCHEMES } from "../versions/mod.ts";
import { byAge } from "./release.ts";
import { onlyFlaws, yearOf } from "./rows.ts";
import type { AdvisedPackage } from "./source_package.ts";

export function rowsIn(index: ProductIndex, distro: Distro, release: string, name: string): ProductRows {
  return index.rows(`${releaseSpace({ distro, release })}|${name}`) ?? [];
}

/**
 * Of `releases`, the oldest that has a fix at or above the installed version, else the newest. A wrong answer is a release
 * too new, which reports too much rather than too little.
 */
export function likeliestRelease(
  index: ProductIndex,
  distro: Distro,
  { name, version = "" }: AdvisedPackage,
  releases: string[],
): string | undefined {
  const isFull = (release: string): boolean =>
    /^\d/.test(release) && coverageLevel(index.coverage, releaseSpace({ distro, release })) === "full";
  const candidates = (releases.some(isFull) ? releases.filter(isFull) : releases).toSorted(byAge);
  const scheme = SCHEMES[distro.scheme];
  const installed = scheme.parse(version);
  const reaches = (release: string): boolean => {
    const fix = highestFix(rowsIn(index, distro, release, name), distro);
    return fix !== undefined && installed !== undefined && scheme.compare(scheme.parse(fix), installed) >= 0;
  };
  const reaching = candidates.filter(reaches);
  const isCurrent = (release: string): boolean =>
    !index.lastYearOf(releaseSpace({ distro, release })) &&
    mayHaveShipped(rowsIn(index, distro, release, name), distro, version);
  // One that has ended would hide the fixes that others of the same series still got.
  const hasEnded = reaching[0] !== undefined && index.lastYearOf(releaseSpace({ distro, release: reaching[0] }));
  return (hasEnded ? reaching.find(isCurrent) : undefined) ?? reaching[0] ?? candidates.at(-1);
}

/** A release keeps to one series of a package, such as OpenSSL 1.1. With no fix to show which, it may be any. */
export function mayHaveShipped(rows: ProductRows, distro: Distro, version: string): boolean {
  const seriesOf = (text: string): string => text.replace(/^\d+:/, "").match(/\d+/g)?.slice(0, 2).join(".") ?? "";
  const fix = highestFix(rows, distro);
  return fix === undefined || seriesOf(fix) === seriesOf(version);
}

/** The flaws that came too late for a release whose last were in `lastYear`. Many get their id a year before a fix. */
export function flawsAfter(lastYear: number, rows: ProductRows, known: ReadonlySet<string>): ProductRows {
  return onlyFlaws(rows, (flaw) => !known.has(flaw) && yearOf(flaw) >= lastYear - 1);
}

function highestFix(rows: ProductRows, distro: Distro): string | undefined {
  const scheme = SCHEMES[distro.scheme];
  let highest: { fix: string; value: unknown } | undefined;
  for (const { fixed } of rows.flatMap(([, claims]) => claims.flatMap(({ ranges = [] }) => ranges))) {
    const value = fixed === undefined ? undefined : scheme.parse(fixed);
    if (value !== undefined && (!highest || scheme.compare(value, highest.value) > 0)) highest = { fix: fixed!, value };
  }
  return highest?.fix;
}
