import { type Description, webLink } from "../../model/mod.ts";

type Tag = Description["references"][number]["tags"][number];

/** The first web link that carries the tag, those that hold the word `favoured` coming before the others. */
export function taggedLink(descriptions: Description[], tag: Tag, favoured = ""): string | undefined {
  let first: string | undefined;
  for (const { references } of descriptions) {
    for (const { url, tags } of references) {
      if (!tags.includes(tag)) continue;
      const link = url.toLowerCase().includes(favoured) ? webLink(url) : undefined;
      if (link) return link;
      first ??= webLink(url);
    }
  }
  return first;
}

const MAX_MAIN_LINKS = 5;
const MAIN_TAGS: Tag[] = ["vendor-advisory", "patch", "mitigation"];

/**
 * Advisories, then fixes, mitigations and the rest. Within each, links whose host holds the word `favoured` come first.
 * Exploits are left to `poc_url`.
 */
export function mainLinks(descriptions: Description[], favoured: string): string[] {
  const all = descriptions.flatMap(({ references }) => references);
  const isFavoured = all.map(({ url }) => url.includes(favoured) && url.split("/", 3)[2]?.includes(favoured));
  const references = all.filter((_, at) => isFavoured[at]).concat(all.filter((_, at) => !isFavoured[at]));
  const tagged = MAIN_TAGS.flatMap((tag) => references.filter(({ tags }) => tags.includes(tag)));
  const links = new Set<string>();
  for (const { url } of [...tagged, ...references.filter(({ tags }) => tags.length === 0)]) {
    const link = webLink(url);
    if (link && links.add(link).size === MAX_MAIN_LINKS) break;
  }
  return [...links];
}
