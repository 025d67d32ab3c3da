import { createHash } from "node:crypto";
import { paced, RedoubtError, type Work } from "../../base/mod.ts";
import {
  type Address,
  blockKey,
  type BlocklistOptions,
  type Envelope,
  type FeedFilter,
  formatAddress,
  type Labelled,
  labelledOf,
  type PageRange,
  parseAddress,
  parseBlock,
  spanOf,
} from "../../model/mod.ts";
import type { DerivedFile } from "../derived_file.ts";
import { addressAt, countUpTo } from "./address_table.ts";
import { type Blocklist, blocklist } from "./blocklist.ts";
import { Feed } from "./feed.ts";
import { type IpLayout, partitionOf, recordText, SELECTION_COUNT, selectionOf } from "./layout.ts";
import { BUILT_IN_SPANS, isPrivate, NeverBlock, PRIVATE_REASON } from "./never_block.ts";
import { Rows } from "./rows.ts";
import { ownReason, withhold } from "./withholding.ts";

/** The snapshot's addresses as one site sees them: less what must never be blocked. */
export interface IpView {
  /** Rows in the snapshot, and how many of them are withheld in whole or in part. */
  readonly size: number;
  readonly withheld: number;
  /** A short digest of the site's allow list; `""` if that is empty. */
  readonly allowListId: string;
  /** The record's JSON. */
  lookup(address: string): Uint8Array<ArrayBuffer> | string | { error: "malformed" | "unlisted" };
  /** A whole answer: the envelope around the page's records, joined by commas. */
  feed(filter: FeedFilter, range: PageRange, envelope: Envelope): Uint8Array<ArrayBuffer>;
  /**
   * The whole filtered feed as a firewall file. Gives the event loop turns while it works. One with no entries is
   * refused with the code `empty_blocklist`, unless `allowEmpty` is set.
   */
  blocklist(options: BlocklistOptions): Promise<Blocklist>;
}

export function* createView(layout: IpLayout, file: DerivedFile, allowList: string[]): Work<IpView> {
  const allowed = yield* allowedSpans(allowList);
  const neverBlock = new NeverBlock([...BUILT_IN_SPANS, ...layout.neverBlock.map(labelledOf), ...allowed.values()]);
  const withholding = yield* withhold(layout, neverBlock);
  const rows = new Rows(layout, file, withholding.pieces);
  const feeds: Feed[] = [];
  for (let selection = 0; selection < SELECTION_COUNT; selection++) {
    for (const includeRanges of [false, true]) {
      feeds[partitionOf(selection, includeRanges)] = yield* Feed.plan(layout, withholding, {
        selection,
        includeRanges,
      });
    }
  }
  const feedOf = ({ threatType, includeRanges }: FeedFilter, rangesByDefault: boolean): Feed =>
    feeds[partitionOf(selectionOf(threatType), includeRanges ?? rangesByDefault)]!;
  const digest = createHash("sha256").update([...allowed.keys()].sort().join()).digest("hex");
  return {
    size: layout.entries.slot.length,
    withheld: withholding.count,
    allowListId: allowed.size > 0 ? digest.slice(0, 12) : "",
    lookup(text): ReturnType<IpView["lookup"]> {
      const address = parseAddress(text);
      if (address === undefined) return { error: "malformed" };
      const found = findListed(rows, address) ?? findInRange(rows, address);
      if (!found) return { error: "unlisted" };
      const reason = neverBlock.reasonFor(address) ?? ownReason(layout, found.entry);
      if (reason === undefined) return found.json;
      const withheld = isPrivate({ first: address, last: address })
        ? { confidence: 0, withheld: PRIVATE_REASON }
        : { withheld: reason };
      return JSON.stringify({ ...JSON.parse(found.json), ...withheld });
    },
    feed(filter, { offset, limit }, envelope): Uint8Array<ArrayBuffer> {
      const feed = feedOf(filter, false);
      const total = feed.count(filter.minConfidence);
      return rows.join(feed.runs(offset, Math.min(total, offset + limit)), envelope(total));
    },
    blocklist: (options) => paced(blocklist(feedOf(options, true), rows, options)),
  };
}

/** By a key that is the same for every spelling. */
function* allowedSpans(allowList: string[]): Work<Map<string, Labelled<string>>> {
  const allowed = new Map<string, Labelled<string>>();
  for (const text of allowList) {
    const block = parseBlock(text);
    if (!block) {
      throw new RedoubtError("bad_allow_list", `The allow list holds "${text}", which is no address or range.`);
    }
    allowed.set(blockKey(block), { ...spanOf(block), label: "On this site's allow list" });
    yield;
  }
  return allowed;
}

interface Found {
  entry: number;
  json: string;
}

/** Of the entries that start at an address, the address itself is the last. */
function findListed(rows: Rows, address: Address): Found | undefined {
  const { addresses, hostBits, slot } = rows.layout.entries;
  const entry = countUpTo(addresses, address) - 1;
  if (entry < 0 || hostBits[entry] !== 0 || addressAt(addresses, entry) !== address) return undefined;
  return { entry, json: rows.text(slot[entry]!) };
}

function findInRange({ layout, file }: Rows, address: Address): Found | undefined {
  const { firsts, lasts, entry, offsets } = layout.stretches;
  const stretch = countUpTo(firsts, address) - 1;
  if (stretch < 0 || addressAt(lasts, stretch) < address) return undefined;
  const members = file.text(offsets[stretch]!, offsets[stretch + 1]!);
  return { entry: entry[stretch]!, json: recordText(formatAddress(address), members) };
}
