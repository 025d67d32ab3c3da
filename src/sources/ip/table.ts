import { parseCveId, type SightingDetail, THREAT_TYPES, type ThreatType } from "../../model/mod.ts";
import type { InputFile } from "../format.ts";
import { type CsvHeader, csvRows, findHeader } from "../text.ts";
import { readDate } from "./dates.ts";
import { parseEntry } from "./entry.ts";
import type { Listing } from "./listing.ts";

/** A row's cells, by column names that have only their letters and digits left. */
export type Cells = Partial<Record<string, string>>;

/** The names that each column of a site's own table may have, the preferred first. */
const COLUMNS = {
  ip: ["ip", "ipaddress", "srcip", "sourceip", "address", "cidr", "network", "indicator", "startip", "firstip"],
  last_ip: ["endip", "lastip"],
  netmask: ["netmask", "subnetmask", "mask", "prefixlength", "prefix"],
  threat_type: ["threattype"],
  last_seen: ["lastseen", "seen", "date", "timestamp", "time"],
  confidence: ["confidence"],
  cve_ids: ["cveids", "cves", "cveid", "cve"],
  malware_families: ["malwarefamilies", "malwarefamily", "malware"],
  ports: ["ports", "port"],
};

const NO_VALUE = /^(?:|-|n\/?a|none|null)$/i;

async function eachRowBelow(
  file: InputFile,
  header: CsvHeader,
  visit: (cells: Cells, line: number) => void,
): Promise<void> {
  for await (const { cells, line } of csvRows(file, header)) {
    if (!cells[header.columns[0]!]?.startsWith("#")) visit(cells, line);
  }
}

/** Calls `visit` with each row of the table whose header has `column`. */
export function eachRow(file: InputFile, column: string, visit: (cells: Cells, line: number) => void): Promise<void> {
  const header = findHeader(file.head, (columns) => columns.includes(column));
  if (!header) throw new Error(`its header has no column "${column}". Download it again`);
  return eachRowBelow(file, header, visit);
}

export function readC2IntelFeeds(file: InputFile, listing: Listing): Promise<void> {
  return eachRow(file, "ioc", (cells, line) => {
    const entry = parseEntry(cells.ip ?? "");
    if (!entry) return listing.unreadable(cells.ip ?? "", line);
    const family = cells.ioc!.normalize("NFKC").replace(/^Possible |(?: C2)?(?: Fronting)? IP$/gi, "").replace(
      /^cobaltstrike$/i,
      "Cobalt Strike",
    );
    listing.add(entry, { families: family ? [family] : [], ports: portsOf(cells.port ?? "") });
  });
}

/** The header of a site's own table, if the file is one. A comment that lists the columns makes no table. */
export function sightingsHeader(head: string): CsvHeader | undefined {
  const header = findHeader(head, (columns) => COLUMNS.ip.some((name) => columns.includes(name)));
  if (!header) return undefined;
  const lines = head.split(/\r\n|\n|\r/, header.line + 20);
  const text = lines[header.line - 1]!;
  const isRemark = /^\s*[#;]/.test(text) &&
    !lines.slice(header.line).some((line) => /^[^#;]/.test(line) && line.includes(header.delimiter));
  return isRemark || parseEntry(text.split(/[\s,;|]/)[0]!) ? undefined : header;
}

/** A site's own table. Its owner can mend a cell that can't be read, so that stops the build. */
export function readSightings(file: InputFile, listing: Listing): Promise<void> {
  const header = sightingsHeader(file.head)!;
  const columnOf = new Map(
    Object.entries(COLUMNS).map(([field, names]) => [field, names.find((name) => header.columns.includes(name))]),
  );
  return eachRowBelow(file, header, (cells, line) => {
    const cell = (field: keyof typeof COLUMNS): string => {
      const text = cells[columnOf.get(field) ?? " "] ?? "";
      return NO_VALUE.test(text) ? "" : text;
    };
    const address = rangeText(cells[columnOf.get("ip")!]!, { last: cell("last_ip"), netmask: cell("netmask") });
    const entry = parseEntry(address);
    if (!entry) return listing.unreadable(address, line);
    const read = <T>(
      field: keyof typeof COLUMNS,
      parse: (text: string) => T | undefined,
      advice: string,
    ): T | undefined => {
      const text = cell(field);
      if (text === "") return undefined;
      const value = parse(text);
      if (value === undefined) throw new Error(`line ${line} has "${text.slice(0, 60)}" for ${field}. Write ${advice}`);
      return value;
    };
    const detail: SightingDetail = {
      type: read("threat_type", threatTypeOf, `one of ${THREAT_TYPES.join(", ")}`),
      weight: read("confidence", confidenceOf, "a whole number from 0 to 100"),
      seen: read(
        "last_seen",
        (text) => readDate(text) || undefined,
        "a date such as 2025-01-31 or 2025-01-31T14:00:00Z",
      ),
      cves: read("cve_ids", cvesOf, "ids such as CVE-2021-44228"),
      families: read("malware_families", (text) => text.split(/[,;|]/).map((name) => name.trim()).filter(Boolean), ""),
      ports: read("ports", portsOf, "numbers from 1 to 65535"),
    };
    listing.add(entry, detail);
  });
}

/** Joins a range that a table spreads over two columns. A `prefix` column may instead name the host's whole network. */
function rangeText(address: string, { last, netmask }: { last: string; netmask: string }): string {
  if (last !== "") return `${address}-${last}`;
  return /^\/?[\d.]+$/.test(netmask) && !address.includes("/") ? `${address}/${netmask.replace("/", "")}` : address;
}

/** Reads a threat type in any letter case, with spaces or hyphens for its underscore. */
export function threatTypeOf(text: string): ThreatType | undefined {
  const name = text.trim().toLowerCase().replace(/[\s-]+/g, "_");
  return THREAT_TYPES.find((type) => type === name);
}

function confidenceOf(text: string): number | undefined {
  const value = Number(text.replace(/ ?%$/, "") || NaN);
  return Number.isInteger(value) && value >= 0 && value <= 100 ? value : undefined;
}

function wordsOf(text: string): string[] {
  return text.split(/[\s,;|]+/).filter((word) => word !== "");
}

function cvesOf(text: string): string[] | undefined {
  const ids = wordsOf(text).map(parseCveId);
  return ids.every((id) => id !== undefined) ? ids : undefined;
}

/** A spreadsheet may write port 8443 as `8,443`, which could as well be two ports, so that is not read. */
function portsOf(text: string): number[] | undefined {
  const ports = wordsOf(text).map((word) => /^\d{1,5}(?:\.0)?$/.test(word) ? Number(word) : 0);
  return !/^\d[, ]\d{3}$/.test(text) && ports.every((port) => port > 0 && port < 65536) ? ports : undefined;
}
