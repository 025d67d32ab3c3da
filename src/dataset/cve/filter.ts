import { type CveFilter, vendorKey } from "../../model/mod.ts";
import { type Bitset, hasRow, takeRows, toggleRows, wordCount } from "./bitset.ts";
import type { Changes } from "./changes.ts";
import { type CveColumns, type Flag, FLAGS } from "./columns.ts";
import { rowsNamed } from "./name_index.ts";
import { selectHighest } from "./range_index.ts";
import { RowSet } from "./row_set.ts";

/** The rows that pass some filters. */
export interface Selection {
  count: number;
  /** Up to `limit` of them in order, after skipping `offset`. */
  take(offset: number, limit: number): number[];
}

/** Turns filters into a set of rows by intersecting the indexes' sets. */
export class RowSelector {
  readonly flags: Record<Flag, Bitset>;
  #set: RowSet | undefined;

  constructor(readonly columns: CveColumns) {
    const words = wordCount(columns.ranks.length);
    this.flags = Object.fromEntries(
      FLAGS.map((flag, at) => [flag, columns.flags.subarray(at * words, (at + 1) * words)]),
    ) as Record<Flag, Bitset>;
  }

  /** The result is good until the next call. */
  select(filter: CveFilter, changes: Changes): Selection {
    const { vendor, cweId, severity, cvssMin, cvssMax, epssMin, publishedAfter, changedAfter } = filter;
    const { columns, flags } = this;
    const set = this.#set ??= new RowSet(flags.standing.length);
    const room = set.operand;
    // Only a poller is told of rejected records.
    if (changedAfter === undefined) set.rows.set(flags.standing);
    else changes.selectAfter(set.rows, changedAfter);

    if (severity !== undefined) set.intersect(flags[severity]);
    if (filter.hasExploit !== undefined) set.intersect(flags.exploit, filter.hasExploit);
    if (filter.hasPatch !== undefined) set.intersect(flags.patch, filter.hasPatch);
    if (filter.cisaKev !== undefined) set.intersect(flags.kev, filter.cisaKev);
    if (cvssMin !== undefined) set.intersect(selectHighest(room, columns.cvss, (score) => score >= cvssMin));
    else if (cvssMax !== undefined) set.intersect(flags.scored);
    if (cvssMax !== undefined) set.intersect(selectHighest(room, columns.cvss, (score) => score > cvssMax), false);
    if (epssMin !== undefined) set.intersect(selectHighest(room, columns.epss, (epss) => epss >= epssMin));
    if (publishedAfter !== undefined) {
      set.intersect(selectHighest(room, columns.published, (time) => time > publishedAfter));
    }
    const named = [];
    if (vendor !== undefined) named.push(rowsNamed(columns.vendors, vendorKey(vendor)));
    if (cweId !== undefined) named.push(rowsNamed(columns.cwes, cweId.toUpperCase()));
    let list: Uint32Array | undefined;
    for (const rows of named) {
      if ("set" in rows) set.intersect(rows.set);
      else if (!list) list = rows.list;
      else set.intersect(setOf(room, rows.list));
    }
    return list
      ? among(list, set.rows)
      : { count: set.count(), take: (offset, limit) => takeRows(set.rows, offset, limit) };
  }
}

/** Testing a rare name's few rows spares several passes over all rows. */
function among(list: Uint32Array, set: Bitset): Selection {
  const rows: number[] = [];
  for (let at = 0; at < list.length; at++) if (hasRow(set, list[at]!)) rows.push(list[at]!);
  return { count: rows.length, take: (offset, limit) => rows.slice(offset, offset + limit) };
}

function setOf(room: Bitset, list: Uint32Array): Bitset {
  toggleRows(room.fill(0), list, 0, list.length);
  return room;
}

/** Whether the filters other than the time of change let through a removed record, whose fields are all empty. */
export function admitsRemoved(filter: CveFilter): boolean {
  const needValues = [filter.vendor, filter.cweId, filter.cvssMin, filter.cvssMax, filter.publishedAfter];
  return needValues.every((value) => value === undefined) && (filter.severity ?? "NONE") === "NONE" &&
    !filter.epssMin && !filter.hasExploit && !filter.hasPatch && !filter.cisaKev;
}
