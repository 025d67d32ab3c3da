import { writeFileSync } from "node:fs";
import {
  addressKey,
  blockKey,
  type IpFact,
  type IpList,
  type SpanTable,
  type StoredList,
  type StoredSpan,
} from "../../model/mod.ts";

/** What one batch of files says of addresses. */
export interface Collected {
  /** `sightings` are a line each, which parses far faster than an array of them. */
  lists: (StoredList & { sightings: string })[];
  spans: Record<SpanTable, StoredSpan[]>;
}

/** Gathers what the lists of one batch say. */
export class IpCollector {
  /** A sighting is `KEY TAB DETAIL`. Millions of short strings take less room than objects, and sort natively. */
  readonly #lists = new Map<IpList, { source: string; sightings: string[] }>();
  readonly #spans: Collected["spans"] = { asn: [], country: [], never_block: [], vpn: [] };

  add(fact: IpFact, source: string): void {
    if (fact.kind !== "sighting") {
      return void this.#spans[fact.kind].push([addressKey(fact.span.first), addressKey(fact.span.last), fact.label]);
    }
    if (!this.#lists.has(fact.list)) this.#lists.set(fact.list, { source, sightings: [] });
    const detail = fact.detail ? JSON.stringify(fact.detail) : "";
    this.#lists.get(fact.list)!.sightings.push([blockKey(fact.block), detail].join("\t"));
  }

  /** Writes `file` and returns it, unless nothing was found. */
  save(file: string): string | undefined {
    if (this.#lists.size === 0 && Object.values(this.#spans).every(({ length }) => length === 0)) return undefined;
    const lists = Array.from(
      this.#lists,
      ([list, { source, sightings }]) => ({ source, ...list, sightings: sightings.join("\n") }),
    );
    writeFileSync(file, JSON.stringify({ lists, spans: this.#spans } satisfies Collected));
    return file;
  }
}
