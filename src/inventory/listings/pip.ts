/** `pip list`, in its three layouts. What `pip freeze` prints is a requirements file. */
import { z } from "zod";
import { type Pin, purlComponent, purlComponents } from "../components.ts";
import type { Listing } from "../listing.ts";
import { itemsOf, member } from "../syntax.ts";
import { type ListingFormat, PackageList } from "./line_list.ts";

const HEADER = /^Package +Version\b/;
const RULE = /^-+ [- ]+$/;
const COLUMNS = /^([\w.-]+) +(\d\S*)(?: .*)?$/;
const LEGACY = /^([\w.-]+) \((\d[^\s,)]*)(?:, .*)?\)$/;

export const pipList: ListingFormat = {
  recognises: ([first = "", second = ""]) => (HEADER.test(first) && RULE.test(second)) || LEGACY.test(first),
  read(lines): Listing {
    const list = new PackageList("pip list");
    for (const line of lines) {
      if (HEADER.test(line.text) || RULE.test(line.text) || /^You (?:are using pip|should consider)/.test(line.text)) {
        continue;
      }
      const [, name, version] = COLUMNS.exec(line.text) ?? LEGACY.exec(line.text) ?? [];
      if (!name) return list.refuse(line);
      list.add(purlComponent("pypi", name, version));
    }
    return list.listing;
  },
};

/** Other tools print names and versions as JSON too, so only a list that has Python's own tools is taken for pip's. */
export function readPipJson(document: unknown): Listing | undefined {
  const isPythons = (row: unknown): boolean => ["pip", "setuptools", "wheel"].includes(member(row, "name") as string);
  if (!Array.isArray(document) || !document.some(isPythons)) return undefined;
  const rows = [...itemsOf({ packages: document }, "packages", z.object({ name: z.string(), version: z.string() }))];
  return { components: purlComponents("pypi", rows.map(({ name, version }): Pin => [name, version])) };
}
