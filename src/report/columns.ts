/** Text tables whose columns appear only where some row has something to put in them. */
import { table } from "../base/mod.ts";
import { type RowIdentity, some } from "../model/mod.ts";

const WIDEST_CELL = 100;

/** A column whose cells are all `""` is left out. */
export type Column<T> = [heading: string, cell: (item: T) => string | number];

export function columnLines<T>(columns: Column<T>[], items: T[]): string[] {
  if (items.length === 0) return [];
  const filled = columns.map(([heading, cell]) => [heading, ...items.map(cell)])
    .filter((cells) => cells.some((cell, row) => row > 0 && cell !== ""));
  return table(filled[0]!.map((_, row) => filled.map((cells) => cells[row]!)));
}

/** One absurd name must not widen every row. */
export function short(text: string): string {
  return text.length > WIDEST_CELL ? `${text.slice(0, WIDEST_CELL)}…` : text;
}

export function componentName({ slug, package: name }: RowIdentity): string {
  return short(name ? `${slug} [${name}]` : slug);
}

/**
 * The hosts of some rows, and the files that they were found in. The path of a distribution's package database is left
 * out.
 */
export function placeColumns<T>(
  rowsOf: (item: T) => (RowIdentity & { source_package?: string })[],
  { all }: { all: boolean },
): Column<T>[] {
  const list = (places: string[], most: number): string => some([...new Set(places)].map(short), all ? Infinity : most);
  return [
    ["HOSTS", (item) => list(rowsOf(item).flatMap(({ hosts = [] }) => hosts), 3)],
    ["FOUND IN", (item) => list(rowsOf(item).flatMap((row) => row.source_package ? [] : row.locations ?? []), 1)],
  ];
}
