import { isoTime } from "../../base/mod.ts";
import { type KevEntry, parseCveId, type SourceInfo } from "../../model/mod.ts";
import type { Sink, SourceFormat } from "../format.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";
import { type CsvHeader, csvRows, findHeader } from "../text.ts";
import { readCwes } from "./parts.ts";

export const KEV: SourceInfo = {
  id: "kev",
  title: "Known Exploited Vulnerabilities Catalog",
  licence: "CC0-1.0",
  credit: "CISA",
  max_age_days: 21,
};

export const kevJsonFormat: SourceFormat = {
  source: KEV,
  detect: ({ head }) =>
    /^\s*\{/.test(head) &&
    (/"catalogVersion"\s*:\s*"/.test(head.slice(0, 1024)) ||
      (/"vulnerabilities"\s*:\s*\[/.test(head.slice(0, 1024)) && /"cveID"\s*:/.test(head))),
  async read(file, sink): Promise<void> {
    const catalogue = asObject(await file.json());
    if (!Array.isArray(catalogue.vulnerabilities)) throw new Error('it has no "vulnerabilities" array');
    const entries = asObjects(catalogue.vulnerabilities).map((entry) => ({
      id: asText(entry.cveID),
      data: fromJson(entry),
    }));
    const released = isoTime(catalogue.dateReleased);
    const ids = addEntries(sink, entries, released);
    if (released && ids.length > 0 && catalogue.count === ids.length) {
      sink.add({
        kind: "kev_catalogue",
        id: "newest",
        modified: released,
        cves: [],
        createsRecord: false,
        isAboutFile: true,
        data: ids,
      });
    }
  },
};

export const kevCsvFormat: SourceFormat = {
  source: KEV,
  detect: ({ head }) => kevHeader(head) !== undefined,
  async read(file, sink): Promise<void> {
    const entries = [];
    for await (const { cells, line } of csvRows(file, kevHeader(file.head)!)) {
      const added = parseCveId(cells.cveid!) ? dateAdded(cells.dateadded ?? "", `line ${line}`) : "";
      entries.push({ id: cells.cveid!, data: fromCsv(cells, added) });
    }
    addEntries(sink, entries, "");
  },
};

function kevHeader(head: string): CsvHeader | undefined {
  if (!/vendor.?project/i.test(head.slice(0, 4096))) return undefined;
  return findHeader(head, (columns) => columns.includes("cveid") && columns.includes("vendorproject"));
}

/** A spreadsheet may have turned day and month round, and the newest date is the source's age. */
function dateAdded(text: string, where: string): string {
  const time = isoTime(text);
  if (text !== "" && time === "") throw new Error(`${where} has the date "${text}". Write dates as YYYY-MM-DD`);
  return time;
}

function isKnown(text: string): boolean {
  return text.trim().toLowerCase() === "known";
}

function fromJson(entry: Loose): KevEntry {
  return {
    vendor: asText(entry.vendorProject),
    product: asText(entry.product),
    description: asText(entry.shortDescription),
    required_action: asText(entry.requiredAction),
    added: dateAdded(asText(entry.dateAdded), asText(entry.cveID)),
    due: isoTime(entry.dueDate),
    ransomware: isKnown(asText(entry.knownRansomwareCampaignUse)),
    cwes: readCwes(asTexts(entry.cwes)),
  };
}

function fromCsv(cells: Record<string, string>, added: string): KevEntry {
  return {
    vendor: cells.vendorproject ?? "",
    product: cells.product ?? "",
    description: cells.shortdescription ?? "",
    required_action: cells.requiredaction ?? "",
    added,
    due: isoTime(cells.duedate),
    ransomware: isKnown(cells.knownransomwarecampaignuse ?? ""),
    cwes: readCwes(cells.cwes?.split(/[\s,;]+/) ?? []),
  };
}

/** A catalogue that states no date is as new as its newest entry. Returns the ids that it took. */
function addEntries(sink: Sink, entries: { id: string; data: KevEntry }[], released: string): string[] {
  const modified = released || entries.reduce((newest, { data }) => data.added > newest ? data.added : newest, "");
  const ids: string[] = [];
  for (const { id: rawId, data } of entries) {
    const id = parseCveId(rawId);
    if (!id) {
      sink.unreadable("no valid CVE id", rawId);
      continue;
    }
    ids.push(id);
    sink.add({ kind: "kev", id, modified, cves: [id], createsRecord: true, data });
  }
  return ids;
}
