import { type MatchContext, systemReleaseOf } from "../match/mod.ts";
import { isVendorSpace, type Package, type Warning } from "../model/mod.ts";
import { type PackageKey, releaseSpace, schemeOfSpace } from "../naming/mod.ts";

/** The snapshot's warnings that bear on these packages. One that names no name space bears on every scan. */
export function warningsFor(packages: Package[], warnings: Warning[], context: MatchContext): Warning[] {
  let systems: Set<string> | undefined;
  return warnings.filter((warning) => {
    if (warning.code === "quiet_space") return (systems ??= spacesOf(packages, context)).has(warning.spaces[0]!);
    if (!("spaces" in warning) || warning.spaces.length === 0) return true;
    const tests = warning.spaces.map(lookedUpIn);
    return packages.some(({ key }) => tests.some((test) => test(key)));
  });
}

/** The ecosystems of the libraries, and the releases of the systems. */
function spacesOf(packages: Package[], context: MatchContext): Set<string> {
  const [spaces, origins] = [new Set<string>(), new Set<string>()];
  for (const pkg of packages) {
    if (pkg.key.kind === "library") spaces.add(pkg.key.ecosystem);
    else if (origins.size < origins.add(`${pkg.key.kind} ${pkg.vendor} ${pkg.distro}`).size) {
      const release = systemReleaseOf(pkg, context);
      if (release) spaces.add(releaseSpace(release));
    }
  }
  return spaces;
}

function lookedUpIn(space: string): (key: PackageKey) => boolean {
  if (isVendorSpace(space)) return ({ kind }) => kind === "product" || kind === "wordpress";
  if (!space.includes(":")) return (key) => key.kind === "library" && key.ecosystem === space;
  const format = schemeOfSpace(space);
  return (key) => key.kind === "distro" ? key.format === format : key.kind === "product" && format === "generic";
}
