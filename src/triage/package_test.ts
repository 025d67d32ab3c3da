/** Whether a package is the one that a person or a document names. */
import { packageOf, sameVersion } from "../inventory/mod.ts";
import type { Package } from "../model/mod.ts";
import { packageId, packageName, parsePurl } from "../naming/mod.ts";

/** `sourcePackage` is the source that matching found, where the inventory gives none. */
export type PackageTest = (pkg: Package, sourcePackage?: string) => boolean;

/** `name` is a purl, or the name of a package or of its source package in any letter case. */
export function packageTest(name: string, version?: string): PackageTest {
  const named = parsePurl(name) && packageOf({ vendor: "", product: "", purl: name });
  const wanted = version ?? named?.version;
  const hasName = named ? isPackage(named) : isNamed(name.toLowerCase());
  const hasVersion = ({ version, listed }: Package): boolean =>
    !wanted || wanted === listed.version || sameVersion(wanted, version);
  return (pkg, sourcePackage) => hasName(pkg, sourcePackage) && hasVersion(pkg);
}

/** Debian's `curl` is not Ubuntu's, though the two have one key. */
function isPackage(named: Package): PackageTest {
  const id = packageId(named.key);
  const distroOf = ({ key, purls }: Package): string =>
    key.kind === "distro" ? parsePurl(purls[0] ?? "")?.namespace.toLowerCase() ?? "" : "";
  const distro = distroOf(named);
  return (pkg) =>
    pkg.key.name === named.key.name && packageId(pkg.key) === id && (!distro || [distro, ""].includes(distroOf(pkg)));
}

function isNamed(name: string): PackageTest {
  return ({ key, listed, product, source }, sourcePackage) =>
    [listed.slug, listed.product, product, source, sourcePackage].some((own) => own?.toLowerCase() === name) ||
    (key.kind === "library" && key.name === packageName(key.ecosystem, name));
}
