import type { ProductIndex } from "../dataset/mod.ts";
import { type Assumption, coverageLevel, type Package, rowKey, VENDOR_SPACE, type Warning } from "../model/mod.ts";
import { type Ecosystem, ecosystemNamed, packageName, squash } from "../naming/mod.ts";
import { SCHEMES } from "../versions/mod.ts";
import { assuming, type Candidate, type Identity } from "./candidate.ts";

/** Those where a package's name is one word, as a product's is. */
const FLAT_REGISTRIES = ["PyPI", "npm", "RubyGems", "crates.io"].map((name) => ecosystemNamed(name)!);
const LEAST_SHARED = 3;

/** A package of a registry, by its advisories; or, where they don't know it, by CPE names marked as that registry's. */
export function identifyInEcosystem(index: ProductIndex, ecosystem: Ecosystem, pkg: Package): Identity {
  const name = packageName(ecosystem.name, pkg.product);
  const guess: Assumption = { code: "same_name_as_product", ecosystem: ecosystem.name };
  const candidates = productsOfPackage(index, ecosystem, name)
    .flatMap((key) => candidateOf(index, key, { ecosystem, pkg, assumptions: [guess] }));
  const advised = advisedCandidates(index, ecosystem, pkg);
  if (advised.length > 0) {
    return { candidates: advised, unconfirmed: candidates, warnings: coverageWarnings(index, ecosystem) };
  }

  const hasAdvisories = coverageLevel(index.coverage, ecosystem.name) !== "none";
  if (candidates.length > 0) {
    const onlyCpe: Warning = { code: "only_cpe_data", ecosystem: ecosystem.name };
    return { candidates, warnings: hasAdvisories ? coverageWarnings(index, ecosystem) : [onlyCpe] };
  }
  return hasAdvisories
    ? { reason: "unknown_product", code: "library", ecosystem: ecosystem.name, name }
    : { reason: "no_data", code: "ecosystem", ecosystem: ecosystem.name };
}

/** An overlay can name a package, and so can another ecosystem's export, in an advisory that spans both. */
export function coverageWarnings(index: ProductIndex, { name }: Ecosystem): Warning[] {
  if (coverageLevel(index.coverage, name) === "full") return [];
  return [{ code: "thin_ecosystem", ecosystem: name, records: index.coverage.get(name)?.records ?? 0 }];
}

/** The package, if its ecosystem's advisories name it. */
export function advisedCandidates(index: ProductIndex, ecosystem: Ecosystem, pkg: Package): Candidate[] {
  const key = rowKey(ecosystem.name, packageName(ecosystem.name, pkg.product));
  return candidateOf(index, key, { ecosystem, pkg, assumptions: [] });
}

/**
 * The packages that a vendor's product also is: those of its name that have its CVEs. Django is PyPI's `django`, whose
 * advisories are more exact than CPE ranges; Redis has none of the CVEs of PyPI's `redis`.
 */
export function packagesSharingFlaws(index: ProductIndex, products: Candidate[], pkg: Package): Candidate[] {
  if (products.length === 0) return [];
  const guess: Assumption = { code: "same_flaws_as_package" };
  return FLAT_REGISTRIES.flatMap((ecosystem) => advisedCandidates(index, ecosystem, pkg)).filter(({ rows }) => {
    const cves = new Set(rows.flatMap(([, claims]) => claims[0]!.cves ?? []));
    const shared = new Set(products.flatMap((product) => product.rows.map(([id]) => id).filter((id) => cves.has(id))));
    return shared.size >= Math.max(LEAST_SHARED, cves.size / 4);
  }).slice(0, 1).map((candidate) => assuming(candidate, guess));
}

function candidateOf(
  index: ProductIndex,
  key: string,
  { ecosystem, pkg, assumptions }: { ecosystem: Ecosystem; pkg: Package; assumptions: Assumption[] },
): Candidate[] {
  const rows = index.rows(key);
  return rows ? [{ key, rows, scheme: SCHEMES[ecosystem.scheme], version: pkg.version, assumptions }] : [];
}

/** A name with a scope or group must have that as its vendor, and a plain name must be the product's whole name. */
function productsOfPackage(index: ProductIndex, ecosystem: Ecosystem, name: string): string[] {
  const space = `${VENDOR_SPACE}:${ecosystem.name}`;
  const [last = "", group] = name.replace(/\/v\d+$/, "").split(/[:/]/).reverse();
  const sameName = index.named(squash(last)).filter(({ key, whole }) => {
    if (!whole || !key.startsWith(`${space}|`)) return false;
    const [, vendor = "", product = ""] = key.split("|");
    return product.replaceAll("_", "-") === last.replaceAll("_", "-") && (!group || squash(vendor) === squash(group));
  });
  // Several vendors' products of one plain name are most likely parts of their own scopes, such as `core`.
  const isAmbiguous = new Set(sameName.map(({ vendor }) => vendor)).size > 2;
  return [
    ...new Set([...index.publishedAs(space, rowKey(name)), ...isAmbiguous ? [] : sameName.map(({ key }) => key)]),
  ];
}
