import { quote } from "../base/mod.ts";
import { invalid } from "./errors.ts";

/** The headings of each column, in lower case and letters only. Where a sheet has several, the earlier one wins. */
const HEADINGS = {
  ecosystem: ["ecosystem", "packagemanager", "packagetype"],
  vendor: ["vendor", "vendorname", "softwarevendor", "publisher", "manufacturer", "maker", "supplier", "hersteller"],
  product: [
    "product",
    "productname",
    "package",
    "packagename",
    "software",
    "softwarename",
    "application",
    "applicationname",
    "component",
    "componentname",
    "displayname",
    "program",
    "library",
    "produkt",
    "name",
  ],
  version: [
    "installedversion",
    "currentversion",
    "productversion",
    "packageversion",
    "softwareversion",
    "applicationversion",
    "componentversion",
    "displayversion",
    "version",
    "versionnumber",
    "versionno",
    "ver",
  ],
  slug: ["slug"],
  distro: ["distro", "distribution"],
  purl: ["purl", "packageurl"],
  cpe: ["cpe", "cpename", "cpeuri"],
  source: ["sourcepackage", "sourcename"],
  source_version: ["sourceversion", "sourcepackageversion"],
};

export type Column = keyof typeof HEADINGS;
export type Columns = Partial<Record<Column, number>>;

/** Where each known column is, if `cells` is a header row: one that names a product and a version, a purl or a CPE. */
export function columnsOf(cells: string[]): Columns | undefined {
  // A row that holds a version is data, even that of a package called "purl".
  if (cells.some((cell) => /^v?\d+\.\d/.test(cell))) return undefined;
  const headings = cells.map((cell) => cell.toLowerCase().replace(/\([^()]*\)|[^a-z]/g, ""));
  const columns: Columns = {};
  for (const [column, spellings] of Object.entries(HEADINGS)) {
    const heading = spellings.find((spelling) => headings.includes(spelling));
    if (heading) columns[column as Column] = headings.indexOf(heading);
  }
  if (!("product" in columns && "version" in columns || "purl" in columns || "cpe" in columns)) return undefined;
  const twice = Object.values(columns).find((index) => headings.lastIndexOf(headings[index]!) !== index);
  if (twice !== undefined) throw invalid(`Two columns are headed ${quote(cells[twice]!)}. Rename the one to ignore.`);
  return columns;
}
