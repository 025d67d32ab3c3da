import { ecosystemNamed, type PackageFormat, packageName, parseRelease, type Release, squash } from "./ecosystems.ts";
import { vendorNameKey } from "./product_names.ts";

/** What a package is, whatever its version and however an inventory spells it. */
export type PackageKey =
  /** `ecosystem` is OSV's name for the registry, or the purl's type where Redoubt knows no such registry. */
  | { kind: "library"; ecosystem: string; name: string }
  /** The distribution and its release are data, like the version: an upgrade of the system keeps the key. */
  | { kind: "distro"; format: PackageFormat; name: string }
  | { kind: "wordpress"; name: string }
  | { kind: "product"; vendor: string; name: string };

const WORDPRESS_VENDOR = /^(?:wordpress(?:org)?|wp)(?:plugins?|themes?|core)?$/;

/** What scanners put in `vendor` when they know only the package manager. */
const PACKAGE_MANAGERS = new Map<string, PackageFormat>([
  ...["dpkg", "deb", "apt"].map((name) => [name, "dpkg"] as const),
  ...["rpm", "yum", "dnf", "zypper"].map((name) => [name, "rpm"] as const),
  ["apk", "apk"],
]);

/** The distribution that `vendor` names, even as a maintainer does (`Debian OpenSSL Team <…>`), or its package format. */
export function distroInVendor(vendor: string): Release | PackageFormat | undefined {
  return parseRelease(vendor) ?? PACKAGE_MANAGERS.get(squash(vendor)) ??
    parseRelease(/^(?:debian|ubuntu)(?= )/i.exec(vendor)?.[0] ?? "");
}

/** `vendor` is tried as an ecosystem, as a distribution, as WordPress, and as a product's vendor. */
export function packageKeyOf(vendor: string, product: string): PackageKey {
  const ecosystem = ecosystemNamed(vendor)?.name;
  if (ecosystem) return { kind: "library", ecosystem, name: packageName(ecosystem, product) };
  const distro = distroInVendor(vendor);
  if (distro) return distroKey(typeof distro === "string" ? distro : distro.distro.scheme, product);
  if (WORDPRESS_VENDOR.test(squash(vendor))) return { kind: "wordpress", name: product.trim().toLowerCase() };
  return productKeyOf(vendor, product);
}

export function distroKey(format: PackageFormat, name: string): PackageKey {
  return { kind: "distro", format, name: name.trim().toLowerCase() };
}

export function productKeyOf(vendor: string, product: string): PackageKey {
  return { kind: "product", vendor: vendorNameKey(vendor), name: squash(product) || product };
}

/** Equal for equal keys, for maps and database columns. No code takes it apart again. */
export function packageId(key: PackageKey): string {
  return JSON.stringify([key.kind, ownerOf(key), key.name]);
}

/** The key for a reader, such as `PyPI redis`. */
export function describePackageKey(key: PackageKey): string {
  return `${ownerOf(key)} ${key.name}`.trim();
}

function ownerOf(key: PackageKey): string {
  if (key.kind === "library") return key.ecosystem;
  if (key.kind === "distro") return key.format;
  return key.kind === "product" ? key.vendor : "wordpress";
}
