/** What package managers print when asked what is installed. */
import type { InventoryOptions, Listing } from "../listing.ts";
import { apkList } from "./apk.ts";
import { aptList } from "./apt.ts";
import { dnfList } from "./dnf.ts";
import { dpkgQuery, dpkgTable } from "./dpkg.ts";
import { listedLines, type ListingFormat } from "./line_list.ts";
import { pipList, readPipJson } from "./pip.ts";
import { rpmList } from "./rpm.ts";
import { wingetList } from "./winget.ts";
import { readWpCliJson, wpCliList } from "./wp_cli.ts";

const FIRST_LINES = 50;

/** These have a header, which could also be that of a table. */
export const HEADED_LISTS: ListingFormat[] = [wpCliList, wingetList, pipList];
/** The least particular come last. */
export const PLAIN_LISTS: ListingFormat[] = [dpkgTable, aptList, dnfList, apkList, rpmList, dpkgQuery];

/** The first of `formats` that the start of a text is in, as a function that reads the whole. */
export function listReader(
  formats: ListingFormat[],
  start: string,
): ((text: string, options: InventoryOptions) => Listing) | undefined {
  const first = [...listedLines(start)].slice(0, FIRST_LINES).map(({ text }) => text);
  const format = formats.find((each) => each.recognises(first));
  return format && ((text, options) => format.read(listedLines(text), options));
}

export function readJsonList(document: unknown): Listing | undefined {
  return readWpCliJson(document) ?? readPipJson(document);
}
