/** Distributions' advisories mostly name source packages, and inventories mostly name binary ones. */
import type { ProductIndex, ProductRows, SourcePackage } from "../dataset/mod.ts";
import { type Assumption, type Package, rowKey } from "../model/mod.ts";
import { type Release, releaseSpace, ubuntuBinaryName } from "../naming/mod.ts";
import type { Candidate, MatchContext } from "./candidate.ts";
import { releaseInVersion } from "./release.ts";

/** A package under the name that the distribution's advisories have for it. */
export interface AdvisedPackage {
  name: string;
  /** Undefined where the source is versioned apart from the binary, and the two can't be related. */
  version: string | undefined;
  /** An rpm's source package, whose epoch no inventory has: `mod_ssl` has 1, and is built from `httpd`, which has 0. */
  hasUnknownEpoch?: boolean;
  /** For an rpm, whose `name` may be a binary's: its source package, or `""`. */
  source?: string;
  assumption?: Assumption;
}

const ARCHITECTURE = /\.(?:x86_64|aarch64|noarch|i[36]86|ppc64le|s390x|src)$/;
const REBUILD = /\+b\d+$/;
const KERNEL_BINARY = /^linux-(?:image|headers|modules|kbuild)-\d/;
const SUBPACKAGE = /-(?:dev|doc|libs?|utils|static|dbg|openrc|common|client|server|tools|lang|pyc)$/;
const RPM_SUBPACKAGE =
  /-(?:devel|libs?|utils|common|clients?|server|tools|core|minimal|headers|modules(?:-core|-extra)?)$/;

const ABI_STEPS = [0, 1, -1, 2, -2];

/** Every release has these, and no advisory has ever listed them, so they show that a package index was read. */
const IN_EVERY_INDEX = ["base-passwd", "alpine-keys"];

/** A package's names and versions, as advisories spell them. What was not sent is `""`. */
interface Binary {
  name: string;
  version: string;
  source: string;
  sourceVersion: string;
}

/** The packages, among those that the distribution's advisories name, that a package is or was built from. */
export function packagesOf(index: ProductIndex, release: Release, pkg: Package): AdvisedPackage[] {
  const binary = binaryOf(pkg, release);
  return release.distro.scheme === "rpm" ? rpmPackages(index, release, binary) : sourcePackages(index, release, binary);
}

/** Whether it is the distribution's own package, and advisories would be found under the names that it came with. */
export function isSourceKnown({ index, hints }: MatchContext, release: Release, pkg: Package): boolean {
  const { name, version, source } = binaryOf(pkg, release);
  const { distro } = release;
  if (distro.scheme === "rpm") {
    if (distro.name.includes("SUSE")) return true;
    const hasMark = releaseInVersion(version)?.distro.scheme === "rpm";
    return hasMark && (distro.name !== "Rocky Linux" || !!(source || rpmSource(index, release, name)));
  }
  if (source !== "" && source !== name) return true;
  const isListed = (binary: string): boolean =>
    [releaseSpace(release), distro.name].some((space) => index.sourcePackages(space, binary).length > 0);
  // What the release's index lacks is a third party's, such as a browser from its vendor.
  return isListed(name) || (!IN_EVERY_INDEX.some(isListed) && (source !== "" || hints.givesSources));
}

function binaryOf(pkg: Package, { distro }: Release): Binary {
  const isRpm = distro.scheme === "rpm";
  const plain = (text = ""): string =>
    isRpm ? text.trim().replace(ARCHITECTURE, "").replace(/^\(none\):/, "0:") : text.trim().replace(REBUILD, "");
  return {
    name: rowKey(plain(pkg.product).toLowerCase().replace(/:[a-z0-9]+$/, "")),
    version: plain(pkg.version),
    source: rowKey(pkg.source?.trim().toLowerCase() ?? ""),
    sourceVersion: plain(pkg.sourceVersion),
  };
}

/** With no release, whether any release's advisories name it. */
function isNamedIn(index: ProductIndex, { distro, release }: Release, name: string): boolean {
  const releases = index.releasesNaming(distro.name, name);
  return release ? releases.includes(release) : releases.length > 0;
}

/** Errata name each binary package, except Rocky's, which name only sources. Red Hat's VEX names either. */
function rpmPackages(index: ProductIndex, release: Release, binary: Binary): AdvisedPackage[] {
  const { name, version } = binary;
  const source = binary.source || rpmSource(index, release, name);
  const own = { name, version, source };
  const built = { name: source, version: binary.sourceVersion || version, hasUnknownEpoch: true };
  const isRocky = release.distro.name === "Rocky Linux";
  const guessed = { ...guessedParent(binary, RPM_SUBPACKAGE), hasUnknownEpoch: true };
  const choices: AdvisedPackage[] = source && source !== name
    ? (isRocky ? [built] : [own, built])
    : isRocky && !source
    ? [{ name, version }, guessed]
    : [own];
  // `kernel-rt-core` came from `kernel-rt` and later from `kernel`, and what is said of both is not repeated for it.
  if (release.distro.name === "Red Hat" && (!source || name.startsWith(`${source}-`))) {
    for (const [other] of index.sourcePackages(releaseSpace(release), name)) {
      if (other !== source && name.startsWith(`${other}-`)) choices.push({ ...built, name: other, source });
    }
  }
  const named = choices.filter((each) => isNamedIn(index, release, each.name));
  // `python3` is a source in Rocky Linux 8 and a binary of `python3.9` in 9, where silence on it means nothing.
  if (isRocky && !source) return named.slice(0, 1);
  return named.length > 0 ? named : choices.filter((each) => isNamedIn(index, { ...release, release: "" }, each.name));
}

/** Red Hat's VEX shows what its binaries are built from, and its rebuilds have the same packages. */
function rpmSource(index: ProductIndex, { distro, release }: Release, name: string): string {
  const sources = distro.name.includes("SUSE") ? [] : index.sourcePackages(`Red Hat:${release}`, name);
  return sources.length === 1 ? sources[0]![0] : "";
}

function sourcePackages(index: ProductIndex, release: Release, binary: Binary): AdvisedPackage[] {
  const { distro } = release;
  const { name, version, source } = binary;
  const isNamed = (candidate: AdvisedPackage): boolean => isNamedIn(index, { distro, release: "" }, candidate.name);
  const lookUp = distro.name === "Ubuntu" ? ubuntuSources : indexedSources;
  const built = source && binary.sourceVersion ? [] : lookUp(index, release, name);
  const pairsOf = (from: string): SourcePackage[] => built.filter(([each]) => each === from);
  const sources = source
    ? [{
      name: source,
      version: binary.sourceVersion || impliedVersion(index, release, { ...binary, pairs: pairsOf(source) }),
    }]
    : [...new Set(built.map(([from]) => from))]
      .map((from) => ({ name: from, version: sourceVersion(version, pairsOf(from)) }));

  // A signed kernel is built from a wrapper, with the version of the kernel inside.
  const wrapper = sources.find((each) => each.name.startsWith("linux-signed"))?.name;
  if (wrapper) return [{ name: wrapper.replace(/-signed|-(?:amd64|arm64|i386)$/g, ""), version }].filter(isNamed);
  if (sources.length === 0 && distro.name === "Debian" && KERNEL_BINARY.test(name)) {
    return [{ name: "linux", version }].filter(isNamed);
  }
  const guessed = sources.length > 0
    ? []
    : distro.scheme === "apk"
    ? [guessedParent(binary, SUBPACKAGE)]
    : guessedLibrary(index, binary);
  const choices: AdvisedPackage[][] = source ? [sources] : [sources, [{ name, version }], guessed];
  return choices.map((each) => each.filter(isNamed)).find(isFound) ?? [];
}

/** A binary's source changes between releases, so other releases, and then Debian, are only a fallback. */
function ubuntuSources(index: ProductIndex, release: Release, name: string): SourcePackage[] {
  const own = index.sourcePackages(releaseSpace(release), ubuntuBinaryName(name));
  if (own.length > 0 || (release.release && isNamedIn(index, release, name))) return own;
  // One kernel is `linux` in its own release and `linux-hwe-5.15` in the one before.
  if (release.release && KERNEL_BINARY.test(name)) return [];
  const others = inAnyRelease(index, "Ubuntu", ubuntuBinaryName(name));
  return others.length > 0 || KERNEL_BINARY.test(name) ? others : inAnyRelease(index, "Debian", name);
}

function indexedSources(index: ProductIndex, release: Release, name: string): SourcePackage[] {
  const own = index.sourcePackages(releaseSpace(release), name);
  return own.length > 0 ? own : inAnyRelease(index, release.distro.name, name);
}

function inAnyRelease(index: ProductIndex, distro: string, name: string): SourcePackage[] {
  const spaces = [distro, ...index.coverage.keys()].filter((space) => space.split(":")[0] === distro);
  return spaces.flatMap((space) => index.sourcePackages(space, name));
}

function guessedParent({ name, version }: Binary, suffix: RegExp): AdvisedPackage {
  const parent = name.replace(suffix, "");
  return { name: parent, version, assumption: { code: "source_package", binary: name, source: parent } };
}

/**
 * A library's binary is named for its ABI, so another release's index has it under another number: `libssl1.1` is
 * `libssl3`, and later `libssl3t64`. Some are named for their source, as `libpython3.9-minimal` is.
 */
function guessedLibrary(index: ProductIndex, { name, version }: Binary): AdvisedPackage[] {
  const [, stem, abi, rest = ""] = /^lib(.+?)([\d.]*\d)(?:t64)?(-[a-z]+)?$/.exec(name) ?? [];
  if (stem === undefined) return [];
  const around = ABI_STEPS.map((step) => `lib${stem}${parseInt(abi!) + step}${rest}`);
  const built = around.map((other) => inAnyRelease(index, "Debian", other)).find((each) => each.length > 0) ?? [];
  // A source that is versioned apart from its binary can't be compared on a guess.
  const sources = new Set([stem + abi, ...built.flatMap(([source, apart]) => apart ? [] : source)]);
  return Array.from(sources, (source) => (
    { name: source, version, assumption: { code: "source_package", binary: name, source } }
  ));
}

function isFound(packages: AdvisedPackage[]): boolean {
  return packages.length > 0;
}

/** A source that is sent with no version has the binary's, unless the index or the source's fixes show otherwise. */
function impliedVersion(
  index: ProductIndex,
  release: Release,
  { name, version, source, pairs }: Binary & { pairs: SourcePackage[] },
): string | undefined {
  const epoch = epochOf(version);
  const fitting = pairs.filter(([, listed]) => listed === undefined || epochOf(listed) === epoch);
  if (fitting.length > 0) return sourceVersion(version, fitting);
  if (epoch === 0 || source === name) return version;
  // A higher epoch than any fix's would clear every flaw.
  const { distro } = release;
  const fixes = fixesIn(
    (release.release ? [release.release] : index.releasesNaming(distro.name, source))
      .flatMap((each) => index.rows(`${releaseSpace({ distro, release: each })}|${source}`) ?? []),
  );
  return fixes.length > 0 && fixes.every((fix) => epochOf(fix) < epoch) ? undefined : version;
}

function fixesIn(rows: ProductRows): string[] {
  const fixes: string[] = [];
  for (const [, claims] of rows) {
    for (const { ranges = [] } of claims) for (const { fixed } of ranges) if (fixed) fixes.push(fixed);
  }
  return fixes;
}

/** Few packages have an epoch, and each version that is scanned asks. */
const haveEpochs = new WeakMap<ProductRows, boolean>();

/**
 * Some tools drop a Debian version's epoch, and it then looks older than any fix. Where the release's fixes have that very
 * upstream version only under one epoch, it is given back.
 */
export function withDroppedEpoch(candidate: Candidate): Candidate {
  const { rows } = candidate;
  if (!haveEpochs.has(rows)) haveEpochs.set(rows, fixesIn(rows).some((fix) => fix.includes(":")));
  if (!haveEpochs.get(rows)) return candidate;
  const { epoch, upstream } = partsOf(candidate.version);
  if (epoch !== "") return candidate;
  const same = fixesIn(rows).map(partsOf).filter((fix) => fix.upstream === upstream);
  const [dropped, other] = new Set(same.map((fix) => fix.epoch));
  if (!dropped || other !== undefined) return candidate;
  return {
    ...candidate,
    version: dropped + candidate.version,
    assumptions: [...candidate.assumptions, { code: "epoch" }],
  };
}

function epochOf(version: string): number {
  return parseInt(partsOf(version).epoch || "0");
}

/** The index gives one pair, such as `dmsetup 2:1.02.185-2` from `lvm2 2.03.16-2`, from which others may follow. */
function sourceVersion(installed: string, pairs: SourcePackage[]): string | undefined {
  const exact = pairs.find(([, binary]) => binary === installed);
  if (exact) return exact[2];
  for (const [, binary, source] of pairs) {
    if (binary === undefined || source === undefined) continue;
    const [own, listed, origin] = [installed, binary, source].map(partsOf) as [Parts, Parts, Parts];
    if (listed.upstream === origin.upstream) return origin.epoch + own.upstream + own.revision;
    if (own.upstream === listed.upstream && listed.revision === origin.revision) {
      return origin.epoch + origin.upstream + own.revision;
    }
  }
  return installed === "" || pairs.some(([, binary]) => binary === undefined) ? installed : undefined;
}

type Parts = Record<"epoch" | "upstream" | "revision", string>;

function partsOf(version: string): Parts {
  const epoch = /^\d+:/.exec(version)?.[0] ?? "";
  const hyphen = version.includes("-") ? version.lastIndexOf("-") : version.length;
  return { epoch, upstream: version.slice(epoch.length, hyphen), revision: version.slice(hyphen) };
}
