import { purlComponent } from "../components.ts";
import type { Listing } from "../listing.ts";
import { type ListingFormat, PackageList } from "./line_list.ts";

/** `curl/jammy-updates,now 7.81.0-1ubuntu1.15 amd64 [installed,automatic]`. The state is in the user's language. */
const LINE = /^([a-z0-9][a-z0-9+.-]*)\/(\S*) (\d\S*) [a-z0-9-]+(?: \[(.*)\])?$/;
const PROGRESS = /^\p{L}[\p{L} ]*(?:\.\.\.|…)/u;

/** `apt list --installed`. */
export const aptList: ListingFormat = {
  recognises: (lines) => lines.some((line) => LINE.test(line)),
  read(lines): Listing {
    const list = new PackageList("apt list --installed");
    for (const line of lines) {
      if (PROGRESS.test(line.text)) continue;
      const [, name, suites = "", listed, state = ""] = LINE.exec(line.text) ?? [];
      if (!name) return list.refuse(line);
      // The suite `now` is dpkg's own. A line without it is about an update, and its state names the version in use.
      const isCurrent = suites.split(",").includes("now");
      const version = isCurrent ? listed : /: (\d\S*)$/.exec(state)?.[1];
      if (version && !/[ck]onfig/i.test(state)) list.add(purlComponent("deb", name, version));
      else list.addNotInstalled(name);
    }
    return list.listing;
  },
};
