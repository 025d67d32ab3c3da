import type { NamedProduct, ProductIndex, ProductRows } from "../../dataset/mod.ts";
import { type Assumption, type Package, rowKey, WORDPRESS } from "../../model/mod.ts";
import { nameKey, squash, vendorNameKey, wordsOf } from "../../naming/mod.ts";
import { assuming, type Candidate, type Identity, type MatchContext } from "../candidate.ts";
import { identified, vendorCandidates } from "../vendor_products.ts";
import { candidatesOf } from "../vendor_version.ts";

const CORE = /^(?:wordpress|wp)?(?:core)?$/;
/** No real slug is longer, and the cap bounds the time that the patterns for names can take. */
const MAX_SLUG_LENGTH = 500;

/** WordPress itself, a plugin or a theme. */
export function matchWordPress(pkg: Package, { index }: MatchContext): Identity | undefined {
  if (pkg.key.kind !== "wordpress") return undefined;
  const isCore = CORE.test(squash(pkg.product));
  const plugins = isCore ? [] : pluginCandidates(index, pkg);
  // Old records file some plugins under WordPress's own name.
  const asProduct = { ...pkg, vendor: "wordpress", product: isCore ? "wordpress" : pkg.product };
  const products = vendorCandidates(index, asProduct, { exact: true })
    .filter(({ key }) => !plugins.some((each) => each.key === key));
  return identified([...plugins, ...products], pkg) ??
    { reason: "unknown_product", code: "plugin", name: slugOf(pkg) || pkg.product };
}

/** Scanners send a plugin's title as its product, and its slug as their own name for it. */
function slugOf({ namedBy, listed }: Package): string {
  return namedBy === "purl" ? "" : listed.slug?.slice(0, MAX_SLUG_LENGTH) ?? "";
}

/**
 * A plugin or theme. Records give its slug only now and then, so it is every product that some record ties to the slug,
 * and the products of the same names that no record ties to another.
 */
function pluginCandidates(index: ProductIndex, pkg: Package): Candidate[] {
  // WordPress itself calls a plugin by its main file, as in `akismet/akismet.php`.
  const slugs = [slugOf(pkg), pkg.product]
    .map((name) => rowKey(name.trim().toLowerCase().replace(/(?:\/[^/]*)?\.php$/, ""))).filter(Boolean);
  const slug = slugs.find((each) => index.publishedAs(WORDPRESS, each).length > 0);
  if (slug === undefined) return candidatesByName(index, slugs, pkg);

  const tied = index.publishedAs(WORDPRESS, slug);
  const authors = new Set(["", ...tied.map((key) => vendorNameKey(key.split("|")[1]!))]);
  const untied = [
    ...pluginsNamed(index, slug),
    ...tied.flatMap((key) => pluginsNamed(index, key.split("|")[2]!)).filter(({ vendor }) => authors.has(vendor)),
  ].filter(({ packaged }) => !packaged).map(({ key }) => key);
  return candidatesOf(index, [...new Set([...tied, ...untied])], pkg).map((candidate) => {
    const usual = usualSlug(candidate.rows) ?? slug;
    return { ...candidate, narrow: (rules) => rules.filter(({ claim }) => (claim.package ?? usual) === slug) };
  });
}

/** A name that records tie to several other slugs, such as `gallery`, is as a slug none of those plugins. */
function candidatesByName(index: ProductIndex, names: string[], pkg: Package): Candidate[] {
  const isTitle = /[A-Z ]/.test(pkg.product.trim());
  const plugins = names.flatMap((name) => pluginsNamed(index, name));
  const keys = (isTied: boolean): string[] => [
    ...new Set(plugins.filter(({ packaged = false }) => packaged === isTied).map(({ key }) => key)),
  ];
  const tied = candidatesOf(index, keys(true), pkg);
  const isOnePlugin = new Set(tied.map(({ rows }) => usualSlug(rows))).size === 1;
  const byTitle = isTitle || isOnePlugin ? tied : [];
  const guess: Assumption = { code: "plugin_title" };
  return [...candidatesOf(index, keys(false), pkg), ...byTitle.map((candidate) => assuming(candidate, guess))];
}

function pluginsNamed(index: ProductIndex, name: string): NamedProduct[] {
  return index.named(nameKey(wordsOf(name)))
    .filter(({ key, whole }) => key.startsWith(`${WORDPRESS}|`) && (whole || key.endsWith("plugin")));
}

/** One author's plugins can share a name in a record or two. A record with no slug is about the usual one. */
function usualSlug(rows: ProductRows): string | undefined {
  const tallies = new Map<string, number>();
  for (const { package: slug } of rows.flatMap(([, claims]) => claims)) {
    if (slug) tallies.set(slug, (tallies.get(slug) ?? 0) + 1);
  }
  return [...tallies].sort(([, a], [, b]) => b - a)[0]?.[0];
}
