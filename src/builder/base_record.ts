import { compareValues } from "../base/mod.ts";
import {
  blankCve,
  type CveFacts,
  type Description,
  type Score,
  severityOf,
  type StoredCve,
  type UpstreamCve,
} from "../model/mod.ts";

const SCORERS: Score["by"][] = ["nvd", "cna", "adp"];
const VERSIONS: Score["version"][] = ["3.1", "3.0", "4.0", "2.0"];

/** NVD's record and then the CVE list's. */
export function upstreamRecords(facts: CveFacts): UpstreamCve[] {
  return [...facts.nvd ?? [], ...facts.cve5 ?? []];
}

/** A rejection can be undone, so the newest word decides: that of either upstream, or a listing in KEV. */
export function isRejected(facts: CveFacts): boolean {
  const [newest] = newestFirst(upstreamRecords(facts));
  return newest !== undefined && newest.rejected && !facts.kev?.some(({ added }) => added > newest.modified);
}

/**
 * A record's description, dates, score, weaknesses and KEV flag. What the upstreams lack is taken from KEV and then
 * from the advisories, and named as backfilled; a score never is, since the contract wants it null until they give one.
 */
export function baseRecord(facts: CveFacts, advisories: Description[]): StoredCve {
  const record = blankCve();
  const upstream = upstreamRecords(facts);
  const newest = newestFirst(upstream);
  const kev = facts.kev?.[0];
  const fill = (field: string, own: (string | undefined)[], others: (string | undefined)[]): string => {
    const value = own.find(Boolean);
    if (value) return value;
    const borrowed = others.find(Boolean);
    (borrowed ? record.backfilled_fields : record.pending_fields).push(field);
    return borrowed ?? "";
  };

  setScore(record, newest);
  record.rejected = isRejected(facts);
  record.cisa_kev = kev !== undefined;
  record.description = fill(
    "description",
    upstream.filter(({ rejected }) => rejected === record.rejected).map(({ text }) => text),
    [...advisories.map(({ text }) => text), kev?.description],
  );
  record.published = fill(
    "publish_date",
    upstream.map(({ published }) => published),
    advisories.map(({ published }) => published).sort(),
  );
  record.last_modified = newest[0]?.modified || newestFirst(advisories)[0]?.modified || kev?.added || "";

  const ownCwes = upstream.flatMap(({ cwes }) => cwes);
  const otherCwes = [...kev?.cwes ?? [], ...advisories.flatMap(({ cwes }) => cwes)];
  record.cwe_id = fill("cwe_id", ownCwes, otherCwes);
  record.cwe_ids = [...new Set(ownCwes.length > 0 ? ownCwes : otherCwes)].slice(1);
  return record;
}

function newestFirst<T extends Description>(descriptions: T[]): T[] {
  return descriptions.toSorted((a, b) => compareValues(b.modified, a.modified));
}

function setScore(record: StoredCve, upstream: UpstreamCve[]): void {
  const rank = ({ by, version }: Score): number => SCORERS.indexOf(by) * VERSIONS.length + VERSIONS.indexOf(version);
  const [best] = upstream.flatMap(({ scores }) => scores).sort((a, b) => rank(a) - rank(b));
  if (!best) return void record.pending_fields.push("cvss_score", "cvss_vector");
  record.cvss_score = best.score;
  record.cvss_vector = best.vector || null;
  record.cvss_version = best.version;
  record.severity = severityOf(best.score, best.version);
  if (best.by !== "nvd") record.backfilled_fields.push("cvss_score", ...best.vector ? ["cvss_vector"] : []);
  if (!best.vector) record.pending_fields.push("cvss_vector");
}
