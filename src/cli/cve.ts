import { type Command, InvalidArgumentError } from "commander";
import { quote, RedoubtError, table } from "../base/mod.ts";
import {
  type AdvisoryRecord,
  type CommonCveFields,
  MAX_CVE_PAGE,
  oneLine,
  parseCveId,
  searchTextSchema,
} from "../model/mod.ts";
import { jsonOption, parsePositiveInteger, report } from "./common.ts";
import { addDataOrServer, dataOrServer, type DataOrServerOptions } from "./data_or_server.ts";
import { type Lookups, openLookups } from "./lookups.ts";

/** Such as `GHSA-jfh8-c2jp-5v3q`, `RUSTSEC-2020-0071`, `RHSA-2021:5128` or `ADV220005`. */
const ADVISORY_ID = /^(?:GHSA(?:-\w{4}){3}|ADV\d+|[a-z]+(?:-[a-z]+)*-\d{2,}[-:][\w:-]+)$/i;
/** A CVE id as it is pasted: in a link, with punctuation around it, or without its first word. */
const PASTED_CVE = /^(?:(?:https?:\S*?|\W*)CVE[- _]|(?=(?:19|20)\d\d-\d{4}))(\d+)[- _](\d+)(?:\W*|[/?#.&]\S*)$/i;
const NAME_LENGTH = 20;
const SUMMARY_LENGTH = 60;

interface Flags extends DataOrServerOptions {
  limit: number;
  json?: boolean;
}

export function addCve(parent: Command): void {
  addDataOrServer(parent.command("cve"))
    .description("show a CVE, or find CVEs by words or by another database's id")
    .argument("<text...>", "a CVE id, an id such as GHSA-jfh8-c2jp-5v3q, or words that must all occur")
    .option("--limit <count>", `how many CVEs to list, at most ${MAX_CVE_PAGE}`, parseLimit, 20)
    .addOption(jsonOption())
    .action(async (words: string[], flags: Flags, command: Command) => {
      // Word processors and web pages turn an id's hyphens into dashes.
      const text = words.join(" ").trim().replace(/\p{Pd}/gu, "-").replace(PASTED_CVE, "CVE-$1-$2");
      const problem = searchTextSchema.safeParse(text).error?.issues[0]?.message;
      if (problem) throw new RedoubtError("usage", `Cannot search for ${quote(text)}: it ${problem}.`);
      using lookups = await openLookups(dataOrServer(flags, command));
      await (/^CVE-\d+-\d+$/.test(text) ? showCve : search)(lookups, text, flags);
    });
}

function parseLimit(text: string): number {
  const limit = parsePositiveInteger(text);
  if (limit > MAX_CVE_PAGE) throw new InvalidArgumentError(`Give at most ${MAX_CVE_PAGE}, and add words to narrow it.`);
  return limit;
}

async function showCve(lookups: Lookups, text: string, flags: Flags): Promise<void> {
  const id = parseCveId(text);
  if (!id) throw new RedoubtError("usage", `${quote(text)} is not a CVE id. One looks like CVE-2021-44228.`);
  const record = await lookups.cve(id);
  if (!record) throw notFound(id);
  report(flags, record, () => describeCve(record));
}

function notFound(id: string): RedoubtError {
  return new RedoubtError("not_found", `${id} is not in the live snapshot. It may be newer, or from another source.`);
}

async function search(lookups: Lookups, text: string, flags: Flags): Promise<void> {
  const isId = ADVISORY_ID.test(text);
  const advisory = isId ? await lookups.advisory(text) : undefined;
  if (advisory) return report(flags, advisory, () => describeAdvisory(advisory));
  // Otherwise an old, exploited flaw would be cut off by newer and lesser ones.
  const exploited = await lookups.search(text, { cisaKev: true, limit: flags.limit });
  const others = await lookups.search(text, { cisaKev: false, limit: flags.limit });
  const total = exploited.total + others.total, data = [...exploited.data, ...others.data].slice(0, flags.limit);
  if (isId && total === 0) throw notFound(text);
  report(flags, { total, data }, () => {
    if (total === 0) return [`No CVE in the live snapshot has every word of ${quote(text)}. Only whole words count.`];
    return total === 1 ? describeCve(data[0]!) : listCves(data, total);
  });
}

function listCves(records: CommonCveFields[], total: number): string[] {
  const rows = records.map((record) => {
    const summary = oneLine(record.description);
    return [
      record.cve_id,
      rating(record),
      record.cisa_kev ? "KEV" : "",
      record.publish_date,
      record.vendor.slice(0, NAME_LENGTH),
      record.products[0]?.replace(/^\S+[:/]/, "").slice(0, NAME_LENGTH) ?? "",
      summary.length > SUMMARY_LENGTH ? `${summary.slice(0, SUMMARY_LENGTH - 1)}…` : summary,
    ];
  });
  const count = records.length < total ? `${records.length} of ${total}` : total;
  return [
    ...table([["CVE", "SEVERITY", "KEV", "PUBLISHED", "VENDOR", "PRODUCT", "DESCRIPTION"], ...rows]),
    "",
    `${count} CVEs: those in KEV first, then by id, the highest first.`,
  ];
}

function rating({ severity, cvss }: Pick<AdvisoryRecord, "severity" | "cvss">): string {
  if (cvss === null) return severity === "NONE" ? "unscored" : severity;
  return `${severity} ${cvss.toFixed(1)}`;
}

function describeCve(record: CommonCveFields): string[] {
  const kev = [
    "yes",
    record.kev_date_added && `added ${record.kev_date_added}`,
    record.kev_due_date && `due ${record.kev_due_date}`,
    record.kev_ransomware && "used by ransomware",
  ];
  return describe(`${record.cve_id}  ${record.rejected ? "REJECTED" : rating(record)}`, record.description, [
    ["In KEV", record.cisa_kev ? kev.filter(Boolean).join(", ") : ""],
    ["EPSS", record.pending_fields.includes("epss") ? "unknown" : `${record.epss}`],
    ["Exploit", record.has_exploit ? record.poc_url || "public" : ""],
    ["Vendor", record.vendor],
    ["Products", record.products.join(", ")],
    ["Affected", record.affected_version],
    ["Fix", oneLine(record.patch_details) || record.patch_status],
    ["Weakness", record.cwe_id],
    ["Published", record.publish_date],
    ["Aliases", record.aliases.join(", ")],
    ...record.references.map((link, at): [string, string] => [at === 0 ? "References" : "", link]),
  ]);
}

function describeAdvisory(advisory: AdvisoryRecord): string[] {
  return describe(`${advisory.advisory_id}  ${advisory.malicious ? "MALICIOUS" : rating(advisory)}`, advisory.summary, [
    ["CVE", "none"],
    ["Aliases", advisory.aliases.join(", ")],
  ]);
}

function describe(title: string, text: string, fields: [label: string, value: string][]): string[] {
  return [title, "", oneLine(text) || "No description.", "", ...table(fields.filter(([, value]) => value !== ""))];
}
