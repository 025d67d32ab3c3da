import { purlComponent } from "../components.ts";
import type { Listing } from "../listing.ts";
import { type ListingFormat, PackageList } from "./line_list.ts";

const VERSION = String.raw`\d[^\s-]*-r\d+`;
/** `libssl3-3.1.7-r0`, then from `apk list` the architecture, `{openssl}`, the licence and `[installed]`. */
const LINE = new RegExp(String.raw`^(\S+)-(${VERSION})(?: - .*| \S+ \{(\S+)\} (.*))?$`);
const OLDER = new RegExp(String.raw`\[upgradable from: \S+-(${VERSION})\]$`);

/** `apk list --installed` and `apk info -v`. */
export const apkList: ListingFormat = {
  recognises: (lines) => lines.some((line) => LINE.test(line)),
  read(lines): Listing {
    const list = new PackageList("apk list --installed");
    for (const line of lines) {
      // A virtual package, such as `.build-deps`, only names others.
      if (line.text.startsWith(".")) continue;
      const [, name, listed, source, rest] = LINE.exec(line.text) ?? [];
      if (!name) return list.refuse(line);
      const version = rest === undefined || rest.endsWith("[installed]") ? listed : OLDER.exec(rest)?.[1];
      if (version) list.add({ ...purlComponent("apk", name, version), source });
      else list.addNotInstalled(name);
    }
    return list.listing;
  },
};
