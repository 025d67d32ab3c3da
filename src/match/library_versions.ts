/** The versions of a registry's package that its scheme alone would put in the wrong place. */
import type { ProductRows } from "../dataset/mod.ts";
import type { Claim } from "../model/mod.ts";
import { type Scheme, SCHEMES } from "../versions/mod.ts";
import { mapClaims, yearOf } from "./rows.ts";

/** One release, built for several runtimes: Guava's `32.0.0-jre` and `32.0.0-android` are both 32.0.0. */
const FLAVOUR = /[.-](?:jre|jdk|java|android)\d*$/i;
const BY_YEAR = /^20[0-3]\d\./;
const BY_COUNT = /^v?\d{1,3}\./;
/** A commit that follows no tag. Its date is all that it says. */
const UNTAGGED_COMMIT = /^v?\d+\.0\.0-(\d{4})\d{10}-[0-9a-f]{12}/;
const PSEUDO_VERSION = /[.-]\d{14}-[0-9a-f]+/;

const MAVEN_RELEASES: Scheme = { ...SCHEMES.maven, parse: (text) => SCHEMES.maven.parse(text.replace(FLAVOUR, "")) };
const yearsFirst = new Map<Scheme, Scheme>();
const restarts = new WeakMap<ProductRows, boolean>();

/** The order of one package's releases. */
export function schemeFor(rows: ProductRows, registry: Scheme): Scheme {
  const scheme = registry === SCHEMES.maven ? MAVEN_RELEASES : registry;
  if (!restarts.has(rows)) restarts.set(rows, hasRestarted(rows));
  if (!restarts.get(rows)) return scheme;
  // Semantic Versioning has no room for more numbers, except in a label.
  const prefix = scheme.name === "semver" || scheme.name === "go" ? "0.0.1-" : "0.0.";
  const parse = (text: string): unknown => scheme.parse(BY_YEAR.test(text) ? prefix + text : text);
  return yearsFirst.get(scheme) ?? yearsFirst.set(scheme, { ...scheme, parse }).get(scheme)!;
}

/** OpenStack went from 2015.1 to 12. That shows where flaws go on being fixed, by count, after the last year. */
function hasRestarted(rows: ProductRows): boolean {
  const fixes = rows.flatMap(([id, claims]) =>
    claims.flatMap((claim) =>
      (claim.ranges ?? []).flatMap(({ fixed }) => fixed ? { id, fixed, year: yearOf(claim.cves?.[0] ?? id) } : [])
    )
  );
  const lastYear = Math.max(0, ...fixes.filter(({ fixed }) => BY_YEAR.test(fixed)).map(({ fixed }) => parseInt(fixed)));
  if (lastYear === 0) return false;
  // One flaw of an old version may get its id years late.
  return new Set(fixes.filter(({ fixed, year }) => year > lastYear + 1 && BY_COUNT.test(fixed)).map(({ id }) => id))
    .size > 1;
}

/** Go sorts an untagged commit below every release, however new it is, so its year is set against the flaw's. */
export function rowsForCommit(rows: ProductRows, version: string): ProductRows {
  const committed = Number(UNTAGGED_COMMIT.exec(version)?.[1] ?? 0);
  if (committed === 0) return rows;
  return mapClaims(rows, (claim, id): Claim => {
    const { ranges = [], ...rest } = claim;
    const year = Math.max(...[id, ...claim.cves ?? []].map(yearOf));
    const bounds: string[] = ranges.flatMap(Object.values);
    if (year === 0 || bounds.length === 0 || bounds.some((bound) => PSEUDO_VERSION.test(bound))) return claim;
    const hasEnd = ranges.every(({ fixed, through }) => fixed ?? through);
    // A flaw may be fixed in the year after it got its id.
    if (hasEnd && committed > year + 1) return rest;
    // Before its first release a module has only commits, and the order is right.
    const isInOrder = committed <= year && ranges.some(({ from = "0." }) => from.startsWith("0."));
    return isInOrder ? claim : { ...rest, unsure: [{}] };
  });
}
