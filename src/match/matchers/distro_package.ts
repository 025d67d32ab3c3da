import type { Package } from "../../model/mod.ts";
import { distroInVendor, type PackageFormat, type Release } from "../../naming/mod.ts";
import { type Identity, isUnchecked, type MatchContext } from "../candidate.ts";
import { isNoVendor } from "../display_name.ts";
import { identifyInDistro } from "../distribution.ts";
import { originOf } from "../origin.ts";
import { withRedHatsFixes } from "../rebuilds.ts";
import { formatInVersion } from "../release.ts";
import { identified, vendorCandidates } from "../vendor_products.ts";

/** A Linux distribution's package: one whose vendor, version or neighbours say so. */
export function matchDistroPackage(pkg: Package, context: MatchContext): Identity | undefined {
  const { named, format } = formatOf(pkg, context);
  if (!format) return undefined;
  const origin = originOf(pkg, format, context);
  const identity = "reason" in origin
    ? origin
    : withRedHatsFixes(identifyInDistro(context, origin, pkg), origin, pkg, context);
  if (!isUnchecked(identity) || pkg.namedBy === "purl") return identity;
  // Red Hat and Canonical are vendors too, of things whose versions are no package's.
  const isProduct = !named || (typeof named !== "string" && !named.release && !pkg.distro && !/-/.test(pkg.version));
  return (isProduct ? identified(vendorCandidates(context.index, pkg), pkg) : undefined) ?? identity;
}

/** The release of the system that a distribution's package is on, whatever the mark in its own version. */
export function systemReleaseOf(pkg: Package, context: MatchContext): Release | undefined {
  const { format } = formatOf(pkg, context);
  const origin = format && originOf({ ...pkg, version: "" }, format, context);
  return origin && !("reason" in origin) ? origin : undefined;
}

function formatOf(pkg: Package, context: MatchContext): Partial<Record<"named" | "format", Release | PackageFormat>> {
  const named = pkg.key.kind === "distro" ? distroInVendor(pkg.vendor) ?? pkg.key.format : undefined;
  const format = named ?? formatInVersion(pkg) ?? (isNoVendor(pkg.vendor) ? impliedFormat(pkg, context) : undefined);
  return { named, format };
}

/** With no vendor, a stated release, or a revision among a distribution's packages, makes it a package. */
function impliedFormat({ distro, version }: Package, { hints }: MatchContext): Release | PackageFormat | undefined {
  if (distro) return distroInVendor(distro);
  if (/-r\d+$/.test(version)) return "apk";
  return /-\d/.test(version) ? hints.commonest(() => true)?.distro.scheme : undefined;
}
