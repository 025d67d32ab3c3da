import type { Namesake, ProductIndex, ProductRows } from "../dataset/mod.ts";
import { type Component, rowKey, WORDPRESS } from "../model/mod.ts";
import { makerKey, nameKey, wordsOf } from "../naming/mod.ts";
import { subjectsOf } from "./maker_version.ts";
import { type Subject, withGuess } from "./subject.ts";

/**
 * A plugin or theme. Records give its slug only now and then, so it is every product that some record ties to the slug,
 * and the products of the same names that no record ties to another.
 */
export function pluginSubjects(index: ProductIndex, component: Component): Subject[] {
  // WordPress itself calls a plugin by its main file, as in `akismet/akismet.php`.
  const slugs = [component.slug ?? "", component.product]
    .map((name) => rowKey(name.trim().toLowerCase().replace(/(?:\/[^/]*)?\.php$/, ""))).filter(Boolean);
  const slug = slugs.find((each) => index.publishedAs(WORDPRESS, each).length > 0);
  if (slug === undefined) return subjectsByName(index, slugs, component);

  const tied = index.publishedAs(WORDPRESS, slug);
  const authors = new Set(["", ...tied.map((key) => makerKey(key.split("|")[1]!))]);
  const untied = [
    ...pluginsNamed(index, slug),
    ...tied.flatMap((key) => pluginsNamed(index, key.split("|")[2]!)).filter(({ maker }) => authors.has(maker)),
  ].filter(({ packaged }) => !packaged).map(({ key }) => key);
  return subjectsOf(index, [...new Set([...tied, ...untied])], component).map((subject) => {
    const usual = usualSlug(subject.rows) ?? slug;
    return { ...subject, narrow: (rules) => rules.filter(({ claim }) => (claim.package ?? usual) === slug) };
  });
}

/** A name that records tie to several other slugs, such as `gallery`, is as a slug none of those plugins. */
function subjectsByName(index: ProductIndex, names: string[], component: Component): Subject[] {
  const isTitle = /[A-Z ]/.test(component.product.trim());
  const plugins = names.flatMap((name) => pluginsNamed(index, name));
  const keys = (isTied: boolean): string[] => [
    ...new Set(plugins.filter(({ packaged = false }) => packaged === isTied).map(({ key }) => key)),
  ];
  const tied = subjectsOf(index, keys(true), component);
  const isOnePlugin = new Set(tied.map(({ rows }) => usualSlug(rows))).size === 1;
  const byTitle = isTitle || isOnePlugin ? tied : [];
  const guess = "the plugin was matched by its title, since no record gives this slug";
  return [...subjectsOf(index, keys(false), component), ...byTitle.map((subject) => withGuess(subject, guess))];
}

function pluginsNamed(index: ProductIndex, name: string): Namesake[] {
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
