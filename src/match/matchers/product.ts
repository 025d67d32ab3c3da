import type { Package } from "../../model/mod.ts";
import { ecosystemNamed, ecosystemOfLanguage, squash } from "../../naming/mod.ts";
import type { Identity, MatchContext } from "../candidate.ts";
import { advisedCandidates, coverageWarnings, packagesSharingFlaws } from "../ecosystem.ts";
import { identified, unknownProduct, vendorCandidates } from "../vendor_products.ts";

/** A vendor's product, and the package that it is where `vendor` is a language, or a package's group or scope. */
export function matchProduct(pkg: Package, { index }: MatchContext): Identity {
  const { vendor, product } = pkg;
  const products = vendorCandidates(index, pkg);
  const language = ecosystemOfLanguage(vendor);
  const group = vendor.startsWith("@") ? "npm" : /^[a-z]+\.[\w.-]+$/.test(vendor) ? "Maven" : "Packagist";
  const ecosystem = language ?? ecosystemNamed(group)!;
  // Packagist's `elasticsearch/elasticsearch` is a client, and Elastic's product of that name is the server.
  const isOtherProduct = language
    ? ecosystemOfLanguage(product) === language && squash(product) !== "rails"
    : group === "Packagist" && products.length > 0 && !products.some(({ key }) => key.startsWith("maker:Packagist|"));
  const name = language ? product : `${vendor}/${product}`;
  const advised = isOtherProduct ? [] : advisedCandidates(index, ecosystem, { ...pkg, product: name });
  const packages = advised.length > 0 ? advised : packagesSharingFlaws(index, products, pkg);
  const identity = identified([...packages, ...products], pkg);
  if (!identity) return unknownProduct(index, pkg);
  return advised.length > 0 ? { ...identity, warnings: coverageWarnings(index, ecosystem) } : identity;
}
