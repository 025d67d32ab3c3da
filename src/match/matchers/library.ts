import type { Package } from "../../model/mod.ts";
import { ecosystemNamed } from "../../naming/mod.ts";
import { type Identity, isUnchecked, type MatchContext } from "../candidate.ts";
import { identifyInEcosystem } from "../ecosystem.ts";
import { identified, vendorCandidates } from "../vendor_products.ts";

/** A package of a registry such as npm. */
export function matchLibrary(pkg: Package, { index }: MatchContext): Identity | undefined {
  if (pkg.key.kind !== "library") return undefined;
  const ecosystem = ecosystemNamed(pkg.key.ecosystem);
  if (!ecosystem) return { reason: "no_data", code: "package_type", type: pkg.key.ecosystem };
  const identity = identifyInEcosystem(index, ecosystem, pkg);
  // RubyGems, Composer and Go are also products, from vendors of the same name.
  const isItself = pkg.namedBy === "text" && ecosystemNamed(pkg.product) === ecosystem;
  return (isItself && isUnchecked(identity) ? identified(vendorCandidates(index, pkg), pkg) : undefined) ?? identity;
}
