import type { ProductIndex } from "../dataset/mod.ts";
import { type Assumption, coverageLevel, type Package, rowKey, VENDOR_SPACE, type Warning } from "../model/mod.ts";
import { type Ecosystem, ecosystemNamed, packageName, squash } from "../naming/mod.ts";
import { SCHEMES } from "../versions/mod.ts";
import { assuming, type Candidate, type Identity } from "./candidate.ts";
import { withOwnCves } from "./joined_aliases.ts";
import { rowsForCommit, schemeFor } from "./library_versions.ts";
import { otherCoordinates } from "./maven_groups.ts";
import { withOthersFixes } from "./open_advisories.ts";
import { flawsIn, mapClaims, onlyFlaws } from "./rows.ts";
import { productsOfOwner } from "./vendor_products.ts";

/** Those where a package's name is one word, as a product's is. */
const FLAT_REGISTRIES = ["PyPI", "npm", "RubyGems", "crates.io"].map((name) => ecosystemNamed(name)!);
const MAVEN = ecosystemNamed("Maven")!;
const LEAST_SHARED = 3;

/**
 * A package of a registry: by its advisories and the records that give its very name; or, where they don't know it, by
 * CPE names marked as that registry's.
 */
export function identifyInEcosystem(index: ProductIndex, ecosystem: Ecosystem, pkg: Package): Identity {
  const name = packageName(ecosystem.name, pkg.product);
  const level = coverageLevel(index.coverage, ecosystem.name);
  const guess: Assumption = { code: "same_name_as_product", ecosystem: ecosystem.name };
  const sameName = productsOfPackage(index, ecosystem, name)
    .flatMap((key) => candidateOf(index, key, ecosystem, pkg)).map((candidate) => assuming(candidate, guess));
  const advised = advisedCandidates(index, ecosystem, pkg);
  const warnings = coverageWarnings(index, ecosystem);
  if (advised.length > 0) return { candidates: advised, unconfirmed: sameName, warnings };

  const { likeliest, others = [] } = ecosystem === MAVEN ? otherCoordinates(index, name) : {};
  if (likeliest ?? others.length > 0) {
    const under = (product: string): Candidate[] => advisedCandidates(index, MAVEN, { ...pkg, product });
    if (likeliest) warnings.push({ code: "group_guessed", slug: pkg.product, name: likeliest });
    const candidates = likeliest
      ? under(likeliest).map((each) => assuming(each, { code: "group", name: likeliest }))
      : [];
    // Forks and repackaged copies share most flaws, and number their releases in their own way.
    const known = flawsIn(candidates.flatMap(({ rows }) => rows));
    // A bare `log4j` may be that artifact, or any part of Apache's product.
    const products = name.includes(":") ? [] : productsOfOwner(index, pkg);
    const doubtful = [...others.flatMap(under), ...products].map((each) => ({
      ...each,
      rows: onlyFlaws(each.rows, (id) => !known.has(id)),
    }));
    return { candidates, doubtful, warnings };
  }
  if (sameName.length > 0) {
    return {
      candidates: sameName,
      warnings: level === "none" ? [{ code: "only_cpe_data", ecosystem: ecosystem.name }] : warnings,
    };
  }
  if (level !== "full") {
    return { reason: "no_data", code: level === "none" ? "ecosystem" : "thin_ecosystem", ecosystem: ecosystem.name };
  }
  // A tool does not misspell. With no group, though, it had only a file's name to go by.
  const isExact = pkg.namedBy === "purl" && (ecosystem !== MAVEN || name.includes(":"));
  return isExact ? { candidates: [] } : { reason: "unknown_product", code: "library", ecosystem: ecosystem.name, name };
}

/** An overlay can name a package, and so can another ecosystem's export, in an advisory that spans both. */
export function coverageWarnings(index: ProductIndex, { name }: Ecosystem): Warning[] {
  if (coverageLevel(index.coverage, name) === "full") return [];
  return [{ code: "thin_ecosystem", ecosystem: name, records: index.coverage.get(name)?.records ?? 0 }];
}

/** The package, if its ecosystem's advisories name it, or a CVE's record gives its name in the registry. */
export function advisedCandidates(index: ProductIndex, ecosystem: Ecosystem, pkg: Package): Candidate[] {
  const name = packageName(ecosystem.name, pkg.product);
  const space = `${VENDOR_SPACE}:${ecosystem.name}`;
  const advised = candidateOf(index, rowKey(ecosystem.name, name), ecosystem, pkg).map((candidate) => {
    const rows = withOthersFixes(index, { ...candidate, rows: withOwnCves(candidate.rows), name });
    return { ...candidate, rows };
  });
  // Anchore and NVD write Maven's group as a CPE name's vendor.
  const [group = "", artifact] = ecosystem === MAVEN ? name.split(":") : [];
  const coordinates = artifact && group.includes(".") ? [rowKey(space, group, artifact)] : [];
  const published = index.publishedAs(space, rowKey(name)).filter((key) => !coordinates.includes(key))
    .flatMap((key) => candidateOf(index, key, ecosystem, pkg))
    // One product may be several packages.
    .map((each) => ({ ...each, rows: mapClaims(each.rows, (claim) => claim.package === name ? claim : undefined) }));
  const all = [...advised, ...coordinates.flatMap((key) => candidateOf(index, key, ecosystem, pkg)), ...published];
  return all.filter(({ rows }) => rows.length > 0).map((candidate) => ({
    ...candidate,
    scheme: all[0]!.scheme,
    rows: ecosystem.name === "Go" ? rowsForCommit(candidate.rows, pkg.version) : candidate.rows,
  }));
}

/**
 * The packages that a vendor's product also is: those of its name that have its CVEs. Django is PyPI's `django`, whose
 * advisories are more exact than CPE ranges; Redis has none of the CVEs of PyPI's `redis`. A vendor may also be a Maven
 * group with no dot, such as `junit`.
 */
export function packagesSharingFlaws(index: ProductIndex, products: Candidate[], pkg: Package): Candidate[] {
  const artifacts = advisedCandidates(index, MAVEN, { ...pkg, product: `${pkg.vendor}:${pkg.product}` });
  if (products.length === 0) return artifacts;
  const own = flawsIn(products.flatMap(({ rows }) => rows));
  const sharing = (least: number) => ({ rows }: Candidate): boolean => {
    const cves = [...flawsIn(rows)].filter((id) => id.startsWith("CVE-"));
    return cves.filter((id) => own.has(id)).length >= Math.max(least, cves.length / 4);
  };
  // Maven's `postgresql:postgresql` is the driver of a server that has far more flaws.
  if (artifacts.some(sharing(Math.max(1, own.size / 4)))) return artifacts;
  const guess: Assumption = { code: "same_flaws_as_package" };
  return FLAT_REGISTRIES.flatMap((ecosystem) => advisedCandidates(index, ecosystem, pkg))
    .filter((candidate) => !candidate.key.startsWith(VENDOR_SPACE)).filter(sharing(LEAST_SHARED))
    .slice(0, 1).map((candidate) => assuming(candidate, guess));
}

function candidateOf(index: ProductIndex, key: string, ecosystem: Ecosystem, { version }: Package): Candidate[] {
  const rows = index.rows(key);
  return rows ? [{ key, rows, scheme: schemeFor(rows, SCHEMES[ecosystem.scheme]), version, assumptions: [] }] : [];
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
