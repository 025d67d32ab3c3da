import { type IpFact, type IpList, type SightingDetail, type Span, spanOf, type SpanTable } from "../../model/mod.ts";
import type { Sink } from "../format.ts";
import type { Entry } from "./entry.ts";
import type { Feed } from "./feed.ts";

/** The weight of a list that was declared without one. */
const DEFAULT_WEIGHT = 50;

/** Takes the entries of one file, and passes them on as the facts that its feed's kind makes of them. */
export class Listing {
  /** A reader adds to this what the file says of all its addresses. It is not looked at until every file is read. */
  readonly list: IpList;
  readonly #path: string;
  #taken = 0;
  #firstUnreadable: string | undefined;
  #newestRow = "";

  constructor(readonly feed: Feed, readonly sink: Sink, file: { path: string; date: string; extract: boolean }) {
    this.#path = file.path;
    this.list = {
      type: feed.type,
      weight: feed.weight ?? DEFAULT_WEIGHT,
      witness: feed.witness ?? feed.id,
      derived: feed.derived ?? false,
      extract: file.extract,
      date: file.date,
      cves: feed.cves ?? [],
      families: feed.families ?? [],
    };
  }

  add({ blocks, port }: Entry, detail?: SightingDetail): void {
    if (port) detail = { ...detail, ports: [port, ...detail?.ports ?? []] };
    if (detail?.seen && detail.seen > this.#newestRow) this.sink.dated(this.#newestRow = detail.seen);
    for (const block of blocks) {
      if (this.feed.kind === "vpn") this.addSpan("vpn", spanOf(block), "");
      else if (this.feed.kind === "never_block") this.addSpan("never_block", spanOf(block), this.feed.title);
      else this.#take({ kind: "sighting", block, list: this.list, detail });
    }
  }

  addSpan(kind: SpanTable, span: Span, label: string): void {
    this.#take({ kind, span, label });
  }

  #take(fact: IpFact): void {
    this.sink.ip(fact);
    this.#taken++;
  }

  /** Reports a line that is left out because of `text` in it. */
  unreadable(text: string, line: number, reason = "not an address or a usable range"): void {
    this.#firstUnreadable ??= `line ${line} has "${text.slice(0, 60)}", which is ${reason}`;
    this.sink.skip(reason, `${this.#path} line ${line}: ${text}`);
  }

  /** Reports a line with two addresses, which was not taken for a range. */
  unclearPair(text: string, line: number): void {
    const reason = "what lies between two addresses on one line (if they are a range, write FIRST-LAST)";
    this.sink.skip(reason, `${this.#path} line ${line}: ${text}`);
  }

  /** Counts a domain, hash or URL in a list that mixes those with addresses. */
  otherIndicator(text: string): void {
    this.sink.skip("a domain, hash or path, not an address", text);
  }

  /** Returns how many entries were taken. Throws if none could be read: the file is not what it was taken for. */
  finish(): number {
    if (this.#taken === 0 && this.#firstUnreadable) {
      throw new Error(
        `it holds no usable address: ${this.#firstUnreadable}. Check that it is the right file, and unchanged`,
      );
    }
    return this.#taken;
  }
}
