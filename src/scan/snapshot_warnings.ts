import { isVendorSpace, type Package, type Warning } from "../model/mod.ts";
import { type PackageKey, schemeOfSpace } from "../naming/mod.ts";

/** The snapshot's warnings that bear on these packages. One that names no name space bears on every scan. */
export function warningsFor(packages: Package[], warnings: Warning[]): Warning[] {
  return warnings.filter((warning) => {
    if (!("spaces" in warning) || warning.spaces.length === 0) return true;
    const tests = warning.spaces.map(lookedUpIn);
    return packages.some(({ key }) => tests.some((test) => test(key)));
  });
}

function lookedUpIn(space: string): (key: PackageKey) => boolean {
  if (isVendorSpace(space)) return ({ kind }) => kind === "product" || kind === "wordpress";
  if (!space.includes(":")) return (key) => key.kind === "library" && key.ecosystem === space;
  const format = schemeOfSpace(space);
  return (key) => key.kind === "distro" ? key.format === format : key.kind === "product" && format === "generic";
}
