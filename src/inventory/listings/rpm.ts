import { purlComponent } from "../components.ts";
import type { Listing } from "../listing.ts";
import { type ListingFormat, PackageList } from "./line_list.ts";

export const RPM_ARCHITECTURE = String
  .raw`(?:noarch|x86_64(?:_v\d)?|i[3-6]86|aarch64|armv\w+|ppc(?:64(?:le)?)?|s390x?|riscv64|loongarch64)`;

/** Name, version and release, the architecture, and with `--last` a date. */
const LINE = new RegExp(String.raw`^(\S+)-([^\s-]+-[^\s-]+?)(?:\.(${RPM_ARCHITECTURE})(?:\s.*)?)?$`);

/** `rpm -qa`. */
export const rpmList: ListingFormat = {
  recognises: (lines) =>
    lines.some((line) => LINE.exec(line)?.[3] || /^\S+-\d[^\s-]*-\d\S*\.(?:el|fc)\d+[\w.]*$/.test(line)),
  read(lines): Listing {
    const list = new PackageList("rpm -qa");
    for (const line of lines) {
      // rpm keeps the keys that it trusts as packages.
      if (line.text.startsWith("gpg-pubkey-")) continue;
      const [, name, version = ""] = LINE.exec(line.text) ?? [];
      if (!name || !/\d/.test(version)) return list.refuse(line);
      list.add(purlComponent("rpm", name, version.replace("(none):", "0:")));
    }
    return list.listing;
  },
};
