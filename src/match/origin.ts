/** Decides which distribution and release a package is from. */
import type { CoverageLevel, Package, UncheckedCause } from "../model/mod.ts";
import { type Distro, DISTROS, type PackageFormat, parseRelease, type Release } from "../naming/mod.ts";
import type { MatchContext } from "./candidate.ts";
import { coveredReleases, type Origin } from "./distribution.ts";
import { releaseInVersion } from "./release.ts";

/** These share Red Hat's `.el9` mark and, nearly always, its fix versions. */
const ENTERPRISE_LINUX = ["Red Hat", "AlmaLinux", "Rocky Linux"];
const EL_MARKED = new Set([...ENTERPRISE_LINUX, "CentOS", "Oracle Linux"]);

/**
 * What is said outright comes first. Then comes the system's release package, since old packages outlive an upgrade of
 * the system; then the version's own mark; then what most other packages show.
 */
export function originOf(pkg: Package, named: Release | PackageFormat, context: MatchContext): Origin | UncheckedCause {
  const { hints } = context;
  const vendor = typeof named === "string" ? undefined : named;
  const format = typeof named === "string" ? named : named.distro.scheme;
  const written = pkg.distro?.trim() ?? "";
  // A purl's qualifier may be the bare number.
  const stated = parseRelease(written) ??
    (/^v?\d/.test(written) && vendor ? parseRelease(`${vendor.distro.name} ${written}`) : undefined);
  if (written && !stated && !/^v?\d/.test(written)) return { reason: "no_data", code: "distro", distro: written };

  const marked = releaseInVersion(pkg.version);
  const system = format === "dpkg" ? hints.system : undefined;
  const shown = stated?.distro ?? (vendor?.release ? vendor.distro : undefined) ??
    (marked?.distro.name === "Ubuntu" ? marked.distro : vendor?.distro) ?? system?.distro ??
    distroOfVersions(format, marked, context);
  const distro = shown ?? likeliestDistro(format, context);
  const origin: Origin = { distro, release: "", mayBe: () => true, assumptions: [], warnings: [] };
  if (!shown && format !== "apk") {
    origin.assumptions.push({ code: "distro", distro: distro.name });
    origin.warnings.push({ code: "distro_guessed", distro: distro.name });
  }

  const fits = (other: Release | undefined): other is Release =>
    other !== undefined && other.release !== "" &&
    (other.distro === distro || (EL_MARKED.has(other.distro.name) && EL_MARKED.has(distro.name)));
  const known = [stated, vendor, system, marked].find(fits);
  const found = known ?? hints.commonest(fits);
  if (!found) return origin;
  // SUSE's advisories go by service pack, and "SLES 15" leaves it open.
  if (distro.name === "SUSE" && !found.release.includes(".")) {
    return { ...origin, mayBe: (release) => release.startsWith(`${found.release}.`) };
  }
  const release = `${distro.name} ${found.release}`;
  if (!known) origin.assumptions.push({ code: "release_of_others", release });
  if (!known || known === system) origin.warnings.push({ code: "release_guessed", release });
  const minor = distro.name === "Red Hat" ? /\d+\.\d+/.exec(written || pkg.vendor)?.[0] : undefined;
  const mayBe = known
    ? undefined
    : (other: string) => !!hints.commonest((each) => fits(each) && each.release === other);
  return { ...origin, release: found.release, minor, mayBe };
}

/** The distribution that this version's mark, or those of the others, show. `.el9` is the mark of several. */
function distroOfVersions(
  format: PackageFormat,
  marked: Release | undefined,
  { hints }: MatchContext,
): Distro | undefined {
  const commonest = hints.commonest(({ distro }) => distro.scheme === format)?.distro;
  // Ubuntu takes some of Debian's packages as they are, mark and all.
  const shown = marked?.distro.scheme === format && commonest?.name !== "Ubuntu" ? marked.distro : commonest;
  return shown?.name === "Red Hat" ? undefined : shown;
}

function likeliestDistro(format: PackageFormat, { index }: MatchContext): Distro {
  const distros = DISTROS.filter(({ name, scheme }) =>
    format === "rpm" ? ENTERPRISE_LINUX.includes(name) : scheme === format
  );
  const having = (level: CoverageLevel): Distro | undefined =>
    distros.find((distro) => [...coveredReleases(index, distro).values()].includes(level));
  return having("full") ?? having("thin") ?? distros[0]!;
}
