import type { SightingDetail, ThreatType } from "../../model/mod.ts";
import type { InputFile } from "../format.ts";
import { readDate } from "./dates.ts";
import { type Entry, parseEntry } from "./entry.ts";
import type { Listing } from "./listing.ts";
import { type Cells, eachRow } from "./table.ts";

const THREATFOX_TYPES = new Map<string, ThreatType>([["payload_delivery", "malware_dist"]]);

/** URLhaus's tags are free text, mostly file types and processors. These are the common ones that name a family. */
const URLHAUS_FAMILIES = new Map(
  ("AgentTesla Amadey AsyncRAT CoinMiner Emotet Formbook Gafgyt GuLoader Hajime IcedID Mirai Mozi NjRAT QakBot " +
    "Remcos SmartLoader Stealc Tsunami Vidar XMRig XWorm").split(" ").map((name) => [name.toLowerCase(), name]),
);

/** Adds a row under the newest of its dates. If its date were dropped, it would count as being as fresh as its list. */
function addDated(
  listing: Listing,
  row: { entry: Entry; line: number; dates: (string | undefined)[] },
  detail: SightingDetail,
): void {
  const written = row.dates.filter((date = "") => !/^(?:|none)$/i.test(date)) as string[];
  const seen = written.map(readDate).sort().at(-1);
  if (seen === "") listing.unreadable(written[0]!, row.line, "not a date with its year first");
  else listing.add(row.entry, { ...detail, seen });
}

function named(family = ""): string[] {
  return /^(?:|none|unknown\b.*)$/i.test(family) ? [] : [family];
}

export function readFeodo(file: InputFile, listing: Listing): Promise<void> {
  return eachRow(file, "dstip", (cells, line) => {
    const entry = parseEntry(cells.dstip!);
    if (!entry) return listing.unreadable(cells.dstip!, line);
    const port = Number(cells.dstport);
    addDated(listing, { entry, line, dates: [cells.firstseenutc, cells.lastonline] }, {
      families: named(cells.malware),
      ports: Number.isInteger(port) && port > 0 && port < 65536 ? [port] : [],
    });
  });
}

export function readUrlhaus(file: InputFile, listing: Listing): Promise<void> {
  return eachRow(file, "dateadded", (cells, line) => {
    const entry = parseEntry(cells.url ?? "");
    if (!entry) return listing.otherIndicator(cells.url ?? "");
    const families = (cells.tags ?? "").split(",").flatMap((tag) =>
      URLHAUS_FAMILIES.get(tag.trim().toLowerCase()) ?? []
    );
    addDated(listing, { entry, line, dates: [cells.dateadded, cells.lastonline] }, { families });
  });
}

export function readThreatfoxCsv(file: InputFile, listing: Listing): Promise<void> {
  return eachRow(file, "iocvalue", (cells, line) => addThreatfox(cells, line, listing));
}

/** The API answers with its records under `data`; an export is an object of arrays of records, by id. */
export async function readThreatfoxJson(file: InputFile, listing: Listing): Promise<void> {
  const json = await file.json() as { data?: unknown };
  const records: unknown[] = Array.isArray(json.data) ? json.data : Object.values(json).flat();
  for (const [index, record] of records.entries()) {
    const members = Object.entries(record ?? {}).map(([name, value]) => [
      name.replaceAll("_", ""),
      typeof value === "object" ? "" : String(value),
    ]);
    addThreatfox(Object.fromEntries(members), index + 1, listing);
  }
}

function addThreatfox(cells: Cells, line: number, listing: Listing): void {
  const indicator = cells.ioc ?? cells.iocvalue ?? "";
  const entry = parseEntry(indicator);
  if (!entry) return listing.otherIndicator(indicator);
  const detail: SightingDetail = {
    type: THREATFOX_TYPES.get(cells.threattype ?? ""),
    families: named(cells.malwareprintable),
  };
  const stated = parseFloat(cells.confidencelevel ?? "");
  if (stated >= 0 && stated < 100) detail.weight = Math.round(listing.list.weight * stated / 100);
  const dates = [cells.firstseen, cells.firstseenutc, cells.lastseen, cells.lastseenutc];
  addDated(listing, { entry, line, dates }, detail);
}
