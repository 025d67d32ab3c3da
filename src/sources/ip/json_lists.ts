import { z } from "zod";
import { parseJson } from "../../io/mod.ts";
import type { InputFile } from "../format.ts";
import { eachLine } from "../text.ts";
import { readDate } from "./dates.ts";
import { parseEntry } from "./entry.ts";
import type { Listing } from "./listing.ts";

const dropLine = z.object({ cidr: z.string().optional(), timestamp: z.number().optional() });
const warningList = z.object({ list: z.array(z.string()), version: z.unknown().optional() });

/** One JSON object a line. The last one holds the date, and no range. */
export function readSpamhausJson(file: InputFile, listing: Listing): Promise<void> {
  return eachLine(file, (line, number) => {
    if (line.trim() === "") return;
    const { cidr, timestamp } = dropLine.safeParse(parseLine(line, number)).data ?? {};
    const entry = parseEntry(cidr ?? "");
    if (entry) listing.add(entry);
    else if (timestamp) listing.list.date = readDate(String(timestamp)) || listing.list.date;
    else listing.unreadable(line, number);
  });
}

function parseLine(line: string, number: number): unknown {
  try {
    return parseJson(line);
  } catch (cause) {
    throw new Error(`line ${number} is not JSON, so the file may be truncated. Download it again`, { cause });
  }
}

/** Whether the file is a MISP warning list of addresses. A long one gives away only its first members. */
export function isWarningList(head: string): boolean {
  return /^\s*\{\s*"(?:description|list|matching_attributes|name|type|version)"/.test(head) &&
    parseEntry(/"list":\s*\[\s*"([^"]*)"/.exec(head)?.[1] ?? "") !== undefined;
}

/** A MISP warning list. Its version is usually its date. */
export async function readWarningList(file: InputFile, listing: Listing): Promise<void> {
  const parsed = warningList.safeParse(await file.json());
  if (!parsed.success) throw new Error('its "list" is not an array of strings. Download it again');
  const { list, version } = parsed.data;
  if (typeof version === "number" && /^\d{8}$/.test(String(version))) listing.list.date = readDate(String(version));
  for (const [index, text] of list.entries()) {
    const entry = parseEntry(text);
    if (entry) listing.add(entry);
    else listing.unreadable(text, index + 1);
  }
}
