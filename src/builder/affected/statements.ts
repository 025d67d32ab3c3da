import { RedoubtError } from "../../base/mod.ts";
import {
  type AffectedProduct,
  type CveFacts,
  isVendorSpace,
  kindOfSource,
  productKey,
  type SiteProduct,
  type Statement,
  VENDOR_SPACE,
  WORDPRESS,
} from "../../model/mod.ts";
import { ecosystemNamed, parseRelease, releaseSpace, schemeOfSpace, squash } from "../../naming/mod.ts";
import { SCHEMES } from "../../versions/mod.ts";
import { gapsBetween, withRanges } from "./ranges.ts";
import { withTextBounds } from "./text_bounds.ts";

/** What NVD, Anchore and the CVE list say of one CVE, highest source first. */
export function vendorStatements(facts: CveFacts): Statement[] {
  const [overrides, nvd, cna] = [facts.cpe_override, facts.nvd, facts.cve5]
    .map((records = []) => records.flatMap(({ statements }) => statements)) as [Statement[], Statement[], Statement[]];
  const replaced = new Set(overrides.map(productKey));
  const kept = replaced.size === 0 ? nvd : nvd.filter((statement) => !replaced.has(productKey(statement)));
  const records = [...facts.nvd ?? [], ...facts.cve5 ?? []];
  const texts = records.flatMap(({ text, solutions }) => [text, ...solutions]);
  const statements = [...overrides, ...withTextBounds([...kept, ...cna.map(withRanges)], texts)];
  shareSlug(statements.filter(({ space }) => space === WORDPRESS));
  return statements;
}

/** One source's slug holds for the other sources' names too, unless the CVE is about several plugins. */
function shareSlug(plugins: Statement[]): void {
  const own = plugins.filter(({ source, restates }) => source === "cna" && restates === undefined);
  if (new Set(own.map(productKey)).size > 1) {
    for (const plugin of plugins) if (plugin.source !== "cna") delete plugin.package;
    return;
  }
  const slug = [...own, ...plugins].find((plugin) => plugin.package)?.package;
  for (const plugin of slug ? plugins : []) plugin.package ??= slug;
}

/** The overlay's statements. They were typed by hand, so one that could never match fails the build. */
export function siteStatements(id: string, facts: CveFacts): Statement[] {
  return (facts.site_affected ?? []).flatMap(({ products }) => products).map((site: SiteProduct) => {
    const { vendor, product, ranges, versions } = site;
    const refuse = (problem: string): never => {
      throw new RedoubtError("bad_overlay", `Cannot use the overlay's entry for ${id} and "${product}": ${problem}`);
    };
    const space = siteSpace(site) ?? refuse(`"${vendor}" names no release. Write it like "Debian:12".`);
    const scheme = SCHEMES[schemeOfSpace(space)];
    for (const bound of ranges.flatMap((range) => Object.values(range) as (string | undefined)[])) {
      if (bound !== undefined && scheme.parse(bound.replace(/\.\*$/, "")) === undefined) {
        refuse(`"${bound}" is not a ${scheme.name} version. Write the bound as a plain version.`);
      }
    }
    const statement: Statement = { source: "site", space, vendor, product };
    if (ranges.length > 0) statement.ranges = ranges.map(({ from, ...end }) => from === "0" ? end : { from, ...end });
    if (versions.length > 0) statement.versions = versions;
    if (space === WORDPRESS) statement.package = product.toLowerCase();
    return statement;
  });
}

function siteSpace({ vendor, product }: SiteProduct): string | undefined {
  if (squash(vendor) === "wordpress" && squash(product) !== "wordpress") return WORDPRESS;
  const release = parseRelease(vendor);
  if (release) return release.release ? releaseSpace(release) : undefined;
  return ecosystemNamed(vendor)?.name ?? VENDOR_SPACE;
}

/** The vulnerable products among the statements, each once, in the statements' order. The overlay replaces the others. */
export function affectedProducts(statements: Statement[]): AffectedProduct[] {
  const products = new Map<string, AffectedProduct>();
  const overruled = new Set(statements.filter(({ source }) => source === "site").map(productKey));
  for (const statement of statements) {
    const { space, vendor, product, versions = [], words = [] } = statement;
    const isSite = statement.source === "site";
    if (!isSite && overruled.has(productKey(statement))) continue;
    const source = isSite ? kindOfSpace(space) : kindOfSource(statement.source);
    const ranges = statement.ranges ?? (statement.by_default ? gapsBetween(statement.except ?? []) : []);
    const isNamed = ranges.length + versions.length + words.length > 0 || statement.by_default || statement.unsure;
    if (!source || !isNamed || statement.restates !== undefined) continue;
    const key = source + productKey(statement);
    const owner = source === "cpe" || source === "cna" ? vendor : space;
    const known = products.get(key) ?? { source, vendor: owner, product, ranges: [], versions: [] };
    if (isSite) known.site = true;
    products.set(key, known);
    const listed = source === "cpe"
      ? versions.map((version) => version.replace(/:-$/, "").replace(":", " "))
      : versions;
    known.ranges = known.ranges.concat(ranges);
    known.versions = known.versions.concat(listed, words.filter((word) => word !== "-" && word !== "n/a"));
  }
  return [...products.values()];
}

function kindOfSpace(space: string): AffectedProduct["source"] {
  return isVendorSpace(space) ? "cna" : space.includes(":") ? "distro" : "ecosystem";
}
