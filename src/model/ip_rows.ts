import { type Address, type Block, familyOf, IPV6_BASE, prefixOf } from "./ip_address.ts";
import type { IpList, SightingDetail } from "./ip_facts.ts";
import type { Labelled } from "./ip_spans.ts";

/** The layout of the rows in the payload's `ip` and `ip_meta` tables. */
export const IP_ROWS_FORMAT = 1;

/** The `ip_meta` row `about`. */
export interface IpAbout {
  format: number;
  /** The date that ages count from, or `""`. */
  newest_date: string;
}

/** An `ip_meta` row `list/KEY`. */
export interface StoredList extends IpList {
  source: string;
}

/** One element of an `ip` row. `list` is the `KEY` of a {@link StoredList}. */
export interface StoredSighting extends SightingDetail {
  list: string;
}

/** One element of an `ip_meta` row `TABLE/PREFIX`: the ends of a span, as keys, and its label. */
export type StoredSpan = [first: string, last: string, label: string];

/** The spans whose first addresses' keys share this many characters, 16 bits of address, are stored in one row. */
export const SPAN_PREFIX_LENGTH = 6;

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const PREFIXES = Array.from({ length: 129 }, (_, length) => String(length).padStart(3, "0"));

/** The family, a colon and the address in hexadecimal at full width. Such keys sort as their addresses do. */
export function addressKey(address: Address): string {
  if (familyOf(address) === 6) return `6:${address.toString(16).slice(1)}`;
  const value = Number(address);
  return `4:${HEX[value >>> 24]}${HEX[value >>> 16 & 255]}${HEX[value >>> 8 & 255]}${HEX[value & 255]}`;
}

function addressOfKey(key: string): Address {
  return key[0] === "4" ? BigInt(parseInt(key.slice(2), 16)) : IPV6_BASE | BigInt(`0x${key.slice(2)}`);
}

export function labelledOf([first, last, label]: StoredSpan): Labelled<string> {
  return { first: addressOfKey(first), last: addressOfKey(last), label };
}

/** The key of an `ip` row. A range sorts before all that it holds. */
export function blockKey(block: Block): string {
  return `${addressKey(block.first)}/${PREFIXES[prefixOf(block)]}`;
}

export function blockOfKey(key: string): Block {
  return { first: addressOfKey(key.slice(0, -4)), hostBits: (key[0] === "4" ? 32 : 128) - Number(key.slice(-3)) };
}

/** How many sets of sightings to cache work on. Most addresses have the same set as many others. */
export const CACHED_SIGHTINGS = 20_000;
