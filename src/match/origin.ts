/** Decides whether a component is a distribution's package, and of which release. */
import type { ProductIndex } from "../dataset/mod.ts";
import type { Component } from "../model/mod.ts";
import { type Distro, DISTROS, type PackageFormat, parseRelease, type Release } from "../naming/mod.ts";
import { coveredReleases, type Origin } from "./distribution.ts";
import { formatNamed, type Neighbours, releaseInVersion } from "./release.ts";
import { type Failure, quoted } from "./subject.ts";

/** These share Red Hat's `.el9` mark and, nearly always, its fix versions. */
const ENTERPRISE_LINUX = ["Red Hat", "AlmaLinux", "Rocky Linux"];
const EL_MARKED = new Set([...ENTERPRISE_LINUX, "CentOS", "Oracle Linux"]);
const REVISION = /^(?:\d+:)?\d\S*-r?\d\S*$/;

export interface Surroundings {
  index: ProductIndex;
  neighbours: Neighbours;
}

/** The distribution that `vendor` names, even as a maintainer does (`Debian OpenSSL Team <…>`), or its package format. */
export function namedInVendor(vendor: string): Release | PackageFormat | undefined {
  return parseRelease(vendor) ?? formatNamed(vendor) ??
    parseRelease(/^(?:debian|ubuntu)(?= )/i.exec(vendor)?.[0] ?? "");
}

/** The package format that a version gives away, when its vendor is a maker or is missing. */
export function formatInVersion({ version = "", distro = "" }: Component): PackageFormat | undefined {
  const marked = releaseInVersion(version)?.distro.scheme;
  return marked ?? (REVISION.test(version) ? parseRelease(distro)?.distro.scheme : undefined);
}

/** What is said outright outranks the version's mark, and that outranks what the other components show. */
export function originOf(
  component: Component,
  named: Release | PackageFormat,
  around: Surroundings,
): Origin | Failure {
  const vendor = typeof named === "string" ? undefined : named;
  const format = vendor?.distro.scheme ?? named;
  const written = component.distro?.trim() ?? "";
  // A purl's qualifier may be the bare number.
  const stated = parseRelease(written) ??
    (/^v?\d/.test(written) && vendor ? parseRelease(`${vendor.distro.name} ${written}`) : undefined);
  if (written && !stated && !/^v?\d/.test(written)) {
    return { reason: "no_data", message: `The snapshot has no advisories for the distribution ${quoted(written)}.` };
  }
  const marked = releaseInVersion(component.version ?? "");
  const guesses: string[] = [];
  const distro = stated?.distro ?? (vendor?.release ? vendor.distro : undefined) ??
    (marked?.distro.name === "Ubuntu" ? marked.distro : vendor?.distro) ??
    guessDistro(format as PackageFormat, marked, around, guesses);

  const fits = (other: Release | undefined): other is Release =>
    other !== undefined && other.release !== "" &&
    (other.distro === distro || (EL_MARKED.has(other.distro.name) && EL_MARKED.has(distro.name)));
  const release = [stated, vendor, marked].find(fits)?.release;
  if (release) return { distro, release, guesses };
  const commonest = around.neighbours.commonest(fits)?.release ?? "";
  if (commonest) {
    guesses.push(`the release is unknown, and is taken to be ${distro.name} ${commonest}, like the others'`);
  }
  return { distro, release: commonest, guesses };
}

function guessDistro(
  format: PackageFormat,
  marked: Release | undefined,
  { index, neighbours }: Surroundings,
  guesses: string[],
): Distro {
  const isOfFormat = (distro: Distro): boolean => distro.scheme === format;
  const commonest = neighbours.commonest(({ distro }) => isOfFormat(distro))?.distro;
  // Ubuntu takes some of Debian's packages as they are, mark and all.
  const shown = marked && isOfFormat(marked.distro) && commonest?.name !== "Ubuntu" ? marked.distro : commonest;
  if (shown && shown.name !== "Red Hat") return shown;
  const candidates = DISTROS.filter((distro) =>
    format === "rpm" ? ENTERPRISE_LINUX.includes(distro.name) : isOfFormat(distro)
  );
  const distro = candidates.find((each) => coveredReleases(index, each).size > 0) ?? candidates[0]!;
  if (format !== "apk") guesses.push(`the distribution is unknown, and is taken to be ${distro.name}`);
  return distro;
}
