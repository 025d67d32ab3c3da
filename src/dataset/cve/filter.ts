import { RedoubtError } from "../../base/mod.ts";
import { type CveFilter, isCveId, vendorKey } from "../../model/mod.ts";
import type { Changes } from "./changes.ts";
import { type CveColumns, type Flag, FLAGS, rowOfId } from "./columns.ts";
import { rowsNamed } from "./name_index.ts";
import { highestRows } from "./range_index.ts";
import { RowSet, type StoredSet } from "./row_set.ts";
import type { TermIndex } from "./term_index.ts";
import { idTerm, productTerm, wordsOf } from "./terms.ts";

const NO_ROWS = new Uint32Array();

/** The rows that pass some filters. */
export interface Selection {
  count: number;
  /** Up to `limit` of them in order, after skipping `offset`. */
  take(offset: number, limit: number): number[];
}

/** Turns filters into a set of rows by intersecting the indexes' sets. */
export class RowSelector {
  readonly #set: RowSet;

  constructor(readonly columns: CveColumns, readonly terms: TermIndex) {
    this.#set = new RowSet(columns.ranks.length);
  }

  /**
   * The result is good until the next call. Only `changedAfter` needs `changes`. A filter that the snapshot has no index
   * for is an error with the code `no_data`, since an empty list would read as "no such flaw".
   */
  select(filter: CveFilter, changes?: Changes): Selection {
    const { vendor, cweId, severity, cvssMin, cvssMax, epssMin, publishedAfter, changedAfter, kevAddedAfter } = filter;
    const { columns } = this;
    if (!columns.hasDetails && (filter.text ?? filter.product ?? kevAddedAfter) !== undefined) {
      const message =
        "The live snapshot was built by an earlier release, and cannot be searched by words, other ids, " +
        "product or KEV date. Import one built by this release.";
      throw new RedoubtError("no_data", message);
    }
    const set = this.#set;
    // Only a poller is told of rejected records.
    set.reset(changedAfter === undefined ? this.#flag("standing") : undefined);
    if (changedAfter !== undefined) set.intersect(changes!.rowsAfter(changedAfter));
    if (severity !== undefined) set.intersect(this.#flag(severity));
    if (filter.hasExploit !== undefined) set.intersect(this.#flag("exploit"), filter.hasExploit);
    if (filter.hasPatch !== undefined) set.intersect(this.#flag("patch"), filter.hasPatch);
    if (filter.cisaKev !== undefined) set.intersect(this.#flag("kev"), filter.cisaKev);
    if (cvssMin !== undefined) set.intersect(highestRows(columns.cvss, (score) => score >= cvssMin));
    else if (cvssMax !== undefined) set.intersect(this.#flag("scored"));
    if (cvssMax !== undefined) set.intersect(highestRows(columns.cvss, (score) => score > cvssMax), false);
    if (epssMin !== undefined) set.intersect(highestRows(columns.epss, (epss) => epss >= epssMin));
    if (publishedAfter !== undefined) set.intersect(highestRows(columns.published, (time) => time > publishedAfter));

    // A rare name's few rows are tested one by one, which spares a pass over all rows.
    let few: Uint32Array | undefined;
    const narrow = (named: StoredSet | Uint32Array): void => {
      if (!(named instanceof Uint32Array)) set.intersect(named);
      else few = few ? inBoth(few, named) : named;
    };
    if (vendor !== undefined) narrow(rowsNamed(columns.vendors, vendorKey(vendor)));
    if (cweId !== undefined) narrow(rowsNamed(columns.cwes, cweId.toUpperCase()));
    if (filter.product !== undefined) narrow(this.terms.rowsWith(productTerm(filter.product)) ?? NO_ROWS);
    if (kevAddedAfter !== undefined) narrow(columns.kevRows.filter((_, at) => columns.kevAdded[at]! > kevAddedAfter));
    if (filter.text !== undefined) this.#rowsForText(filter.text).forEach(narrow);
    if (!few) return { count: set.count(), take: (offset, limit) => set.take(offset, limit) };
    const rows = set.among(few);
    return { count: rows.length, take: (offset, limit) => rows.slice(offset, offset + limit) };
  }

  /** The rows of an id, or else of each word. */
  #rowsForText(text: string): (StoredSet | Uint32Array)[] {
    if (isCveId(text)) {
      const row = rowOfId(this.columns, text);
      return [row < 0 ? NO_ROWS : Uint32Array.of(row)];
    }
    const withId = this.terms.rowsWith(idTerm(text));
    return withId ? [withId] : wordsOf(text).map((word) => this.terms.rowsWith(word) ?? NO_ROWS);
  }

  #flag(flag: Flag): StoredSet {
    return { sets: this.columns.flags, index: FLAGS.indexOf(flag) };
  }
}

/** Of two lists in order. */
function inBoth(rows: Uint32Array, others: Uint32Array): Uint32Array {
  let at = 0;
  return rows.filter((row) => {
    while (others[at]! < row) at++;
    return others[at] === row;
  });
}

/** Whether the filters other than the time of change let through a removed record, whose fields are all empty. */
export function admitsRemoved(filter: CveFilter): boolean {
  const { text, product, vendor, cweId, cvssMin, cvssMax, publishedAfter, kevAddedAfter } = filter;
  const needValues = [text, product, vendor, cweId, cvssMin, cvssMax, publishedAfter, kevAddedAfter];
  return needValues.every((value) => value === undefined) && (filter.severity ?? "NONE") === "NONE" &&
    !filter.epssMin && !filter.hasExploit && !filter.hasPatch && !filter.cisaKev;
}
