import { Buffer } from "node:buffer";
import {
  type CommonCveFields,
  type CveFilter,
  cveIdOfRank,
  type Envelope,
  type PageRange,
  type RuleTier,
  SEVERITIES,
  type Severity,
} from "../../model/mod.ts";
import { closing, CLOSING_SIZE, lastPart, PART_COUNT, removedItem } from "./answer.ts";
import { hasRow, wordCount } from "./bitset.ts";
import type { Changes, Removal } from "./changes.ts";
import { type CveColumns, type Flag, FLAGS, rowOfId } from "./columns.ts";
import { admitsRemoved, RowSelector, type Selection } from "./filter.ts";
import { type AnswerReader, ListItems } from "./list_items.ts";
import type { TermIndex } from "./term_index.ts";

/** What a scan's finding says of its CVE. */
export interface CveSummary {
  cvss: number | null;
  epss: number;
  cisa_kev: boolean;
  has_exploit: boolean;
  severity: Severity;
  rejected: boolean;
  /** In milliseconds, or NaN. */
  published: number;
}

export interface CveView {
  tier: RuleTier;
  changes: Changes;
}

const COMMA = 0x2c;

/** The CVEs of one snapshot: indexes in memory, and answers that were serialised at import. */
export class CveIndex {
  readonly #columns: CveColumns;
  readonly #answers: AnswerReader;
  readonly #terms: TermIndex;
  readonly #logos: Buffer[];
  /** Made by the first list, since a scan needs neither. */
  #selector: RowSelector | undefined;
  #items: ListItems | undefined;

  constructor(columns: CveColumns, answers: AnswerReader, terms: TermIndex) {
    this.#columns = columns;
    this.#answers = answers;
    this.#terms = terms;
    this.#logos = columns.logoMembers.map((member) => Buffer.from(member));
  }

  get size(): number {
    return this.#columns.ranks.length;
  }

  summary(id: string): CveSummary | undefined {
    const row = rowOfId(this.#columns, id);
    if (row < 0) return undefined;
    const { flags, cvss, epss, published } = this.#columns;
    const has = (flag: Flag): boolean => hasRow(flags, FLAGS.indexOf(flag) * 32 * wordCount(this.size) + row);
    return {
      cvss: has("scored") ? cvss.values[row]! : null,
      epss: epss.values[row]!,
      cisa_kev: has("kev"),
      has_exploit: has("exploit"),
      severity: SEVERITIES.find(has) ?? "NONE",
      rejected: !has("standing"),
      published: published.values[row]!,
    };
  }

  /** The record's JSON; undefined for an id that is unknown or malformed. */
  get(id: string, { tier, changes }: CveView): Uint8Array<ArrayBuffer> | undefined {
    const row = rowOfId(this.#columns, id);
    if (row < 0) return undefined;
    const size = this.#columns.sizes[row * PART_COUNT + lastPart(tier, true)]!;
    const start = this.#columns.starts[row]!;
    const logo = this.#logos[this.#columns.logos[row]!]!;
    const body = Buffer.allocUnsafe(size + logo.length + CLOSING_SIZE);
    body.set(logo, this.#answers.readInto(body, 0, start, start + size));
    body.write(closing(changes.changedAt(row)), size + logo.length, "latin1");
    return body;
  }

  /** A whole answer: the envelope around the page's records, joined by commas. */
  list(filter: CveFilter, view: CveView & PageRange & { envelope: Envelope }): Uint8Array<ArrayBuffer> {
    const set = this.#select(filter, view.changes);
    const isPoll = filter.changedAfter !== undefined && admitsRemoved(filter);
    const removals = isPoll ? view.changes.removedAfter(filter.changedAfter!) : [];
    const items = removals.length === 0 ? set.take(view.offset, view.limit) : this.#interleave(set, removals, view);
    const { before, after } = view.envelope(set.count + removals.length);

    if (this.#items?.changes !== view.changes) this.#items = new ListItems(this.#columns, this.#answers, view.changes);
    const records = this.#items;
    const part = lastPart(view.tier, false);
    let size = Buffer.byteLength(before) + Buffer.byteLength(after) + Math.max(0, items.length - 1);
    for (const item of items) size += typeof item === "string" ? item.length : records.size(item, part);
    const body = Buffer.allocUnsafe(size);
    let at = body.write(before);
    for (let position = 0; position < items.length; position++) {
      const item = items[position]!;
      if (position > 0) body[at++] = COMMA;
      at = typeof item === "string" ? at + body.write(item, at, "latin1") : records.write(body, at, item, part);
    }
    body.write(after, at);
    return body;
  }

  /** For a command, which has no plan and no record of changes. */
  commonFields(id: string): CommonCveFields | undefined {
    const row = rowOfId(this.#columns, id);
    return row < 0 ? undefined : this.#commonFieldsAt(row);
  }

  /** Likewise, the first records that pass `filter`. */
  search(filter: Omit<CveFilter, "changedAfter">, limit: number): { total: number; data: CommonCveFields[] } {
    const set = this.#select(filter);
    return { total: set.count, data: set.take(0, limit).map((row) => this.#commonFieldsAt(row)) };
  }

  close(): void {
    this.#answers.close();
    this.#terms.close();
  }

  #select(filter: CveFilter, changes?: Changes): Selection {
    return (this.#selector ??= new RowSelector(this.#columns, this.#terms)).select(filter, changes);
  }

  #commonFieldsAt(row: number): CommonCveFields {
    const start = this.#columns.starts[row]!;
    const bytes = Buffer.allocUnsafe(this.#columns.sizes[row * PART_COUNT]!);
    this.#answers.readInto(bytes, 0, start, start + bytes.length);
    return JSON.parse(`${bytes}}`);
  }

  /** A page of rows and removed records together, in id order. A removed record is given as its JSON. */
  #interleave(set: Selection, removals: Removal[], { offset, limit }: PageRange): (number | string)[] {
    // At most `removals.length` of the items before the page are removals, so at least this many are rows.
    const skipped = Math.min(Math.max(0, offset - removals.length), set.count);
    const rows = set.take(skipped, offset - skipped + limit);
    const items: (number | string)[] = [];
    for (let [row, removal] = [0, 0]; items.length < limit && row + removal < rows.length + removals.length;) {
      const isOnPage = skipped + row + removal >= offset;
      const next = removals[removal];
      if (next && (row === rows.length || next.rank > this.#columns.ranks[rows[row]!]!)) {
        if (isOnPage) items.push(removedItem(cveIdOfRank(next.rank), new Date(next.changedAt).toISOString()));
        removal++;
      } else {
        if (isOnPage) items.push(rows[row]!);
        row++;
      }
    }
    return items;
  }
}
