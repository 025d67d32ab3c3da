/** One finding as a row of the API's answer. */
import {
  type AdvisoryRow,
  assumptionText,
  type CveRow,
  describeRange,
  type Evidence,
  type Finding,
  type RowIdentity,
  type Vulnerability,
} from "../model/mod.ts";
import { withIdentity } from "./identities.ts";

/** The scan's cache gives one `Vulnerability` for each flaw of a slug and version, so that stands for the whole row. */
const texts = new WeakMap<Vulnerability, string>();
/** What a row says besides of its package, to the closing brace. */
const endings = new WeakMap<RowIdentity, string>();

/** The JSON of {@link findingRow}. Most rows of a fleet's answers are written only once. */
export function findingJson(finding: Finding, identity: RowIdentity): string {
  let text = texts.get(finding.vulnerability);
  if (text === undefined) {
    const { slug, version } = identity;
    texts.set(finding.vulnerability, text = JSON.stringify(findingRow(finding, { slug, version })));
  }
  if (!(identity.package ?? identity.hosts ?? identity.locations)) return text;
  let ending = endings.get(identity);
  if (!ending) endings.set(identity, ending = `,${JSON.stringify(withIdentity({}, identity)).slice(1)}`);
  return text.slice(0, -1) + ending;
}

export function findingRow({ vulnerability, evidence, fixedIn }: Finding, identity: RowIdentity): CveRow | AdvisoryRow {
  const { id, isCve, aliases, cvss, severity, epss, isInKev, hasExploit, summary } = vulnerability;
  const matched_by = matchedBy(evidence);
  const { slug, version } = identity;
  const row: CveRow | AdvisoryRow = !isCve
    ? { slug, version, advisory_id: id, summary, cvss, severity, patched_in: fixedIn, matched_by }
    : {
      slug,
      version,
      cve_id: id,
      cvss,
      patched_in: fixedIn,
      epss,
      cisa_kev: isInKev,
      has_exploit: hasExploit,
      severity,
      matched_by,
    };
  if (evidence.kb) row.kb = evidence.kb;
  if (evidence.remediation) row.remediation = evidence.remediation;
  if (aliases.length > 0) row.aliases = aliases;
  if (evidence.sourcePackage) row.source_package = evidence.sourcePackage;
  if (evidence.distroRating) row.distro_rating = evidence.distroRating;
  if (evidence.fixState) row.fix_state = evidence.fixState;
  if (vulnerability.notice) row.notice = vulnerability.notice;
  if (vulnerability.isMalicious) row.malicious = true;
  if (vulnerability.isRatedByAdvisory && "cve_id" in row) row.advisory_rating = { cvss, severity };
  return withIdentity(row, identity);
}

function matchedBy({ source, name, version, range, advisory, note, assumptions }: Evidence): CveRow["matched_by"] {
  const matched: CveRow["matched_by"] = { source, name, range: range ? describeRange(range) : `= ${version}` };
  if (advisory) matched.advisory = advisory;
  if (note) matched.note = note;
  if (assumptions.length > 0) matched.guesses = assumptions.map(assumptionText);
  return matched;
}
