import { isPlainProduct, type Package } from "../../model/mod.ts";
import { ecosystemNamed, ecosystemOfLanguage, squash } from "../../naming/mod.ts";
import type { Identity, MatchContext } from "../candidate.ts";
import { identified, ofEdition, unknownProduct, vendorCandidates } from "../vendor_products.ts";

/** A package that its CPE names. The CPE's target and edition narrow what it can be. */
export function matchCpe(pkg: Package, { index }: MatchContext): Identity | undefined {
  if (!pkg.cpe) return undefined;
  const { edition, target } = pkg.cpe;
  const host = squash(target) === "wordpress"
    ? "wordpress"
    : (ecosystemNamed(target) ?? ecosystemOfLanguage(target))?.name;
  const all = vendorCandidates(index, pkg, { exact: true })
    .filter(({ key }) => host === undefined || isPlainProduct(key) || key.startsWith(`maker:${host}|`));
  const candidates = edition === "*" || edition === "-"
    ? all
    : all.map((candidate) => ({ ...candidate, edition, narrow: ofEdition(edition) }));
  return identified(candidates, pkg) ?? unknownProduct(index, pkg);
}
