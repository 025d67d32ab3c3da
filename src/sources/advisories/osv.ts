import { parse as parseYaml } from "yaml";
import { isoTime } from "../../base/mod.ts";
import {
  type Advisory,
  type Description,
  isMalwareReport,
  parseCveId,
  severityOf,
  type Statement,
  type StoredAdvisory,
} from "../../model/mod.ts";
import type { InputFile, Sink, SourceFormat } from "../format.ts";
import { asObject, asObjects, asText, asTexts, type Loose } from "../loose.ts";
import { cvssBaseScore } from "./cvss.ts";
import { readOsvAffected } from "./osv_affected.ts";
import { databaseOf, OTHER, severityOfWord } from "./osv_databases.ts";

const MAX_SUMMARY = 200;
const CVSS_PREFERENCE = ["3", "4", "2"];
/** A record's keys are in any order, and a long `affected` can push its id out of the file's head. */
const FIRST_KEY = /^\s*\{\s*"(?:schema_version|id|modified|published|affected|aliases|summary|details|withdrawn)"/;
const TELLING_KEY = /"(?:schema_version|affected|withdrawn|details|summary)"\s*:/;
const TRACKER_ID = /^(?:[A-Z]+-)?(CVE-\d+-\d+)$/;
/** Errata that fix bugs or add features. One is a security fix only if it names a CVE. */
const PLAIN_ERRATUM = /^(?:(?:AL|RH|RL|RX)[BE]A|(?:open)?SUSE-[RFO]U)-/;
/** Not every copy of such an advisory has the date of its withdrawal. */
const WITHDRAWN_TITLE = /^\W*(?:(?:withdrawn|duplicate)(?: advisory)?\s*(?:[:\])]|$)|rejected CVE\b)/i;
const NVD_PAGE = "https://nvd.nist.gov/vuln/detail/";
const EMBEDDED_MALICIOUS_CODE = "CWE-506";

/** One OSV record, as JSON or YAML. */
export const osv: SourceFormat = {
  source: OTHER,
  oneRecordPerFile: true,
  detect({ head }): boolean {
    if (!isJson(head)) return /^id: /m.test(head) && /^(?:affected|withdrawn|schema_version):/m.test(head);
    // STIX bundles open with an id too.
    return FIRST_KEY.test(head) && TELLING_KEY.test(head) && !head.includes('"bundle--');
  },
  async read(file, sink): Promise<void> {
    const record = asObject(await parse(file));
    const id = asText(record.id);
    if (!/^[\w.:-]+$/.test(id)) return sink.unreadable("no usable id", file.path);
    const own = sink.from(databaseOf(id));
    if (id.startsWith("LSN-")) return own.skip("live patches don't show in a list of packages", id);
    readRecord(id, withOwnAliases(id, record), own);
  },
};

function isJson(head: string): boolean {
  return /^\s*[{[]/.test(head);
}

async function parse(file: InputFile): Promise<unknown> {
  // The failsafe schema keeps every scalar as text, so version 1.10 does not become the number 1.1.
  return isJson(file.head) ? file.json() : parseYaml(await file.text(), { schema: "failsafe", logLevel: "error" });
}

/**
 * OSV joins the aliases of advisories that cite each other, such as an incomplete fix and its forerunner. GitHub has one
 * advisory for each CVE and links to its page at NVD, so the other CVEs are those of the other advisories.
 */
function withOwnAliases(id: string, record: Loose): Loose {
  const aliases = id.startsWith("GHSA-") ? asTexts(record.aliases) : [];
  const cves = aliases.filter((alias) => parseCveId(alias));
  if (cves.length < 2 || !aliases.some((alias) => alias.startsWith("GHSA-"))) return record;
  const links = asObjects(record.references).map(({ url }) => asText(url));
  const own = cves.filter((cve) => links.includes(NVD_PAGE + cve));
  return own.length === 1 ? { ...record, aliases: own } : record;
}

function readRecord(id: string, record: Loose, sink: Sink): void {
  const ownCve = parseCveId(TRACKER_ID.exec(id)?.[1] ?? "");
  const affected = readOsvAffected(record, ownCve !== undefined);
  const { statements, binaries, unsupported } = affected;
  if (statements.length === 0 && unsupported.length > 0) {
    return sink.skip("ecosystem not supported", `${id} (${unsupported[0]})`);
  }
  const isErratum = statements.some(({ source }) => source === "erratum");
  const cves = ownCve ? [ownCve] : isMalwareReport(id) ? [] : cvesOf(record, isErratum);
  const isWithdrawn = timeOf(record.withdrawn) !== "" || WITHDRAWN_TITLE.test(asText(record.summary));
  const isFlaw = !isWithdrawn && (cves.length > 0 || !PLAIN_ERRATUM.test(id));

  const advisory: Advisory = { id: ownCve ?? id, statements: isFlaw ? statements : [] };
  if (isFlaw && cves.length === 0) advisory.details = { ...detailsOf(record), ...labelsOf(id, record) };
  if (isFlaw && cves.length > 0) {
    if (!isErratum) advisory.description = descriptionOf(record);
    const { cvss, severity, aliases = [] } = detailsOf(record);
    // An erratum's rating is that of its worst CVE, so it says nothing of the others.
    const rating = isErratum ? { cvss: null, severity: "NONE" as const } : { cvss, severity };
    if (aliases.length > 0) advisory.details = { ...rating, aliases };
    else if (rating.severity !== "NONE") advisory.details = rating;
    const labels = labelsOf(id, record);
    if (labels) advisory.details = { ...rating, ...advisory.details, ...labels };
  }
  if (binaries.length > 0) advisory.binaries = binaries;
  const modified = [timeOf(record.modified), timeOf(record.withdrawn)].sort()[1]!;
  const parts = isErratum ? partsOf(advisory.statements, affected.cves, cves) : [];
  const inParts = new Set(parts.flatMap((part) => part.statements));
  advisory.statements = advisory.statements.filter((statement) => !inParts.has(statement));
  sink.add({ kind: "advisory", id, modified, cves, createsRecord: isFlaw, data: advisory });
  for (const [index, { cves, statements }] of parts.entries()) {
    sink.add({ kind: "advisory", id: `${id} ${index}`, modified, cves, createsRecord: true, data: { id, statements } });
  }
}

interface Part {
  cves: string[];
  statements: Statement[];
}

/** An Ubuntu notice covers several releases, and not each of its CVEs is in each. These have other CVEs than `all`. */
function partsOf(statements: Statement[], cvesByStatement: Map<Statement, string[]>, all: string[]): Part[] {
  const parts = new Map<string, Part>();
  for (const statement of statements) {
    const cves = cvesByStatement.get(statement);
    if (!cves || cves.join() === all.join()) continue;
    const part = parts.get(cves.join()) ?? { cves, statements: [] };
    part.statements.push(statement);
    parts.set(cves.join(), part);
  }
  return [...parts.values()];
}

/** Go's own export writes the year 1 for "unknown". */
function timeOf(value: unknown): string {
  const time = isoTime(value);
  return time.startsWith("0001") ? "" : time;
}

/** An erratum lists the CVEs that it fixes under `related`. Anywhere else those are other flaws. */
function cvesOf(record: Loose, isErratum: boolean): string[] {
  const ids = [record.aliases, record.upstream, isErratum ? record.related : []].flatMap(asTexts);
  const named = ids.flatMap((id) => parseCveId(TRACKER_ID.exec(id)?.[1] ?? id) ?? []);
  const links = named.length === 0 && isErratum ? asObjects(record.references) : [];
  const linked = links.flatMap(({ url }) => parseCveId(/CVE-\d+-\d+/.exec(asText(url))?.[0] ?? "") ?? []);
  return [...new Set([...named, ...linked])].sort();
}

function descriptionOf(record: Loose): Description {
  return {
    text: asText(record.details) || asText(record.summary),
    published: timeOf(record.published),
    modified: timeOf(record.modified),
    scores: [],
    cwes: asTexts(asObject(record.database_specific).cwe_ids).filter((cwe) => /^CWE-\d+$/.test(cwe)),
    references: asObjects(record.references).filter(({ type, url }) => type === "FIX" && asText(url) !== "")
      .map(({ url }) => ({ url: asText(url), tags: ["patch"] })),
  };
}

/** Undefined for a plain flaw. */
function labelsOf(id: string, record: Loose): Pick<StoredAdvisory, "malicious" | "notice"> | undefined {
  const { informational, categories } = asObject(asObjects(record.affected)[0]?.database_specific);
  const malicious = isMalwareReport(id) || asTexts(categories).includes("malicious") ||
    asTexts(asObject(record.database_specific).cwe_ids).includes(EMBEDDED_MALICIOUS_CODE);
  if (malicious) return { malicious };
  return asText(informational) ? { notice: asText(informational) } : undefined;
}

function detailsOf(record: Loose): StoredAdvisory {
  const summary = (asText(record.summary) || asText(record.details)).slice(0, 2 * MAX_SUMMARY).replace(/\s+/g, " ")
    .slice(0, MAX_SUMMARY);
  const ratings = asObjects(record.severity).map(({ score }) => asText(score));
  const scores = ratings.flatMap((vector) => cvssBaseScore(vector) ?? []);
  const best = CVSS_PREFERENCE.flatMap((major) => scores.filter(({ version }) => version[0] === major))[0];
  // Errata open their title with the rating, as in "Important: curl security update".
  const words = [asText(asObject(record.database_specific).severity), ...ratings, summary.split(":")[0]!];
  const stated = words.map(severityOfWord).find(Boolean);
  const severity = best ? severityOf(best.score, best.version) : stated ?? "NONE";
  return { summary, cvss: best?.score ?? null, severity, aliases: asTexts(record.aliases).sort() };
}
