/** A package from outside a release has none of its fixes, and is in none of its advisories. */
import type { Package } from "../model/mod.ts";
import { isDistroSupplier } from "../naming/mod.ts";

const MARKS = [
  /nodesource|pgdg|ppa\d|sury|\.gbp[\da-f]|\+maria|\.ngx|\.remi|elrepo|-[ce]e\.\d/i,
  /~(?:bookworm|bullseye|trixie|jammy|focal|noble)/,
  /-[^-]*(?:\+debian\d\d|\+ubuntu\d\d\.\d\d|~(?:debian|ubuntu)\.\d)/,
  // Debian's backports, and Red Hat's layered products, such as `.rhaos4.12.el8` and `.el8sat`.
  /~bpo\d|\.rhaos\d|\.el\d+(?:_\d+)?[a-z]{2}/,
];
const EPEL_PURL = /^pkg:rpm\/(?:epel\/|.*[?&]repository_(?:id|url)=[^&]*epel)/i;

export function isOfOtherBuilder({ version, purls, listed: { supplier, vendor } }: Package): boolean {
  if (MARKS.some((mark) => mark.test(version)) || purls.some((purl) => EPEL_PURL.test(purl))) return true;
  // EPEL's Vendor tag, which a client may send as the vendor.
  return supplier ? !isDistroSupplier(supplier) : purls.length > 0 && /^fedora project/i.test(vendor);
}
