import type { ProductIndex } from "../dataset/mod.ts";
import { type Component, MAKER, rowKey } from "../model/mod.ts";
import { type Ecosystem, ecosystemNamed, packageName, squash } from "../naming/mod.ts";
import { SCHEMES } from "../versions/mod.ts";
import { type Identity, quoted, type Subject, withGuess } from "./subject.ts";

/** Those where a package's name is one word, as a product's is. */
const FLAT_REGISTRIES = ["PyPI", "npm", "RubyGems", "crates.io"].map((name) => ecosystemNamed(name)!);
const LEAST_SHARED = 3;
/** The export of each of these has more than `LEAST_RECORDS` statements. */
const LARGE_REGISTRIES = ["npm", "PyPI", "Maven", "Go", "RubyGems", "NuGet", "Packagist", "crates.io"];
const LEAST_RECORDS = 500;

/** A package of a registry, by its advisories; or, where they don't know it, by CPE names marked as that registry's. */
export function identifyPackage(index: ProductIndex, ecosystem: Ecosystem, component: Component): Identity {
  const name = packageName(ecosystem.name, component.product);
  const guess = `no ${ecosystem.name} advisory names the package, so it was matched to a product of the same name`;
  const subjects = productsOfPackage(index, ecosystem, name)
    .flatMap((key) => subjectOf(index, key, { ecosystem, component, guesses: [guess] }));
  const advised = advisedSubjects(index, ecosystem, component);
  if (advised.length > 0) return { subjects: advised, hearsay: subjects, warnings: coverageWarnings(index, ecosystem) };

  const isCovered = Boolean(index.coverage.get(ecosystem.name)?.records);
  const missing = `The snapshot has no ${ecosystem.name} advisories`;
  if (subjects.length > 0) {
    const warnings = isCovered ? coverageWarnings(index, ecosystem) : [`${missing}, so only CPE data was used.`];
    return { subjects, warnings };
  }
  if (!isCovered) return { reason: "no_data", message: `${missing}. Add its OSV export to the build.` };
  const hint = ecosystem.name === "Maven" && !name.includes(":") ? ` Write it as "group:artifact".` : "";
  return { reason: "unknown_product", message: `No ${ecosystem.name} advisory names ${quoted(name)}.${hint}` };
}

/** An overlay can name a package, and so can another ecosystem's export, in an advisory that spans both. */
export function coverageWarnings(index: ProductIndex, { name }: Ecosystem): string[] {
  const recordsOf = (space: string): number => index.coverage.get(space)?.records ?? 0;
  const records = recordsOf(name);
  const least = Math.min(LEAST_RECORDS, Math.max(...LARGE_REGISTRIES.map(recordsOf)) / 10);
  if (records > 0 && (records >= least || !LARGE_REGISTRIES.includes(name))) return [];
  const amount = records > 0 ? "few" : "no";
  return [`The snapshot has ${amount} ${name} advisories, so flaws may be missing. Add its OSV export to the build.`];
}

/** The package, if its ecosystem's advisories name it. */
export function advisedSubjects(index: ProductIndex, ecosystem: Ecosystem, component: Component): Subject[] {
  const key = rowKey(ecosystem.name, packageName(ecosystem.name, component.product));
  return subjectOf(index, key, { ecosystem, component, guesses: [] });
}

/**
 * The packages that a maker's product also is: those of its name that have its CVEs. Django is PyPI's `django`, whose
 * advisories are more exact than CPE ranges; Redis has none of the CVEs of PyPI's `redis`.
 */
export function packagesSharingFlaws(index: ProductIndex, products: Subject[], component: Component): Subject[] {
  if (products.length === 0) return [];
  const guess = "the product is taken to be the package of its name, since the two have CVEs in common";
  return FLAT_REGISTRIES.flatMap((ecosystem) => advisedSubjects(index, ecosystem, component)).filter(({ rows }) => {
    const cves = new Set(rows.flatMap(([, claims]) => claims[0]!.cves ?? []));
    const shared = new Set(products.flatMap((product) => product.rows.map(([id]) => id).filter((id) => cves.has(id))));
    return shared.size >= Math.max(LEAST_SHARED, cves.size / 4);
  }).slice(0, 1).map((subject) => withGuess(subject, guess));
}

function subjectOf(
  index: ProductIndex,
  key: string,
  { ecosystem, component, guesses }: { ecosystem: Ecosystem; component: Component; guesses: string[] },
): Subject[] {
  const rows = index.rows(key);
  return rows ? [{ key, rows, scheme: SCHEMES[ecosystem.scheme], version: component.version ?? "", guesses }] : [];
}

/** A name with a scope or group must have that as its vendor, and a plain name must be the product's whole name. */
function productsOfPackage(index: ProductIndex, ecosystem: Ecosystem, name: string): string[] {
  const space = `${MAKER}:${ecosystem.name}`;
  const [last = "", group] = name.replace(/\/v\d+$/, "").split(/[:/]/).reverse();
  const sameName = index.named(squash(last)).filter(({ key, whole }) => {
    if (!whole || !key.startsWith(`${space}|`)) return false;
    const [, vendor = "", product = ""] = key.split("|");
    return product.replaceAll("_", "-") === last.replaceAll("_", "-") && (!group || squash(vendor) === squash(group));
  });
  // Several makers' products of one plain name are most likely parts of their own scopes, such as `core`.
  const isAmbiguous = new Set(sameName.map(({ maker }) => maker)).size > 2;
  return [
    ...new Set([...index.publishedAs(space, rowKey(name)), ...isAmbiguous ? [] : sameName.map(({ key }) => key)]),
  ];
}
