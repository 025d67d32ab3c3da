import { rmSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "../../base/mod.ts";
import { FileWriter } from "../../io/mod.ts";
import {
  type Address,
  blockOfKey,
  CACHED_SIGHTINGS,
  formatBlock,
  formatCidr,
  isOverWide,
  type Span,
  spanOf,
  type StoredSighting,
  type StoredSpan,
} from "../../model/mod.ts";
import type { Payload } from "../../snapshot/mod.ts";
import { writePacked } from "../packed.ts";
import { AddressTableWriter } from "./address_table.ts";
import { assess, type Lists } from "./evidence.ts";
import { INDEX_FILE, type IpLayout, recordText, ROWS_FILE, selectionOf } from "./layout.ts";
import { type Files, type Unsorted, writePartitions } from "./partitions.ts";
import { type Meta, Places, readMeta, type SpanTables } from "./tables.ts";

/** What the lists say of an address. Most addresses share theirs with many others. */
interface Profile {
  /** As JSON. */
  members: string;
  confidence: number;
  selections: number;
}

/** A listed range that the walk is inside. */
interface OpenRange {
  entry: number;
  last: Address;
  profile: Profile;
  /** The `network` member, as JSON, with a comma before it. */
  network: string;
  /** The rows of this range and of those around it, a line each. Empty for an over-wide one, which speaks for nothing. */
  lends: string;
}

/** Writes the files, all named `ips.*`, that `IpIndex` opens. */
export function deriveIps(payload: Payload, dir: string): void {
  const meta = readMeta(payload);
  if (!meta) return;
  const files = { unsorted: join(dir, "ips.unsorted"), rows: join(dir, ROWS_FILE) };
  try {
    const { stretches, ...walked } = walk(payload, meta, files);
    writePacked<IpLayout>(join(dir, INDEX_FILE), {
      stretches,
      ...writePartitions(walked, files),
      neverBlock: meta.tables.never_block.flatMap((row) => JSON.parse(row) as StoredSpan[]),
    });
  } finally {
    rmSync(files.unsorted, { force: true });
  }
}

/** `rows` are rows of the `ip` table, a line each. */
function profileOf(rows: string, lists: Lists): Profile {
  const assessment = assess(rows.split("\n").flatMap((row) => JSON.parse(row) as StoredSighting[]), lists);
  const types = [undefined, assessment.threat_type, ...assessment.threat_types ?? []];
  return {
    members: JSON.stringify(assessment).slice(1, -1),
    confidence: assessment.confidence,
    selections: types.reduce((bits, type) => bits | 1 << selectionOf(type), 0),
  };
}

/**
 * Goes through the entries in order, and writes the stretches and each entry's record. Blocks nest or are apart, so those
 * around an entry are a stack.
 */
function walk(payload: Payload, { lists, tables }: Meta, files: Files): Unsorted & Pick<IpLayout, "stretches"> {
  using records = new FileWriter(files.unsorted);
  using rows = new FileWriter(files.rows);
  const stretches = new Stretches(tables, rows);
  const profileFor = memoize((rows: string) => profileOf(rows, lists), CACHED_SIGHTINGS);
  const places = new Places(tables);
  const addresses = new AddressTableWriter();
  const [hostBits, confidence, selections, ends] = [[], [], [], []] as [number[], number[], number[], number[]];
  const open: OpenRange[] = [];
  for (const [key, row] of payload.rows("ip")) {
    const block = blockOfKey(key);
    const span = spanOf(block);
    while (open.length > 0 && open.at(-1)!.last < span.first) stretches.close(open.pop()!);
    const around = open.at(-1);
    const evidence = around?.lends ? `${around.lends}\n${row}` : row;
    const profile = profileFor(evidence);
    let network = around?.lends ? around.network : "";
    if (block.hostBits > 0) {
      network = `,"network":"${formatCidr(block)}"`;
      stretches.enter(span.first, around);
      const lends = isOverWide(block) ? "" : evidence;
      open.push({ entry: ends.length, last: span.last, profile, network, lends });
    }
    records.write(`${recordText(formatBlock(block), `${profile.members},${places.members(span)}${network}`)},`);
    ends.push(records.size);
    addresses.push(block.first);
    hostBits.push(block.hostBits);
    confidence.push(profile.confidence);
    selections.push(profile.selections);
  }
  for (const range of open.reverse()) stretches.close(range);
  return {
    stretches: stretches.finish(),
    ends: new Float64Array(ends),
    addresses: addresses.finish(),
    hostBits: new Uint8Array(hostBits),
    confidence: new Uint8Array(confidence),
    selections: new Uint16Array(selections),
  };
}

/** Writes the records of the addresses inside ranges, as the walk passes them. */
class Stretches {
  readonly #firsts = new AddressTableWriter();
  readonly #lasts = new AddressTableWriter();
  readonly #entries: number[] = [];
  readonly #offsets = [0];
  readonly #places: Places;
  #next: Address = 0n;

  constructor(tables: SpanTables, readonly rows: FileWriter) {
    this.#places = new Places(tables);
  }

  /** A range starts at `first`, inside the range `around` if there is one. */
  enter(first: Address, around: OpenRange | undefined): void {
    if (around) this.#writeUpTo(first - 1n, around);
    this.#next = first;
  }

  close(range: OpenRange): void {
    this.#writeUpTo(range.last, range);
  }

  #writeUpTo(last: Address, { entry, profile, network }: OpenRange): void {
    while (this.#next <= last) {
      const stretch: Span = this.#places.evenStart({ first: this.#next, last });
      this.rows.write(`${profile.members},${this.#places.members(stretch)}${network}`);
      this.#firsts.push(stretch.first);
      this.#lasts.push(stretch.last);
      this.#entries.push(entry);
      this.#offsets.push(this.rows.size);
      this.#next = stretch.last + 1n;
    }
  }

  finish(): IpLayout["stretches"] {
    return {
      firsts: this.#firsts.finish(),
      lasts: this.#lasts.finish(),
      entry: Uint32Array.from(this.#entries),
      offsets: Float64Array.from(this.#offsets),
    };
  }
}
