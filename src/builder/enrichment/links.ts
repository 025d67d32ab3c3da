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
