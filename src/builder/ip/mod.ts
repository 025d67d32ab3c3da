/** The job that writes the `ip` and `ip_meta` tables. */
import { readFileSync } from "node:fs";
import {
  addressKey,
  blockOfKey,
  flattenSpans,
  IP_ROWS_FORMAT,
  type IpAbout,
  type Labelled,
  labelledOf,
  type Span,
  SPAN_PREFIX_LENGTH,
  SPAN_TABLES,
  spanOf,
  type SpanTable,
  type StoredList,
  type StoredSpan,
} from "../../model/mod.ts";
import type { Row } from "../../snapshot/mod.ts";
import type { JobContext } from "../context.ts";
import { RowWriter, type Run } from "../rows.ts";
import type { Collected } from "./collector.ts";
import { listKeys, sightingMerger } from "./sightings.ts";

/**
 * A row holds an address's evidence and not its confidence, and a list's date is stored once, so a row stays the same
 * from day to day while its lists still hold it. `newestDate` is the newest date in all of the build's inputs, or `""`.
 */
export function mergeAddresses(
  { ipFiles, newestDate }: { ipFiles: string[]; newestDate: string },
  { stem }: JobContext,
): Run[] {
  const { lists, sightings, spans } = load(ipFiles);
  if (sightings.length === 0) return [];
  const rows = new RowWriter(stem);
  rows.put("ip_meta", "about", { format: IP_ROWS_FORMAT, newest_date: newestDate } satisfies IpAbout);
  const keys = listKeys(lists);
  for (const [key, list] of new Map(keys.map((key, index) => [key, lists[index]]))) {
    rows.put("ip_meta", `list/${key}`, list);
  }
  const tables = SPAN_TABLES.filter((name) => spans[name].length > 0)
    .map((name) => new NeededSpans(name, spans[name].splice(0), rows));
  const merge = sightingMerger(keys);
  function* ipRows(): Generator<Row> {
    for (const { key, found } of groups(sightings.sort())) {
      let span: Span | undefined;
      for (const table of tables) table.keepThoseIn(span ??= spanOf(blockOfKey(key)));
      yield [key, merge(found)];
    }
  }
  rows.putSorted("ip", ipRows());
  for (const table of tables) table.flush();
  return rows.finish();
}

/** A sighting becomes `KEY TAB DETAIL TAB LIST`, the last being a place in `lists`. */
function load(
  files: string[],
): { lists: StoredList[]; sightings: string[]; spans: Record<SpanTable, Labelled<string>[]> } {
  const all: ReturnType<typeof load> = {
    lists: [],
    sightings: [],
    spans: { asn: [], country: [], never_block: [], vpn: [] },
  };
  for (const file of files) {
    const { lists, spans } = JSON.parse(readFileSync(file, "utf8")) as Collected;
    for (const { sightings, ...list } of lists) {
      const suffix = `\t${all.lists.push(list) - 1}`;
      for (const line of (sightings.replaceAll("\n", `${suffix}\n`) + suffix).split("\n")) all.sightings.push(line);
    }
    for (const name of SPAN_TABLES) for (const span of spans[name]) all.spans[name].push(labelledOf(span));
  }
  return all;
}

/** Takes sorted sightings an address at a time. `found` is all that follows the key in each, a line each. */
function* groups(sightings: string[]): Generator<{ key: string; found: string }> {
  for (let index = 0; index < sightings.length;) {
    const first = sightings[index]!;
    const start = first.slice(0, first.indexOf("\t") + 1);
    let found = first.slice(start.length);
    while (sightings[++index]?.startsWith(start)) found += `\n${sightings[index]!.slice(start.length)}`;
    yield { key: start.slice(0, -1), found };
  }
}

/** Writes only those spans of a table that a listed address or range touches, which keeps the snapshot small. */
class NeededSpans {
  readonly #spans: Labelled<string>[];
  #next = 0;
  #row: StoredSpan[] = [];

  constructor(readonly name: SpanTable, spans: Labelled<string>[], readonly rows: RowWriter) {
    this.#spans = flattenSpans(spans);
  }

  /** Blocks must come in the order of their first addresses. */
  keepThoseIn({ first, last }: Span): void {
    for (let span; (span = this.#spans[this.#next]) && span.first <= last; this.#next++) {
      if (span.last < first) continue;
      const key = addressKey(span.first);
      if (!this.#row[0]?.[0].startsWith(key.slice(0, SPAN_PREFIX_LENGTH))) this.flush();
      this.#row.push([key, addressKey(span.last), span.label]);
    }
  }

  flush(): void {
    const prefix = this.#row[0]?.[0].slice(0, SPAN_PREFIX_LENGTH);
    if (prefix) this.rows.put("ip_meta", `${this.name}/${prefix}`, this.#row);
    this.#row = [];
  }
}
