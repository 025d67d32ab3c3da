import {
  familyOf,
  parseAddress,
  parseBlock,
  parseCveId,
  parseSpan,
  type Span,
  type ThreatType,
} from "../../model/mod.ts";
import type { InputFile } from "../format.ts";
import { eachLine } from "../text.ts";
import { readDate } from "./dates.ts";
import { type Entry, joinRange, parseEntry, parseRange } from "./entry.ts";
import type { Listing } from "./listing.ts";

const COMMENT = /^[\s"']*(?:[#;!]|\/\/)|\s(?:#|\/\/)/;
const IPSET_ADD = /^-?add\s+\S+\s+/;
const SEPARATORS = /[\s,;|"'#\p{Cf}]+/u;
/** Lines that are known to stand between the entries of some lists. */
const FURNITURE = /^(?:-{3,}|Updated:|\w{3} \w{3} \d.* UTC|(?:create|flush|swap|destroy) .*|sep=.)$/;

/** The share of doubt that is left after each list that IPsum found an address in. */
const IPSUM_DOUBT = 0.8;

/** What C2-Tracker follows that is no C2 server. The testing tools are as likely to be a defender's. */
const NOT_C2: Record<string, { type?: ThreatType; weight?: number; isMalware?: boolean }> = {
  gophish: { type: "phishing", weight: 30 },
  burpsuite: { type: "scanner", weight: 10 },
  mobsf: { weight: 0 },
  xmrig: { weight: 20, isMalware: true },
};

/** The words of a line, less its comment. */
function wordsOf(line: string): string[] {
  const comment = line.search(COMMENT);
  const text = (comment < 0 ? line : line.slice(0, comment)).trim();
  if (FURNITURE.test(text)) return [];
  return joinRange(text.replace(IPSET_ADD, "")).split(SEPARATORS).filter((word) => word !== "");
}

/** Whether two addresses look like the ends of a network: those of one CIDR range, or of a run of /24s. */
function isNetwork({ first, last }: Span): boolean {
  const size = last - first + 1n;
  const unit = (size & (size - 1n)) === 0n && size < 256n ? size : 256n;
  return size >= 4n && first % unit === 0n && size % unit === 0n;
}

/**
 * What a line that starts with exactly two addresses means. They could be a range's ends, or two hosts such as an
 * attacker and its target, and taking those for a range would block all that lies between them.
 */
function meaningOfPair(line: string, [from = "", to = "", next = ""]: string[]): "range" | "unclear" | undefined {
  const span = parseSpan(from, to);
  if (!span || span.last - span.first < 2n) return undefined;
  if (parseAddress(next) !== undefined && !next.startsWith("255.")) return undefined;
  const isNear = (span.first ^ span.last) >> (familyOf(span.first) === 4 ? 16n : 80n) === 0n;
  return isNetwork(span) || (isNear && /^\s*[^\s,;|]+ *\t/.test(line)) ? "range" : "unclear";
}

/**
 * A line's first word is its entry, and the rest a remark, unless every word is an entry or the first two are a
 * range's ends. Undefined if it has none.
 */
function entriesOf(line: string, onUnclear?: () => void): Entry[] | undefined {
  const bare = parseBlock(line);
  if (bare) return [{ blocks: [bare] }];
  const words = wordsOf(line);
  const pair = meaningOfPair(line, words);
  if (pair === "range") words.splice(0, Infinity, `${words[0]}-${words[1]}`);
  if (pair === "unclear") onUnclear?.();
  const entries: Entry[] = [];
  for (const word of words) {
    const entry = parseEntry(word);
    if (!entry) return entries.length === 0 ? undefined : entries.slice(0, 1);
    entries.push(entry);
  }
  return entries;
}

/** Whether most of the first lines hold an address. */
export function looksLikeAddresses(head: string): boolean {
  const lines = head.slice(0, 8192).split(/[\r\n]+/, 100).map((line) => entriesOf(line)).filter((entries) =>
    entries?.length !== 0
  );
  return lines.filter((entries) => entries).length * 2 > lines.length;
}

/** One address or range a line, with or without comments; also `ipset` files. */
export function readAddresses(file: InputFile, listing: Listing): Promise<void> {
  return eachLine(file, (line, number) => {
    const entries = entriesOf(line, () => listing.unclearPair(line, number));
    if (!entries) listing.unreadable(line, number);
    else for (const entry of entries) listing.add(entry);
  });
}

/** One indicator a line, of which only some are addresses. */
export function readIndicators(file: InputFile, listing: Listing): Promise<void> {
  return eachLine(file, (line) => {
    const [word] = wordsOf(line);
    const entry = word === undefined ? undefined : parseEntry(word);
    if (entry) listing.add(entry);
    else if (word) listing.otherIndicator(word);
  });
}

/** A trail names its CVEs in an `Aliases` comment. The one for Log4Shell has only the name. */
export function readMaltrailTrail(file: InputFile, listing: Listing): Promise<void> {
  const aliases = /^# Aliases:(.*)/m.exec(file.head)?.[1] ?? "";
  const named = (aliases.match(/CVE-\d+-\d+/gi) ?? []).flatMap((id) => parseCveId(id) ?? []);
  listing.list.cves = [...listing.list.cves, ...named.length > 0 ? named : ["CVE-2021-44228"]];
  return readIndicators(file, listing);
}

/** C2-Tracker names the family only in the file's name. */
export function readC2Tracker(file: InputFile, listing: Listing): Promise<void> {
  const family = file.name.replace(/(?: (?:C2|Trojan|Botnet|Monero Cryptominer))? IPs\.txt$/i, "");
  const key = family.toLowerCase();
  const { isMalware, ...differences } = Object.hasOwn(NOT_C2, key) ? NOT_C2[key]! : { isMalware: true };
  Object.assign(listing.list, differences, isMalware && { families: [family] });
  return readAddresses(file, listing);
}

/** An address, and the number of lists that hold it. */
export function readIpsum(file: InputFile, listing: Listing): Promise<void> {
  return eachLine(file, (line, number) => {
    const [address, count = "1"] = wordsOf(line);
    if (address === undefined) return;
    const entry = parseEntry(address);
    if (!entry) return listing.unreadable(line, number);
    if (!(Number(count) >= 1)) return listing.unreadable(count, number, "not a number of lists");
    const doubt = (1 - listing.list.weight / 100) * IPSUM_DOUBT ** (Number(count) - 1);
    listing.add(
      entry,
      Number(count) > 1 && listing.list.weight > 0 ? { weight: Math.round(100 - 100 * doubt) } : undefined,
    );
  });
}

/** The first and last address of a network, then columns that say nothing of the threat. */
export function readDshield(file: InputFile, listing: Listing): Promise<void> {
  const unpadded = (address = ""): string => address.replace(/\b0+(?=\d)/g, "");
  return eachLine(file, (line, number) => {
    const [first, last] = wordsOf(line);
    if (first === undefined || first === "Start") return;
    const entry = parseRange(unpadded(first), unpadded(last));
    if (entry) listing.add(entry);
    else listing.unreadable(line, number);
  });
}

/** TorDNSEL records, in which only `ExitAddress` lines matter. */
export function readTorExits(file: InputFile, listing: Listing): Promise<void> {
  return eachLine(file, (line, number) => {
    const [keyword, address = "", ...time] = line.trim().split(/\s+/);
    if (keyword !== "ExitAddress") return;
    const entry = parseEntry(address);
    if (entry) listing.add(entry, { seen: readDate(time.join(" ")) });
    else listing.unreadable(line, number);
  });
}
