import { Buffer } from "node:buffer";
import { sep } from "node:path";
import * as lines from "./line_lists.ts";
import { isoTime } from "../../base/mod.ts";
import type { SourceInfo } from "../../model/mod.ts";
import type { InputFile, Sink, SourceFormat } from "../format.ts";
import { readFeodo, readThreatfoxCsv, readThreatfoxJson, readUrlhaus } from "./abuse_ch.ts";
import { headerDate } from "./dates.ts";
import { type Declaration, existing, parseIpList, readSourcesFile } from "./declarations.ts";
import type { Layout } from "./feed.ts";
import { readGeo } from "./geo.ts";
import { readSpamhausJson, readWarningList } from "./json_lists.ts";
import { Listing } from "./listing.ts";
import { asDeclared, type Reading, recognise, whyUnread } from "./recognise.ts";
import { readC2IntelFeeds, readSightings, threatTypeOf } from "./table.ts";

export { IP_FEEDS } from "./catalogue.ts";
export type { KnownFeed } from "./feed.ts";

export interface IpInputs {
  /** Declared lists that must be read, whether or not they are among the build's paths. */
  paths: string[];
  /** Formats tried before all others: the files that the operator declared. */
  declared: SourceFormat[];
  /** Formats tried after all others. */
  known: SourceFormat[];
  /** Grows as files are read: each list that was left unread or was empty, and what to do about it. */
  warnings: string[];
}

const READERS: Record<Layout, (file: InputFile, listing: Listing) => Promise<void>> = {
  addresses: lines.readAddresses,
  c2_tracker: lines.readC2Tracker,
  c2intelfeeds: readC2IntelFeeds,
  dshield: lines.readDshield,
  feodo: readFeodo,
  geo: readGeo,
  indicators: lines.readIndicators,
  ipsum: lines.readIpsum,
  maltrail_trail: lines.readMaltrailTrail,
  misp: readWarningList,
  sightings: readSightings,
  spamhaus_json: readSpamhausJson,
  threatfox_csv: readThreatfoxCsv,
  threatfox_json: readThreatfoxJson,
  tor_exits: lines.readTorExits,
  urlhaus: readUrlhaus,
};

/** Nothing is counted under this: each file is counted under its own feed. */
const ANY_LIST: SourceInfo = { id: "ip_lists", title: "Address lists", licence: "", credit: "", max_age_days: null };

/** What the operator says of address lists, as plain data. */
export interface IpDeclarations {
  lists: Declaration[];
  sourcesFiles: string[];
}

/** `ipLists` are `THREAT_TYPE=FILE` arguments; `sourcesFiles` are the operator's sources files. */
export async function readIpDeclarations(
  options: { ipLists: string[]; sourcesFiles: string[] },
): Promise<IpDeclarations> {
  const sourcesFiles = await Promise.all(options.sourcesFiles.map((file) => existing(file, "the sources file")));
  const lists = [
    ...await Promise.all(options.ipLists.map(parseIpList)),
    ...(await Promise.all(options.sourcesFiles.map(readSourcesFile))).flat(),
  ];
  return { lists, sourcesFiles };
}

/** {@link readIpDeclarations} and {@link ipFormats} in one step. */
export async function ipInputs(options: { ipLists: string[]; sourcesFiles: string[] }): Promise<IpInputs> {
  return ipFormats(await readIpDeclarations(options));
}

export function ipFormats({ lists: declarations, sourcesFiles }: IpDeclarations): IpInputs {
  const warnings: string[] = [];
  const readAs = async (file: InputFile, sink: Sink, readings: Reading[]): Promise<void> => {
    const readable = readings.length > 1 ? await rereadable(file) : file;
    for (const reading of readings) {
      if (await readList(readable, sink, reading) === 0) warnings.push(`"${file.path}" holds no address.`);
    }
  };
  const declared: SourceFormat = {
    source: ANY_LIST,
    detect: (file) => declarationsOf(file, declarations).length > 0,
    read: (file, sink) => readAs(file, sink, declarationsOf(file, declarations).map((one) => asDeclared(file, one))),
  };
  const known: SourceFormat = {
    source: ANY_LIST,
    detect: (file) => recognise(file) !== undefined,
    read: (file, sink) => readAs(file, sink, [recognise(file)!]),
  };
  const unread: SourceFormat = {
    source: ANY_LIST,
    detect: (file) => whyUnread(file) !== undefined,
    read(file): Promise<void> {
      if (!sourcesFiles.includes(file.diskPath)) warnings.push(whyUnread(file)!);
      return Promise.resolve();
    },
  };
  return { paths: declarations.map(({ file }) => file), declared: [declared], known: [known, unread], warnings };
}

/** The operator's declaration of a file: a direct one, or its type in the catalogue that it was fetched by. */
function declarationsOf({ diskPath, origin }: InputFile, declarations: Declaration[]): Declaration[] {
  const own = declarations.filter(({ file }) => diskPath === file || diskPath.startsWith(file + sep));
  const type = typeof origin?.threat_type === "string" ? threatTypeOf(origin.threat_type) : undefined;
  return own.length === 0 && type ? [{ file: diskPath, id: origin!.source, threat_type: type }] : own;
}

/** Returns the number of addresses and ranges that the file held. */
async function readList(
  file: InputFile,
  sink: Sink,
  { feed, layout, extract = false, date }: Reading,
): Promise<number> {
  const stated = headerDate(file.head) || date || isoTime(file.origin?.last_modified);
  const listing = new Listing(feed, sink.from({ ...feed, rolling: feed.kind === "threats" }), {
    path: file.path,
    extract,
    date: stated || isoTime(file.origin?.fetched_at),
  });
  await READERS[layout](file, listing);
  listing.sink.dated(stated);
  return listing.finish();
}

async function rereadable(file: InputFile): Promise<InputFile> {
  const text = await file.text();
  return {
    ...file,
    async *chunks(): AsyncGenerator<Uint8Array> {
      yield Buffer.from(text);
    },
    json: () => Promise.resolve(JSON.parse(text)),
  };
}
