import type { ProductIndex } from "../dataset/mod.ts";
import { type Assumption, type CoverageLevel, coverageLevel, type Package, type Warning } from "../model/mod.ts";
import { type Distro, type Release, releaseSpace } from "../naming/mod.ts";
import { type Scheme, SCHEMES } from "../versions/mod.ts";
import type { Candidate, Identity } from "./candidate.ts";
import type { Rule } from "./claims.ts";
import { byAge } from "./release.ts";
import { type AdvisedPackage, packagesOf } from "./source_package.ts";

const OTHER_BUILDER = /nodesource|pgdg|ppa\d|sury|~(?:bookworm|bullseye|trixie|jammy|focal|noble)/;
const EPOCH = /^\d+:/;

/** `rpm -qa` prints no epoch, and read as epoch 0 the version would look older than any fix. */
const RPM_WITHOUT_EPOCH: Scheme = { ...SCHEMES.rpm, parse: (text) => SCHEMES.rpm.parse(text.replace(EPOCH, "")) };

/** A distribution, its release if that is known, and what had to be assumed to get them. */
export interface Origin extends Release {
  assumptions: Assumption[];
  warnings: Warning[];
}

/** A distribution's package, by that distribution's word alone: upstream ranges know nothing of its backports. */
export function identifyInDistro(index: ProductIndex, origin: Origin, pkg: Package): Identity {
  const { distro } = origin;
  const covered = coveredReleases(index, distro);
  if (origin.release ? !covered.has(origin.release) : covered.size === 0) {
    return { reason: "no_data", code: "release", release: `${distro.name} ${origin.release}`.trim() };
  }
  if (distro.name === "Ubuntu" && /fips/i.test(pkg.version)) return { reason: "no_data", code: "ubuntu_fips" };
  const packages = packagesOf(index, origin, pkg);
  if (packages.length === 0) {
    const [name, needsSource] = [pkg.source || pkg.product, distro.name === "Rocky Linux" && !pkg.source];
    return { reason: "unknown_product", code: "distro_package", distro: distro.name, name, needsSource };
  }
  const release = origin.release || likeliestRelease(index, distro, packages[0]!);
  const [space, title] = [releaseSpace({ distro, release }), `${distro.name} ${release}`];
  const [assumptions, warnings] = [[...origin.assumptions], [...origin.warnings]];
  if (!origin.release) {
    assumptions.push({ code: "release_of_version", release: title });
    warnings.push({ code: "releases_guessed", distro: distro.name });
  }
  if (covered.get(release) === "thin") warnings.push({ code: "thin_release", release: title });
  if (OTHER_BUILDER.test(pkg.version)) {
    assumptions.push({ code: "other_builder", distro: distro.name });
    warnings.push({ code: "other_builder", slug: pkg.product, distro: distro.name });
  }

  const candidates: Candidate[] = [];
  for (const { name, version, hasUnknownEpoch = false, assumption } of packages) {
    const key = `${space}|${name}`;
    const rows = index.rows(key);
    if (!rows) continue;
    if (version === undefined) return { reason: "version_not_comparable", code: "source_version", source: name };
    // A clean result on a guess needs saying as much as a finding does.
    if (assumption) warnings.push({ code: "source_guessed", distro: distro.name });
    const candidate = {
      key,
      rows,
      version,
      scheme: SCHEMES[distro.scheme],
      assumptions: assumption ? [...assumptions, assumption] : assumptions,
    };
    candidates.push(distro.scheme === "rpm" ? asRpm(candidate, hasUnknownEpoch) : candidate);
  }
  if (candidates.length > 0 || covered.get(release) === "full") return { candidates, warnings };
  return { reason: "unknown_product", code: "partly_covered", release: title };
}

const coverages = new WeakMap<ProductIndex, Map<Distro, Map<string, CoverageLevel>>>();

export function coveredReleases(index: ProductIndex, distro: Distro): Map<string, CoverageLevel> {
  const known = coverages.get(index) ?? new Map<Distro, Map<string, CoverageLevel>>();
  if (!known.has(distro)) {
    const releases = [...index.coverage.keys()].filter((space) => space.startsWith(`${distro.name}:`))
      .map((space) => [space.split(":")[1]!, coverageLevel(index.coverage, space)] as const);
    coverages.set(index, known.set(distro, new Map(releases)));
  }
  return known.get(distro)!;
}

/**
 * The oldest release that has a fix at or above the installed version, else the newest. A wrong answer is a release too
 * new, which reports too much rather than too little.
 */
function likeliestRelease(index: ProductIndex, distro: Distro, { name, version = "" }: AdvisedPackage): string {
  const covered = coveredReleases(index, distro);
  const naming = index.releasesNaming(distro.name, name).toSorted(byAge);
  const full = naming.filter((release) => covered.get(release) === "full" && /^\d/.test(release));
  const candidates = full.length > 0 ? full : naming;
  const scheme = SCHEMES[distro.scheme];
  const installed = scheme.parse(version);
  const isAtOrAbove = (fix: string | undefined): boolean => {
    const value = fix === undefined ? undefined : scheme.parse(fix);
    return value !== undefined && installed !== undefined && scheme.compare(value, installed) >= 0;
  };
  const reaches = (release: string): boolean =>
    index.rows(`${releaseSpace({ distro, release })}|${name}`)!
      .some(([, claims]) => claims.some(({ ranges }) => ranges?.some(({ fixed }) => isAtOrAbove(fixed))));
  return candidates.find(reaches) ?? candidates.at(-1)!;
}

function asRpm(candidate: Candidate, hasUnknownEpoch: boolean): Candidate {
  const hasEpoch = EPOCH.test(candidate.version);
  const own = streamOf(candidate.version);
  const line = lineOf(candidate.version);
  // A plain `.el10` may be the first build of any minor release.
  const isOfNoLine = /\.el\d\d(?![\d_])/.test(candidate.version);
  return {
    ...candidate,
    scheme: hasEpoch && !hasUnknownEpoch ? candidate.scheme : RPM_WITHOUT_EPOCH,
    narrow(all: Rule[]): Rule[] {
      if (all.length === 1) return all;
      const rules = isOfNoLine ? all : closest(all, (fix) => Number(lineOf(fix) === line));
      // Module streams, such as Node.js 18 and 20, are each fixed on their own, and errata don't say which they are for.
      const hasStreams = rules.some((rule) => fixOf(rule).includes(".module"));
      return hasStreams ? closest(rules, (fix) => likeness(own, fix)) : rules;
    },
    assumptionFor(rule: Rule): Assumption | undefined {
      const fix = fixOf(rule);
      if (fix.includes(".module") && likeness(own, fix) < 2) return { code: "module_stream" };
      return !hasEpoch && !hasUnknownEpoch && /^[1-9]\d*:/.test(fix) ? { code: "epoch" } : undefined;
    },
  };
}

/** The operator's own rules, and the errata whose fix scores highest. */
function closest(rules: Rule[], score: (fix: string) => number): Rule[] {
  const isSite = ({ claim }: Rule): boolean => claim.source === "site";
  const best = Math.max(...rules.map((rule) => isSite(rule) ? 0 : score(fixOf(rule))));
  return rules.filter((rule) => isSite(rule) || score(fixOf(rule)) === best);
}

/** Builds that get errata of their own: each minor release from 10 on, and Rocky's cloud kernels. */
function lineOf(version: string): string {
  return version.match(/\.el\d\d_\d+|\.cloud/g)?.join("") ?? "";
}

function fixOf({ claim }: Rule): string {
  return claim.ranges?.[0]?.fixed ?? "";
}

function streamOf(version: string): string[] {
  return version.replace(EPOCH, "").split(/[.-]/, 2);
}

/** How many of the first two numbers are the same. */
function likeness([major, minor]: string[], fix: string): number {
  const other = streamOf(fix);
  return other[0] !== major ? 0 : other[1] !== minor ? 1 : 2;
}
