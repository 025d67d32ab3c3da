/** The rows of a sheet, whether CSV or a workbook's, to components. */
import { quote } from "../../base/mod.ts";
import { copyOf } from "../../io/mod.ts";
import type { Component, TableColumn, Warning } from "../../model/mod.ts";
import { invalid } from "../errors.ts";
import { MAX_KEPT_CHARACTERS, MAX_LINES, requireAtMost, requireFewComponents } from "../limits.ts";
import type { InventoryOptions, Listing } from "../listing.ts";
import { type Header, headerOf, looksLikeHeader, namesProducts } from "./header.ts";
import { readVersionCells } from "./spreadsheet_versions.ts";

/** How far down the header may be, below titles and notes. */
export const HEADER_SEARCH_LINES = 50;

/** Pasted text brings no-break and zero-width spaces with it, and SQL Server writes `NULL` for nothing. */
export function tidy(cell: string): string {
  const text = /[^ -~]| {2}/.test(cell) ? cell.replace(/\p{Cf}/gu, "").replace(/\p{Zs}+/gu, " ").trim() : cell.trim();
  return text === "NULL" ? "" : text;
}

interface Listed {
  /** Where it first appears. */
  line: number;
  component: Component;
  hosts?: Set<string>;
}

/** Takes rows one by one. Rows that differ only in their host become one component, so memory grows with those alone. */
export class Table {
  header: Header | undefined;
  readonly #listed = new Map<string, Listed>();
  #rows = 0;
  #repeats = 0;
  #characters = 0;

  constructor(readonly options: InventoryOptions) {}

  /** `cells` are tidy. Until there is a header, a row is either that or a title. */
  add(line: number, cells: string[]): void {
    if (cells.every((cell) => cell === "")) return;
    if (!this.header) {
      if (line <= HEADER_SEARCH_LINES) this.header = headerOf(cells, this.options);
    } else if (!this.#takeHeader(line, cells, this.header)) this.#addRow(line, cells, this.header);
  }

  /** Joined exports each bring their header, and its columns may be in another order. */
  #takeHeader(line: number, cells: string[], current: Header): boolean {
    if (cells[0] === current.cells[0] && cells.join() === current.cells.join()) return true;
    if (!looksLikeHeader(cells)) return false;
    const header = headerOf(cells, this.options);
    if (header && (namesProducts(header.columns) || !namesProducts(current.columns))) {
      this.header = header;
      return true;
    }
    const product = cells[current.columns.product ?? -1];
    if (product?.toLowerCase() !== current.cells[current.columns.product ?? -1]?.toLowerCase()) return false;
    throw invalid(
      `Line ${line} is a second header, with no version column. Scan the rows below it as a file of their own.`,
    );
  }

  #addRow(line: number, cells: string[], header: Header): void {
    requireAtMost(++this.#rows, MAX_LINES, "rows");
    const cell = (column: TableColumn): string => cells[header.columns[column] ?? -1] ?? "";
    const component: Component = {
      vendor: cell("ecosystem") || cell("vendor"),
      product: cell("product"),
      version: installedVersion(line, cells, header),
      slug: cell("slug"),
      distro: cell("distro"),
      purl: cell("purl"),
      cpe: cell("cpe"),
      module: cell("module"),
      source: cell("source"),
      source_version: cell("source_version"),
    };
    // A row with no name still counts, and comes back as unchecked.
    if (!component.product && !component.purl && !component.cpe) {
      Object.assign(component, { vendor: "", product: `(no name on line ${line})` });
    }
    const key = Object.values(component).join("\0");
    const [earlier, host] = [this.#listed.get(key), cell("host")];
    const listed = earlier ?? { line, component: cutFrom(key, component) };
    this.#characters += (earlier ? 0 : key.length) + (earlier?.hosts?.has(host) ? 0 : host.length);
    requireAtMost(this.#characters, MAX_KEPT_CHARACTERS, "characters in its names and values");
    if (!earlier) requireFewComponents(this.#listed.set(key, listed).size);
    else if (!host || earlier.hosts?.has(host)) this.#repeats++;
    if (host && !listed.hosts?.has(host)) (listed.hosts ??= new Set()).add(copyOf(host));
  }

  get listing(): Listing {
    const listed = [...this.#listed.values()];
    const { versions, warnings } = readVersionCells(
      listed.map(({ line, component }) => ({ line, text: component.version! })),
    );
    const repeats: Warning[] = this.#repeats > 0
      ? [{ code: "repeats", repeats: this.#repeats, total: this.#rows }]
      : [];
    return {
      components: listed.map(({ component, hosts }, at) => ({
        ...component,
        version: versions[at],
        hosts: hosts && [...hosts],
      })),
      warnings: [...warnings, ...repeats],
    };
  }
}

/** The same values as slices of `key`, which joins them. A cell would keep in memory the whole block that it is from. */
function cutFrom(key: string, component: Component): Component {
  let end = -1;
  const cut = (text: string): string => key.slice(end + 1, end += 1 + text.length);
  const entries = Object.entries(component).map(([name, text]) => [name, cut(text as string)]);
  return Object.fromEntries(entries);
}

/** "Current Version" is what is installed in one sheet, and the newest release in another. */
function installedVersion(line: number, cells: string[], { columns, rivals, cells: headings }: Header): string {
  const version = cells[columns.version ?? -1] ?? "";
  const rival = rivals.find((index) => (cells[index] ?? "") !== version);
  if (rival === undefined) return version;
  const [first, second] = [headings[columns.version!]!, headings[rival]!].map(quote);
  throw invalid(
    `Both ${first} and ${second} could be the installed version, and on line ${line} they differ. ` +
      `Say which it is with --column version=${first} or --column version=${second}.`,
  );
}
