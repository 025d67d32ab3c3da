import { Buffer } from "node:buffer";
import { compareValues, RedoubtError, type Work } from "../../base/mod.ts";
import {
  type Block,
  type BlocklistOptions,
  blocksOf,
  DEFAULT_BLOCKLIST_CONFIDENCE,
  familyOf,
  formatBlock,
  SET_NAME,
  type Span,
  spanOf,
  widestHostBits,
} from "../../model/mod.ts";
import type { Feed } from "./feed.ts";
import { CSV_HEADER, csvLine, type FirewallSet, SET_FORMATS, type SetFormat } from "./firewall_formats.ts";
import { blockAt } from "./layout.ts";
import type { Rows } from "./rows.ts";

/** How many cheap steps to take between two yields. */
const STEPS = 256;

export interface Blocklist {
  body: Uint8Array<ArrayBuffer>;
  /** The addresses and ranges in it. */
  entries: number;
  /** The rows of the feed that `max` left out. */
  omitted: number;
}

/** Writes a feed as a firewall file. */
export function* blocklist(feed: Feed, rows: Rows, options: BlocklistOptions): Work<Blocklist> {
  const { format, setName = "redoubt" } = options;
  if (!SET_NAME.test(setName)) {
    const advice = "Use a letter, and then up to 23 letters, digits and underscores.";
    throw new RedoubtError("bad_set_name", `Cannot name a set "${setName}". ${advice}`);
  }
  const { chosen, omitted } = yield* choose(feed, rows, options);
  if (chosen.length === 0 && !options.allowEmpty) {
    throw new RedoubtError(
      "empty_blocklist",
      "No address matches, and an empty list would empty the firewall's set. " +
        "Widen the filter, or ask for it with allow_empty=true (--allow-empty).",
    );
  }
  const text = new Text();
  let entries = chosen.length;
  if (format === "csv") {
    text.add(CSV_HEADER);
    yield* text.addEach(chosen, (row) => csvLine(JSON.parse(rows.text(row))));
  } else if (format === "plain") {
    const blocks = options.merge ? merged(inAddressOrder(chosen, rows)) : inFeedOrder(chosen, rows);
    entries = yield* text.addEach(blocks, (block) => `${formatBlock(block)}\n`);
  } else {
    const ordered = inAddressOrder(chosen, rows);
    // An nftables interval set refuses entries that overlap.
    const blocks = options.merge ? merged(ordered) : format === "nftables" ? outermost(ordered) : ordered;
    entries = yield* writeSets(blocks, text, { format: SET_FORMATS[format], name: setName, family: options.family });
  }
  return { body: yield* text.bytes(), entries, omitted };
}

/** The rows that the options let through, in feed order. */
function* choose(
  feed: Feed,
  { layout, pieces }: Rows,
  { minConfidence = DEFAULT_BLOCKLIST_CONFIDENCE, family, max = Infinity }: BlocklistOptions,
): Work<{ chosen: Int32Array; omitted: number }> {
  const total = feed.count(minConfidence);
  const matching = new Int32Array(total);
  let count = 0;
  for (let from = 0; from < total; from += STEPS) {
    for (const { row: start, length } of feed.runs(from, Math.min(total, from + STEPS))) {
      for (let row = start; row < start + length; row++) {
        const entry = row < 0 ? pieces[~row]!.entry : layout.slots.entry[row]!;
        if (!family || family === (entry < layout.entries.addresses.ipv4.length ? 4 : 6)) matching[count++] = row;
      }
    }
    yield;
  }
  return { chosen: matching.subarray(0, Math.min(count, max)), omitted: Math.max(0, count - max) };
}

/** The most confident first, for firewalls that stop reading when they are full. */
function* inFeedOrder(chosen: Int32Array, rows: Rows): Generator<Block> {
  for (const row of chosen) yield rows.block(row);
}

/** A range comes before all that it holds. */
function* inAddressOrder(chosen: Int32Array, { layout, pieces }: Rows): Generator<Block> {
  const isChosen = new Uint8Array(layout.entries.slot.length);
  const waiting: Block[] = [];
  for (let index = 0; index < chosen.length; index++) {
    const row = chosen[index]!;
    if (row < 0) waiting.push(pieces[~row]!);
    else isChosen[layout.slots.entry[row]!] = 1;
  }
  const compare = (a: Block, b: Block): number => compareValues(a.first, b.first) || b.hostBits - a.hostBits;
  waiting.sort((a, b) => compare(b, a));
  for (let entry = isChosen.indexOf(1); entry >= 0; entry = isChosen.indexOf(1, entry + 1)) {
    const block = blockAt(layout, entry);
    while (waiting.length > 0 && compare(waiting.at(-1)!, block) < 0) yield waiting.pop()!;
    yield block;
  }
  yield* waiting.reverse();
}

/** Leaves out the blocks that lie inside another. */
function* outermost(blocks: Iterable<Block>): Generator<Block> {
  let covered = -1n;
  for (const block of blocks) {
    if (block.first <= covered) continue;
    covered = spanOf(block).last;
    yield block;
  }
}

/** The same addresses in the fewest blocks. */
function* merged(blocks: Iterable<Block>): Generator<Block> {
  let run: Span | undefined;
  for (const block of outermost(blocks)) {
    if (run && run.last + 1n === block.first) {
      run.last = spanOf(block).last;
    } else {
      if (run) yield* blocksOf(run, widestHostBits(run.first));
      run = spanOf(block);
    }
  }
  if (run) yield* blocksOf(run, widestHostBits(run.first));
}

/** Returns the number of entries. A family that was not asked for is not named, so its set stays as it is. */
function* writeSets(
  blocks: Iterable<Block>,
  text: Text,
  { format, name, family }: { format: SetFormat; name: string; family?: 4 | 6 },
): Work<number> {
  const parts = (family ? [family] : [4, 6] as const).map((family) => ({ name, family, size: 0, lines: new Text() }));
  let count = 0;
  for (const block of blocks) {
    const part: FirewallSet & { lines: Text } = parts.find(({ family }) => family === familyOf(block.first))!;
    part.lines.add(format.entry(formatBlock(block), part));
    part.size++;
    if (++count % STEPS === 0) yield;
  }
  for (const part of parts) {
    text.add(format.start(part));
    text.append(part.lines);
    text.add(format.end(part));
  }
  for (const part of parts) text.add(format.commit(part));
  return count;
}

/** A long text, kept as bytes while it grows. */
class Text {
  readonly #chunks: Uint8Array[] = [];
  #pending = "";

  add(text: string): void {
    this.#pending += text;
    if (this.#pending.length > 0x8000) this.#flush();
  }

  /** Returns the number of items. */
  *addEach<T>(items: Iterable<T>, textOf: (item: T) => string): Work<number> {
    let count = 0;
    for (const item of items) {
      this.add(textOf(item));
      if (++count % STEPS === 0) yield;
    }
    return count;
  }

  append(other: Text): void {
    this.#flush();
    other.#flush();
    for (const chunk of other.#chunks) this.#chunks.push(chunk);
  }

  *bytes(): Work<Uint8Array<ArrayBuffer>> {
    this.#flush();
    const whole = new Uint8Array(this.#chunks.reduce((size, chunk) => size + chunk.length, 0));
    let at = 0;
    for (const chunk of this.#chunks) {
      whole.set(chunk, at);
      at += chunk.length;
      yield;
    }
    return whole;
  }

  #flush(): void {
    this.#chunks.push(Buffer.from(this.#pending));
    this.#pending = "";
  }
}
