import { type Block, type StoredSpan, THREAT_TYPES, type ThreatType } from "../../model/mod.ts";
import { addressAt, type AddressTable } from "./address_table.ts";

export const INDEX_FILE = "ips.index";
/** Records as JSON: the stretches, and then the partitions. */
export const ROWS_FILE = "ips.rows";

export const MAX_CONFIDENCE = 100;

/** What `threat_type=` can ask for: everything, which is selection 0, and then each type. */
export const SELECTION_COUNT = THREAT_TYPES.length + 1;

export function selectionOf(type: ThreatType | undefined): number {
  return type === undefined ? 0 : THREAT_TYPES.indexOf(type) + 1;
}

/** Each selection has a partition of single addresses and a partition of ranges. */
export function partitionOf(selection: number, isRange: boolean): number {
  return selection * 2 + Number(isRange);
}

/** The part of the index that is held in memory. */
export interface IpLayout {
  /** Every listed address and range, in the order of their first addresses, the wider first. */
  entries: {
    addresses: AddressTable;
    hostBits: Uint8Array;
    confidence: Uint8Array;
    /** A bit for each selection that it is in. */
    selections: Uint16Array;
    /** Where its record is, in a partition of selection 0. */
    slot: Uint32Array;
  };
  /**
   * A partition holds its entries' records in feed order, each followed by a comma, so that a page of any filter is a few
   * long reads. A slot is one record in one partition.
   */
  slots: { entry: Uint32Array; offsets: Float64Array };
  /** The first slot of each partition, and then the number of slots. */
  partitionStarts: number[];
  /** The listed ranges, split so that all addresses of a stretch have the same record but for `ip`. */
  stretches: { firsts: AddressTable; lasts: AddressTable; entry: Uint32Array; offsets: Float64Array };
  /** The snapshot's own never-block spans. */
  neverBlock: StoredSpan[];
}

export function blockAt({ entries }: IpLayout, entry: number): Block {
  return { first: addressAt(entries.addresses, entry), hostBits: entries.hostBits[entry]! };
}

/** A record's JSON, from its `ip` and the rest of its members. */
export function recordText(ip: string, members: string): string {
  return `{"ip":"${ip}",${members}}`;
}
