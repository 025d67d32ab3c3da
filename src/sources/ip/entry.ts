import { type Block, blocksOf, parseAddress, parseBlock, parseSpan, widestHostBits } from "../../model/mod.ts";

/** The addresses that one entry of a list names. */
export interface Entry {
  blocks: Block[];
  port?: number;
}

const URL_SCHEME = /^[a-z][a-z0-9+]*:\/\/(?:[^/@?#]*@)?/i;
const HOST_PORT_PATH = /^(?:\[([\da-f:.]+)\]|([\d.]+))(?::(\d{1,5}))?([/?#].*)?$/i;

const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
/** No host's address starts with 255 or 0, so after an address these are a netmask or Cisco's inverted form of one. */
const MASK_AFTER_ADDRESS = new RegExp(
  String.raw`^(["']?${IPV4})(?:[\s,;|"'/]+(?:(?:net)?mask\s+)?)((?:255|0)(?:\.\d{1,3}){3})(?![\d.])`,
  "i",
);
const SPACED_PREFIX = /^(["']?[\da-f]*[.:][\da-f.:]*)\s*\/\s*(?=\d)/i;
const SPACED_RANGE =
  /^(["']?[\da-f]*[.:][\da-f.:]*?)(?:\s*[-–—]\s*|\s+to\s+)(?=[\da-f]*(?:\.\d+){3}|[\da-f]*:[\da-f]*:)/i;

/** Rewrites a range at the start of `text` as one word: `ADDRESS / 29`, `ADDRESS NETMASK` or `FIRST to LAST`. */
export function joinRange(text: string): string {
  return text
    .replace(MASK_AFTER_ADDRESS, (written, address: string, mask: string) => {
      // 0.0.0.0 matches one host in a Cisco list, and is a placeholder elsewhere. Both mean the address alone.
      const netmask = mask.startsWith("0") ? mask.split(".").map((part) => 255 - Number(part)).join(".") : mask;
      return written.includes("/") && mask === "0.0.0.0" ? written : `${address}/${netmask}`;
    })
    .replace(SPACED_PREFIX, "$1/")
    .replace(SPACED_RANGE, "$1-");
}

/** Reads an address, a range in any spelling, `ADDRESS:PORT` or a URL whose host is an address, defanged or not. */
export function parseEntry(text: string): Entry | undefined {
  const block = parseBlock(text);
  if (block) return { blocks: [block] };
  const plain = joinRange(text.replace(/\[([.:])\]/g, "$1"));
  if (plain !== text) return parseEntry(plain);
  const ends = text.split("-", 3);
  return (ends.length === 2 ? parseRange(ends[0]!.trim(), ends[1]!.trim()) : undefined) ?? parseLocation(text);
}

/** Reads a range given by its ends. One that is over-wide is refused: its smaller blocks would pass for sound ones. */
export function parseRange(from: string, to: string): Entry | undefined {
  const span = parseSpan(from, to);
  if (!span) return undefined;
  const blocks = [...blocksOf(span)];
  return blocks.length > 1 && (span.last - span.first) >> BigInt(widestHostBits(span.first)) > 0n
    ? undefined
    : { blocks };
}

function parseLocation(text: string): Entry | undefined {
  const location = text.replace(URL_SCHEME, "");
  const [, ipv6, ipv4, port, path] = HOST_PORT_PATH.exec(location) ?? [];
  const first = parseAddress(ipv6 ?? ipv4 ?? "");
  const isBadPrefix = location === text && port === undefined && /^\/[-\d.]*$/.test(path ?? "");
  if (first === undefined || isBadPrefix || Number(port) > 65535) return undefined;
  return { blocks: [{ first, hostBits: 0 }], port: Number(port) || undefined };
}
