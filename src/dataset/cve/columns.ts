import { hash } from "node:crypto";
import { parseTime } from "../../base/mod.ts";
import { cveRank, SEVERITIES, type StoredCve, vendorKey } from "../../model/mod.ts";
import { countLeading } from "../search.ts";
import { answerParts, type CveRow, hasExploit, hasPatch, logoMember, PART_COUNT } from "./answer.ts";
import { wordCount } from "./bitset.ts";
import { buildNameIndex, type NameIndex } from "./name_index.ts";
import { buildRangeIndex, type RangeIndex } from "./range_index.ts";
import { type Postings, TermCollector } from "./term_index.ts";
import { eachTerm } from "./terms.ts";

/** The yes-or-no properties that each have a set of rows. A standing record is one that was not rejected. */
export const FLAGS = [...SEVERITIES, "scored", "exploit", "patch", "kev", "standing"] as const;
export type Flag = typeof FLAGS[number];

/** The row of a CVE id, or -1. */
export function rowOfId({ ranks }: CveColumns, id: string): number {
  const rank = cveRank(id);
  if (rank === undefined) return -1;
  const row = countLeading(ranks.length, (position) => ranks[position]! > rank);
  return ranks[row] === rank ? row : -1;
}

/** All that serving CVEs keeps in memory. Rows are in the order of the API: by id, descending. */
export interface CveColumns {
  ranks: Float64Array;
  /** Where each answer starts in the answers' file. */
  starts: Float64Array;
  /** For each row, the size of its answer up to the end of each part. */
  sizes: Uint32Array;
  /** Each row's place in `logoMembers`. */
  logos: Uint32Array;
  logoMembers: string[];
  /** The sets of {@link FLAGS}, one after another. */
  flags: Uint32Array;
  cvss: RangeIndex;
  epss: RangeIndex;
  published: RangeIndex;
  vendors: NameIndex;
  cwes: NameIndex;
  /** The rows that KEV gives a date, in order, and those dates. */
  kevRows: Uint32Array;
  kevAdded: Float64Array;
  /** False for a snapshot whose records have no products, other ids or KEV dates. It has no index of terms. */
  hasDetails: boolean;
}

/** What the change ledger compares, by row. */
export interface Fingerprints {
  ranks: Float64Array;
  /** Never 0, which the ledger keeps for a removed record. */
  hashes: Float64Array;
  upstreamDates: Float64Array;
}

/** `json` is the text that `record` was read from. */
export type StoredRow = CveRow & { json: string };

export interface AnswerWriter {
  readonly size: number;
  write(text: string): void;
}

/** Writes each row's answer to `answers` and indexes the rows, which may come in any order. */
export function buildColumns(
  rows: Iterable<StoredRow>,
  { answers, logos, hasDetails }: { answers: AnswerWriter; logos: Map<string, string>; hasDetails: boolean },
): { columns: CveColumns; fingerprints: Fingerprints; postings: Postings } {
  const logoPlaces = new Map([...logos.keys()].map((key, at) => [key, at + 1]));
  const logoDigests = new Map([...logos].map(([key, uri]) => [key, digest(uri)]));
  const read = {
    ranks: [],
    starts: [],
    logos: [],
    flags: [],
    cvss: [],
    epss: [],
    published: [],
    kevAdded: [],
    hashes: [],
    dates: [],
  };
  const column: Record<keyof typeof read, number[]> = read;
  const sizes: number[] = [];
  const [vendors, cwes] = [new Map<string, number[]>(), new Map<string, number[]>()];
  const terms = new TermCollector();
  for (const row of rows) {
    const { record } = row;
    const start = answers.size;
    for (const part of answerParts(row)) {
      if (part !== "") answers.write(part);
      sizes.push(answers.size - start);
    }
    file(vendors, [record.vendor, ...record.vendors].map(vendorKey), column.ranks.length);
    file(cwes, [record.cwe_id, ...record.cwe_ids], column.ranks.length);
    if (hasDetails) eachTerm(record, terms.add);
    terms.endItem();
    column.ranks.push(cveRank(row.id)!);
    column.starts.push(start);
    column.logos.push(logoPlaces.get(record.logo) ?? 0);
    column.flags.push(flagMask(record));
    column.cvss.push(record.cvss_score ?? NaN);
    column.epss.push(row.epss ?? 0);
    column.published.push(parseTime(record.published) ?? NaN);
    column.kevAdded.push(record.kev_date_added ? Date.parse(record.kev_date_added) : NaN);
    column.hashes.push(contentHash(row, logoDigests.get(record.logo)));
    column.dates.push(parseTime(record.last_modified || record.published) ?? NaN);
  }

  const order = Uint32Array.from(column.ranks.keys()).sort((a, b) => column.ranks[b]! - column.ranks[a]!);
  const rowOf = new Uint32Array(order.length);
  order.forEach((item, row) => rowOf[item] = row);
  const arranged = (values: number[]): Float64Array =>
    new Float64Array(order.length).map((_, row) => values[order[row]!]!);
  const ranks = arranged(column.ranks);
  const kevRows = rowOf.filter((_, item) => !Number.isNaN(column.kevAdded[item])).sort();
  const columns: CveColumns = {
    ranks,
    starts: arranged(column.starts),
    sizes: new Uint32Array(sizes.length).map((_, at) =>
      sizes[order[Math.floor(at / PART_COUNT)]! * PART_COUNT + at % PART_COUNT]!
    ),
    logos: new Uint32Array(arranged(column.logos)),
    logoMembers: ["", ...logos.values()].map(logoMember),
    flags: flagSets(arranged(column.flags)),
    cvss: buildRangeIndex(arranged(column.cvss)),
    epss: buildRangeIndex(arranged(column.epss)),
    published: buildRangeIndex(arranged(column.published)),
    vendors: buildNameIndex(vendors, rowOf),
    cwes: buildNameIndex(cwes, rowOf),
    kevRows,
    kevAdded: Float64Array.from(kevRows, (row) => column.kevAdded[order[row]!]!),
    hasDetails,
  };
  const fingerprints = { ranks, hashes: arranged(column.hashes), upstreamDates: arranged(column.dates) };
  return { columns, fingerprints, postings: terms.postings(order) };
}

function file(lists: Map<string, number[]>, names: string[], item: number): void {
  for (const name of names) {
    const list = lists.get(name);
    if (!list && name !== "") lists.set(name, [item]);
    else if (list && list.at(-1) !== item) list.push(item);
  }
}

function flagMask(record: StoredCve): number {
  const bit = (flag: Flag, isSet: boolean): number => Number(isSet) << FLAGS.indexOf(flag);
  return bit(record.severity, true) | bit("scored", record.cvss_score !== null) | bit("exploit", hasExploit(record)) |
    bit("patch", hasPatch(record)) | bit("kev", record.cisa_kev) | bit("standing", !record.rejected);
}

function flagSets(masks: Float64Array): Uint32Array {
  const words = wordCount(masks.length);
  const sets = new Uint32Array(FLAGS.length * words);
  masks.forEach((mask, row) => {
    for (let flag = 0; flag < FLAGS.length; flag++) sets[flag * words + (row >>> 5)]! |= ((mask >>> flag) & 1) << row;
  });
  return sets;
}

/**
 * An upstream's date is no content, and EPSS counts only to two decimals. The row is hashed as it is stored, so that a
 * release which adds a field reports no change in a snapshot that lacks it.
 */
function contentHash({ record, json, epss = 0 }: StoredRow, logo: number | undefined): number {
  // The first rounding undoes binary error, by which 0.285 * 100 falls just short of 28.5.
  const percent = Math.round(Math.round(epss * 1e9) / 1e7);
  const undated = json.replace(`"last_modified":"${record.last_modified}"`, '"last_modified":""');
  return digest(`${percent} ${logo} ${undated}`);
}

function digest(text: string): number {
  return parseInt(hash("sha256", text).slice(0, 13), 16) + 1;
}
