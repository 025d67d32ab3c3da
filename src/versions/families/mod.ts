/** Versions as vendors print them. */
import { acrobat } from "./acrobat.ts";
import { cisco } from "./cisco.ts";
import { citrix } from "./citrix.ts";
import { coldFusion } from "./coldfusion.ts";
import { exchange } from "./exchange.ts";
import { f5 } from "./f5.ts";
import { type Family, type VendorScheme, vendorScheme } from "./family.ts";
import { fortinet } from "./fortinet.ts";
import { ivanti } from "./ivanti.ts";
import { java } from "./java.ts";
import { jetbrains } from "./jetbrains.ts";
import { junos } from "./junos.ts";
import { mysql } from "./mysql.ts";
import { office } from "./office.ts";
import { panOs } from "./pan_os.ts";
import { sharePoint } from "./sharepoint.ts";
import { vmware } from "./vmware.ts";
import { windows } from "./windows.ts";
import { zimbra } from "./zimbra.ts";

export { isVendorScheme, type VendorScheme } from "./family.ts";
export { isFirefoxEsr } from "./firefox.ts";

const FAMILIES: Family[] = [
  acrobat,
  cisco,
  citrix,
  coldFusion,
  exchange,
  f5,
  fortinet,
  ivanti,
  java,
  jetbrains,
  junos,
  mysql,
  office,
  panOs,
  sharePoint,
  vmware,
  windows,
  zimbra,
];
const SCHEMES = FAMILIES.map(vendorScheme);
const OTHERS = vendorScheme({ products: /^/ });

/** For WordPress's plugins and themes, whose records copy a version from the registry. */
export const PLUGIN_SCHEME: VendorScheme = vendorScheme({ products: /^/, namesExactReleases: true });

/** The scheme of a vendor's product, by the names that a source gives the two. */
export function schemeOfProduct(vendor: string, product: string): VendorScheme {
  const name = `${vendor}|${product}`.toLowerCase().replace(/[\s_-]+/g, " ");
  return SCHEMES.find(({ family }) => family.products.test(name)) ?? OTHERS;
}
