/** The headings that people and asset tools give their columns, in lower case and letters only. */
import { quote } from "../../base/mod.ts";
import { parseColumnChoice, type TableColumn } from "../../model/mod.ts";
import { invalid } from "../errors.ts";
import type { InventoryOptions } from "../listing.ts";

type Headings = Partial<Record<TableColumn, string[]>>;

const words = (text: string): string[] => text.split(/\s+/);

/** Whatever else a sheet has, these say what is installed. */
const INSTALLED = words("installedversion versioninstalled displayversion");
const VERSION = words("currentversion productversion version versionnumber versionno ver");
const MAKER = words("vendor vendorname manufacturer maker make brand supplier hersteller");
const PUBLISHER = words(`softwarepublisher applicationpublisher apppublisher normalizedpublisher publisher
  softwarevendor softwaremanufacturer publishername`);
const MODEL = words("model modelname modelnumber devicemodel modell");
const SOFTWARE = words(`product productname package packagename software softwarename application applicationname
  appname component componentname arpdisplayname displayname normalizedname program programname library produkt`);

const SOFTWARE_VERSION = [
  ...INSTALLED,
  ...words("packageversion softwareversion applicationversion appversion componentversion normalizedversion"),
  ...VERSION,
];
const FIRMWARE = words("firmware firmwareversion firmwarerevision fwversion");

/** What a sheet may list. The first whose product and version it has is read, and in it the earlier heading wins. */
const LAYOUTS: Headings[] = [
  { product: SOFTWARE, version: SOFTWARE_VERSION, vendor: [...PUBLISHER, ...MAKER] },
  {
    product: [...MODEL, ...SOFTWARE, "device", "name"],
    version: [...FIRMWARE, ...SOFTWARE_VERSION],
    vendor: [...PUBLISHER, ...MAKER],
  },
  { product: words("operatingsystem os osname"), version: words("osversion operatingsystemversion"), vendor: [] },
];
const ANY_LAYOUT: Headings = {
  ecosystem: words("ecosystem packagemanager packagetype"),
  slug: ["slug"],
  distro: words("distro distribution"),
  purl: words("purl packageurl"),
  cpe: words("cpe cpename cpeuri"),
  source: words("sourcepackage sourcename"),
  source_version: words("sourceversion sourcepackageversion"),
  module: words("module modulestream modularitylabel"),
  host: words(`host hostname computername computer pscomputername devicename assetname netbiosname machinename machine
    servername server systemname fqdn asset device node`),
};
const KNOWN = new Set([...LAYOUTS, ANY_LAYOUT].flatMap((headings) => Object.values(headings).flat()));

export interface Header {
  cells: string[];
  columns: Partial<Record<TableColumn, number>>;
  /** Other columns that could just as well hold the installed version. */
  rivals: number[];
}

/** Where each known column is, if `cells` is a header row: one that names a product and a version, a purl or a CPE. */
export function headerOf(cells: string[], { column = [] }: InventoryOptions): Header | undefined {
  // A row that holds a version is data, even that of a package called "purl".
  if (cells.some((cell) => /^v?\d+\.\d/.test(cell))) return undefined;
  const headings = cells.map(headingOf);
  const chosen = chosenHeadings(column);
  const given = Object.entries(chosen).map(([column, name]) => [column, indexOfChosen(cells, name)] as const);
  if (given.some(([, index]) => index < 0)) return undefined;

  const readings = LAYOUTS.map((layout) => ({
    layout,
    columns: { ...columnsIn(headings, layout), ...Object.fromEntries(given) },
  }));
  const { layout, columns } = readings.find(({ columns }) => namesProducts(columns)) ?? readings[0]!;
  if (!namesProducts(columns) && columns.purl === undefined && columns.cpe === undefined) return undefined;
  // Beside a model, the manufacturer is the computer's and not the software's.
  const isHardwares = layout === LAYOUTS[0] && headings[columns.vendor ?? -1] === "manufacturer" &&
    headings.some((heading) => MODEL.includes(heading)) && !headings[columns.product ?? -1]?.startsWith("produ");
  if (isHardwares && !chosen.vendor) delete columns.vendor;
  if (columns.host === columns.product) delete columns.host;
  // ConfigMgr's views call the computer `Name0`, and a list of devices calls each by its name.
  const name = cells.findIndex((cell, at) =>
    at !== columns.product && (layout === LAYOUTS[0] ? /^name0$/i : /^name$/i).test(cell)
  );
  if (name >= 0) columns.host ??= name;

  for (const [column, index] of Object.entries(columns)) {
    if (column in chosen || headings.lastIndexOf(headings[index]!) === index) continue;
    const other = headings.lastIndexOf(headings[index]!);
    throw invalid(
      `Two columns are headed ${
        quote(cells[index]!)
      }. Rename the one to ignore, or give the number of the right one: ` +
        `--column ${column}=${index + 1} or ${other + 1}.`,
    );
  }
  const isSettled = chosen.version || INSTALLED.includes(headings[columns.version ?? -1] ?? "");
  const isRival = (heading: string, at: number): boolean => at !== columns.version && layout.version!.includes(heading);
  return { cells, columns, rivals: isSettled ? [] : headings.flatMap((heading, at) => isRival(heading, at) ? at : []) };
}

export function namesProducts({ product, version }: Header["columns"]): boolean {
  return product !== undefined && version !== undefined;
}

/** Whether a row is made of headings, even if too few of them are known to read the rows below it. */
export function looksLikeHeader(cells: string[]): boolean {
  if (cells.some((cell) => /^v?\d/.test(cell))) return false;
  return new Set(cells.map(headingOf).filter((heading) => KNOWN.has(heading))).size >= 2;
}

function chosenHeadings(choices: string[]): Partial<Record<TableColumn, string>> {
  return Object.fromEntries(choices.map(parseColumnChoice).filter((choice) => choice !== undefined));
}

function headingOf(cell: string): string {
  return cell.slice(0, 100).toLowerCase().replace(/\([^()]*\)|[^a-z]/g, "");
}

function indexOfChosen(cells: string[], name: string): number {
  if (/^\d+$/.test(name)) return Number(name) <= cells.length && cells.length > 1 ? Number(name) - 1 : -1;
  return cells.findIndex((cell) => cell.toLowerCase() === name.trim().toLowerCase());
}

function columnsIn(headings: string[], layout: Headings): Header["columns"] {
  return Object.fromEntries(
    Object.entries({ ...layout, ...ANY_LAYOUT }).flatMap(([column, spellings]) => {
      const heading = spellings.find((spelling) => headings.includes(spelling));
      return heading ? [[column, headings.indexOf(heading)]] : [];
    }),
  );
}

/** Completes "It lacks". */
export function wantedHeader({ column = [] }: InventoryOptions): string {
  const named = Object.values(chosenHeadings(column)).map(quote).join(" and ");
  return `a header row with the columns "product" and "version", or "purl", or "cpe"` +
    (named ? `, among them ${named}.` : '. Name other headings with --column, as in --column product="Title".');
}
