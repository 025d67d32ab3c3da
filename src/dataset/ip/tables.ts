import { RedoubtError } from "../../base/mod.ts";
import {
  type Address,
  IP_ROWS_FORMAT,
  type IpAbout,
  type Labelled,
  labelledOf,
  type Span,
  type SpanTable,
  type StoredSpan,
} from "../../model/mod.ts";
import type { Payload } from "../../snapshot/mod.ts";
import type { Lists } from "./evidence.ts";

/** Each table's rows in order, as JSON: that takes a fraction of the room of the spans themselves. */
export type SpanTables = Record<SpanTable, string[]>;

export interface Meta {
  lists: Lists;
  tables: SpanTables;
}

/** Reads the `ip_meta` table. Undefined if the snapshot holds no address. */
export function readMeta(payload: Payload): Meta | undefined {
  const lists: Lists = { byKey: new Map(), newestDate: "" };
  const tables: SpanTables = { asn: [], country: [], never_block: [], vpn: [] };
  for (const [key, json] of payload.rows("ip_meta")) {
    const slash = key.indexOf("/");
    const [kind, name] = [key.slice(0, slash), key.slice(slash + 1)];
    if (key === "about") {
      const about = JSON.parse(json) as IpAbout;
      if (about.format > IP_ROWS_FORMAT) {
        throw new RedoubtError("newer_format", `Its addresses are in format ${about.format}. Upgrade Redoubt.`);
      }
      lists.newestDate = about.newest_date;
    } else if (kind === "list") {
      lists.byKey.set(name, JSON.parse(json));
    } else if (Object.hasOwn(tables, kind)) {
      tables[kind as SpanTable].push(json);
    }
  }
  return lists.byKey.size > 0 ? { lists, tables } : undefined;
}

function* spansOf(rows: string[]): Generator<Labelled<string>, undefined> {
  for (const row of rows) yield* (JSON.parse(row) as StoredSpan[]).map(labelledOf);
}

/** Walks up one table, for addresses that never go down. */
class Cursor {
  readonly #spans: Iterator<Labelled<string>, undefined>;
  #current: Labelled<string> | undefined;

  constructor(rows: string[]) {
    this.#spans = spansOf(rows);
    this.#current = this.#spans.next().value;
  }

  /** The span that holds `address`, or else the next one. */
  seek(address: Address): Labelled<string> | undefined {
    while (this.#current && this.#current.last < address) this.#current = this.#spans.next().value;
    return this.#current;
  }

  /** The label of the span that holds all of `span`. */
  labelOf({ first, last }: Span): string | undefined {
    const found = this.seek(first);
    return found && found.first <= first && last <= found.last ? found.label : undefined;
  }
}

/** Tells where spans are. Ask in the order of their first addresses. */
export class Places {
  readonly #cursors: Cursor[];

  constructor({ asn, country, vpn }: SpanTables) {
    this.#cursors = [new Cursor(asn), new Cursor(country), new Cursor(vpn)];
  }

  /** A record's members that come from the tables, as JSON. What is not the same all over `span` is left empty. */
  members(span: Span): string {
    const [asn = " ", country = "", vpn] = this.#cursors.map((cursor) => cursor.labelOf(span));
    const space = asn.indexOf(" ");
    return JSON.stringify({
      country_code: country,
      asn: asn.slice(0, space),
      org: asn.slice(space + 1),
      is_vpn: vpn !== undefined,
    }).slice(1, -1);
  }

  /** The longest start of `span` over which no table changes. */
  evenStart({ first, last }: Span): Span {
    for (const cursor of this.#cursors) {
      const found = cursor.seek(first);
      const end = found && (found.first <= first ? found.last : found.first - 1n);
      if (end !== undefined && end < last) last = end;
    }
    return { first, last };
  }
}
