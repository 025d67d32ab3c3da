import type { ProductIndex, ProductRows } from "../dataset/mod.ts";
import { type Assumption, type CoverageLevel, coverageLevel, type Package, type Warning } from "../model/mod.ts";
import { type Distro, type Release, releaseSpace } from "../naming/mod.ts";
import { SCHEMES } from "../versions/mod.ts";
import { assuming, type Candidate, type Identified, type Identity, type MatchContext } from "./candidate.ts";
import { isLargeOnBranch } from "./leading_name.ts";
import { isOfOtherBuilder } from "./other_builders.ts";
import { flawsAfter, likeliestRelease, mayHaveShipped, rowsIn } from "./other_releases.ts";
import { byAge } from "./release.ts";
import { flawsIn, onlyFlaws } from "./rows.ts";
import { asRpm, narrowedTogether, withWholeEpochs } from "./rpm_streams.ts";
import { type AdvisedPackage, isSourceKnown, packagesOf, withDroppedEpoch } from "./source_package.ts";
import { onlyBounded, productsOfName, upstreamProducts } from "./upstream.ts";

/** Debian's `php` at `2:8.2+93` holds no code, and only depends on the default series. */
const METAPACKAGE = /\+\d+$/;

/** A distribution, its release if that is known, and what had to be assumed to get them. */
export interface Origin extends Release {
  /** Where the release is unknown or a guess: whether it could be this one. */
  mayBe?(release: string): boolean;
  /** Red Hat's minor release, such as `9.2`. */
  minor?: string;
  assumptions: Assumption[];
  warnings: Warning[];
}

/** One package, and where it is looked up. */
interface Lookup {
  index: ProductIndex;
  origin: Origin;
  pkg: Package;
  packages: AdvisedPackage[];
}

/** A distribution's package, by that distribution's word: upstream ranges know nothing of its backports. */
export function identifyInDistro(context: MatchContext, stated: Origin, pkg: Package): Identity {
  const { index } = context;
  const { distro } = stated;
  const covered = coveredReleases(index, distro);
  if (stated.release ? !covered.has(stated.release) : ![...covered.keys()].some((each) => stated.mayBe!(each))) {
    return { reason: "no_data", code: "release", release: titleOf(stated) };
  }
  if (distro.name === "Ubuntu" && /fips/i.test(pkg.version)) return { reason: "no_data", code: "ubuntu_fips" };
  const packages = packagesOf(index, stated, pkg);
  const origin = packages.length > 0 ? withRelease(index, stated, packages[0]!) : undefined;
  if (!origin) return identifyUnnamed(context, stated, pkg);
  const unrelated = packages.find(({ name, version }) =>
    version === undefined && rowsIn(index, distro, origin.release, name).length > 0
  );
  if (unrelated) return { reason: "version_not_comparable", code: "source_version", source: unrelated.name };

  const lookup: Lookup = { index, origin, pkg, packages: packages.filter(({ version }) => version !== undefined) };
  const candidates = candidatesIn(lookup, origin.release);
  const gap = candidates.length > 0 || isOfOtherBuilder(pkg) ? undefined : gapIn(index, origin);
  if (gap) return gap;
  const warnings = [...origin.warnings, ...coverageWarnings(index, origin)];
  // A clean result on a guess needs saying as much as a finding does.
  if (packages.some(({ assumption }) => assumption)) warnings.push({ code: "source_guessed", distro: distro.name });
  const identity = { candidates, doubtful: doubtfulReleases(lookup, candidates), warnings };
  if (isOfOtherBuilder(pkg)) return ofOtherBuilder(lookup, identity);
  if (distro.name !== "Alpine") return identity;
  const assumption: Assumption = { code: "upstream_range", distro: distro.name };
  return { ...identity, upstream: upstreamOf(lookup).map((each) => assuming(onlyBounded(each), assumption)) };
}

/** No advisory names it. A tool does not misspell, so that is clear if its source would have been recognised. */
function identifyUnnamed(context: MatchContext, origin: Origin, pkg: Package): Identity {
  const { index } = context;
  const { distro, release, assumptions } = origin;
  if (isOfOtherBuilder(pkg)) {
    const name = pkg.source || pkg.product;
    return asUpstream(productsOfName(index, pkg, { anySeries: true }), pkg, origin) ??
      { reason: "unknown_product", code: "other_builder", distro: distro.name, name };
  }
  const gap = release ? gapIn(index, origin) : undefined;
  if (gap) return gap;
  const isExact = pkg.namedBy === "purl" && release !== "" && !assumptions.some(({ code }) => code === "distro");
  const isKnown = isExact && isSourceKnown(context, origin, pkg);
  // Unless its supplier or the release's index shows otherwise, it may be a third party's build of a well-known product.
  const isOwn = isKnown && (distro.scheme !== "rpm" || !!pkg.listed.supplier);
  const products = isOwn || METAPACKAGE.test(pkg.version) ? [] : productsOfName(index, pkg);
  const doubtful = isLargeOnBranch(products) ? products.map(onlyBounded) : [];
  if (isKnown) return { candidates: [], doubtful, warnings: [...origin.warnings, ...coverageWarnings(index, origin)] };
  const [name, needsSource] = [pkg.source || pkg.product, distro.name === "Rocky Linux" && !pkg.source];
  const cause = { reason: "unknown_product", code: "distro_package", distro: distro.name, name, needsSource } as const;
  return doubtful.length > 0 ? { candidates: [], doubtful, incomplete: cause } : cause;
}

/** A product that only its name ties to the package. */
function asUpstream(products: Candidate[], pkg: Package, { distro: { name: distro } }: Origin): Identified | undefined {
  if (products.length === 0) return undefined;
  return {
    candidates: products.map((each) => assuming(each, { code: "other_builder", distro })),
    warnings: [{ code: "judged_as_upstream", slug: pkg.product, distro }],
  };
}

/** Why the release's silence proves nothing. */
function gapIn(index: ProductIndex, origin: Origin): Identity | undefined {
  const release = titleOf(origin);
  if (index.lastYearOf(releaseSpace(origin))) return { reason: "no_data", code: "ended_release", release };
  const isFull = coveredReleases(index, origin.distro).get(origin.release) === "full";
  return isFull ? undefined : { reason: "no_data", code: "partly_covered", release };
}

function coverageWarnings(index: ProductIndex, origin: Origin): Warning[] {
  const [space, release, { name, scheme }] = [releaseSpace(origin), titleOf(origin), origin.distro];
  const { records = 0, errata = 0 } = index.coverage.get(space) ?? {};
  const warnings: Warning[] = [];
  if (index.lastYearOf(space)) warnings.push({ code: "ended_release", release });
  else if (coveredReleases(index, origin.distro).get(origin.release) === "thin") {
    warnings.push({ code: "thin_release", release });
  }
  // A publisher's whole VEX restates every erratum, though mostly once for all the binaries of a source.
  if (name === "Alpine" || (scheme === "rpm" && 10 * records < errata)) {
    warnings.push({ code: "only_fixes", distro: name });
  }
  return warnings;
}

/** Undefined if no release that it may be names the package. */
function withRelease(index: ProductIndex, origin: Origin, advised: AdvisedPackage): Origin | undefined {
  if (origin.release) return origin;
  const { distro } = origin;
  const releases = index.releasesNaming(distro.name, advised.name).filter((each) => origin.mayBe!(each));
  const release = likeliestRelease(index, distro, advised, releases);
  return release === undefined ? undefined : {
    ...origin,
    release,
    assumptions: [...origin.assumptions, { code: "release_of_version", release: titleOf({ distro, release }) }],
    warnings: [...origin.warnings, { code: "releases_guessed", distro: distro.name }],
  };
}

function candidatesIn({ index, origin, pkg, packages }: Lookup, release: string): Candidate[] {
  const { distro, minor } = origin;
  const candidates: Candidate[] = [];
  for (const { name, version = "", source = name, hasUnknownEpoch, assumption } of packages) {
    const key = `${releaseSpace({ distro, release })}|${name}`;
    const rows = index.rows(key);
    if (!rows) continue;
    const assumptions = assumption ? [...origin.assumptions, assumption] : origin.assumptions;
    const plain = {
      key,
      rows,
      version,
      scheme: SCHEMES[distro.scheme],
      assumptions,
      sourcePackage: source || undefined,
    };
    if (distro.scheme !== "rpm") candidates.push(distro.scheme === "dpkg" ? withDroppedEpoch(plain) : plain);
    else {
      const whole = distro.name === "Rocky Linux" ? withWholeEpochs(plain, pkg.version) : plain;
      candidates.push(asRpm(whole, { hasUnknownEpoch, minor, module: pkg.module }));
    }
  }
  return distro.scheme === "rpm" && candidates.length > 1 ? narrowedTogether(candidates) : candidates;
}

/** The releases that it may be of instead and, if its own has ended, the later ones for the flaws that came after. */
function doubtfulReleases(lookup: Lookup, own: Candidate[]): Candidate[] {
  const { index, origin } = lookup;
  const lastYear = index.lastYearOf(releaseSpace(origin));
  if (!origin.mayBe && !lastYear) return [];
  const known = flawsIn(own.flatMap(({ rows }) => rows));
  const others = [...coveredReleases(index, origin.distro).keys()].filter((release) => release !== origin.release);
  return others.flatMap((release) => {
    const isLater = byAge(release, origin.release) > 0;
    const rowsOf = ({ rows, version }: Candidate): ProductRows => {
      if (origin.mayBe?.(release) && mayHaveShipped(rows, origin.distro, version)) {
        // An older release's open flaw says nothing of a version that a newer release has judged.
        return isLater ? rows : onlyFlaws(rows, (flaw) => !known.has(flaw));
      }
      return lastYear && isLater ? flawsAfter(lastYear, rows, known) : [];
    };
    return candidatesIn(lookup, release).map((each) => ({ ...each, rows: rowsOf(each) }));
  }).filter(({ rows }) => rows.length > 0);
}

/** NodeSource's `nodejs` is upstream's code as released, and has none of the distribution's fixes or versions. */
function ofOtherBuilder(lookup: Lookup, identity: Required<Pick<Identified, "candidates" | "warnings">>): Identified {
  const [slug, distro] = [lookup.pkg.product, lookup.origin.distro.name];
  const upstream = upstreamOf(lookup);
  if (upstream.length === 0) {
    const doubtful = backportedFrom(lookup);
    if (doubtful.length > 0) return { ...identity, doubtful };
    return {
      ...identity,
      candidates: identity.candidates.map((each) => assuming(each, { code: "other_builder", distro })),
      incomplete: { reason: "no_data", code: "other_builder", distro },
    };
  }
  const known = flawsIn(upstream.flatMap(({ rows }) => rows));
  return {
    candidates: upstream,
    doubtful: identity.candidates.map((each) => ({ ...each, rows: onlyFlaws(each.rows, (flaw) => !known.has(flaw)) })),
    warnings: [{ code: "judged_as_upstream", slug, distro }],
  };
}

/** A backport is the next release's package, rebuilt. */
function backportedFrom(lookup: Lookup): Candidate[] {
  const { index, origin: { distro, release }, pkg } = lookup;
  if (!pkg.version.includes("~bpo")) return [];
  const next = [...coveredReleases(index, distro).keys()].sort(byAge).find((other) => byAge(other, release) > 0);
  const candidates = next ? candidatesIn(lookup, next) : [];
  return candidates.map((each) => ({ ...each, version: each.version.replace(/~bpo.*/, "") }));
}

function upstreamOf({ index, origin: { distro, release }, pkg, packages }: Lookup): Candidate[] {
  const { name, version = pkg.version, source = name } = packages.at(-1) ?? { name: "" };
  const newest = index.releasesNaming(distro.name, name).toSorted(byAge).at(-1) ?? release;
  const rows = [release, newest].flatMap((each) => rowsIn(index, distro, each, name));
  return upstreamProducts(index, { name, version, rows }, pkg)
    .map((each) => ({ ...each, sourcePackage: source || undefined }));
}

function titleOf({ distro, release }: Release): string {
  return `${distro.name} ${release}`.trim();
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
