/** A scan as the API's JSON. Every other format is written from this, so a server's answer prints like a local one. */
import { compareValues, type Work } from "../base/mod.ts";
import {
  type AdvisoryRow,
  assumptionText,
  causeText,
  cveRank,
  type CveRow,
  echoOf,
  type EndOfLifeRow,
  type Evidence,
  type Finding,
  type Inventory,
  type Package,
  type RowIdentity,
  type ScanResponse,
  SEVERITIES,
  type UncheckedRow,
  type UndecidedRow,
  type UpgradeRow,
  type VersionRange,
  type Warning,
  warningText,
} from "../model/mod.ts";
import { describePackageKey, packageId } from "../naming/mod.ts";
import type { ScanResult, Undecided, Upgrade } from "../scan/mod.ts";
import { componentKey, severityOf } from "./rows.ts";

const MAX_WARNINGS = 100;

type Ending = NonNullable<ScanResult["endings"]>[number];
type Identify = (pkg: Package) => RowIdentity;

export function* answerOf(result: ScanResult): Work<ScanResponse> {
  const { inventory, findings, undecided, unchecked, upgrades, warnings } = result;
  const identify = yield* identities(inventory.packages);
  const results: CveRow[] = [];
  const advisories: AdvisoryRow[] = [];
  // Clients expect one row for each slug, version and flaw.
  const listed = new Map<string, Map<string, CveRow | AdvisoryRow>>();
  const sources = new Map<Package, string>();
  for (const finding of findings) {
    if (finding.evidence.sourcePackage) sources.set(finding.package, finding.evidence.sourcePackage);
    const identity = identify(finding.package);
    const key = echoKey(identity);
    const rows = listed.get(key) ?? listed.set(key, new Map()).get(key)!;
    const { id } = finding.vulnerability;
    const earlier = rows.get(id);
    if (earlier) addPlaces(earlier, identity);
    else {
      const row = rowOf(finding, identity);
      rows.set(id, row);
      "cve_id" in row ? results.push(row) : advisories.push(row);
    }
    yield;
  }
  const undecidedRows = grouped(undecided, identify).map(undecidedRow);
  return withReadingNotes({
    matched_cves: results.length,
    checked: inventory.packages.length - unchecked.length,
    results,
    advisories: advisories.sort((a, b) => advisoryRank(a) - advisoryRank(b)),
    unchecked: unchecked.map(({ package: pkg, cause }) => ({
      ...identify(pkg),
      vendor: pkg.listed.vendor,
      product: pkg.listed.product,
      reason: cause.reason,
      message: causeText(cause),
    })),
    ...undecidedRows.length > 0 && { undecided: undecidedRows },
    upgrades: grouped(upgrades, identify).map((group) => {
      const source_package = sources.get(group[1][0]!.package);
      return { ...upgradeRow(group), ...source_package && { source_package } };
    }),
    ...result.endings && { end_of_life: endOfLifeRows(result.endings, identify) },
    warnings: warningLines(warnings),
  }, inventory);
}

/** Adds what only the reader of the inventory knows. A server that was sent the packages can't. */
export function withReadingNotes<Answer extends ScanResponse>(answer: Answer, inventory: Inventory): Answer {
  return {
    ...answer,
    unchecked: [...answer.unchecked, ...unreadRows(inventory)],
    warnings: [...new Set([...inventory.warnings.map(warningText), ...answer.warnings])],
  };
}

export function unreadRows({ unread }: Pick<Inventory, "unread">): UncheckedRow[] {
  return unread.map(({ location, problem }) => ({
    slug: location,
    version: "",
    locations: [location],
    vendor: "",
    product: location,
    reason: "unreadable_file",
    message: causeText({ reason: "unreadable_file", code: "file", problem }),
  }));
}

function rowOf({ vulnerability, evidence, fixedIn }: Finding, identity: RowIdentity): CveRow | AdvisoryRow {
  const { id, aliases, cvss, severity, epss, isInKev, hasExploit, summary } = vulnerability;
  const matched_by = matchedBy(evidence);
  const row: CveRow | AdvisoryRow = cveRank(id) === undefined
    ? { ...identity, advisory_id: id, summary, cvss, severity, patched_in: fixedIn, matched_by }
    : {
      ...identity,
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
  return row;
}

function advisoryRank({ malicious, notice, severity }: AdvisoryRow): number {
  return malicious ? -1 : SEVERITIES.indexOf(severity) + (notice ? 0.5 : 0);
}

function matchedBy({ source, name, version, range, advisory, note, assumptions }: Evidence): CveRow["matched_by"] {
  const matched: CveRow["matched_by"] = { source, name, range: range ? describeRange(range) : `= ${version}` };
  if (advisory) matched.advisory = advisory;
  if (note) matched.note = note;
  if (assumptions.length > 0) matched.guesses = assumptions.map(assumptionText);
  return matched;
}

function describeRange({ from, after, fixed, through }: VersionRange): string {
  const low = from ? `>= ${from}` : after && `> ${after}`;
  const high = fixed ? `< ${fixed}` : through && `<= ${through}`;
  return low && high ? `${low}, ${high}` : low || high || "all versions";
}

/** What a row says of its package. `package` tells apart those that the inventory gives one slug and version. */
function* identities(packages: Package[]): Work<Identify> {
  const firsts = new Map<string, Package>();
  const shared = new Set<string>();
  for (const pkg of packages) {
    const key = echoKey(echoOf(pkg));
    const first = firsts.get(key);
    if (!first) firsts.set(key, pkg);
    else if (first.distro !== pkg.distro || packageId(first.key) !== packageId(pkg.key)) shared.add(key);
    yield;
  }
  return (pkg) => {
    const identity: RowIdentity = echoOf(pkg);
    if (shared.size > 0 && shared.has(echoKey(identity))) {
      identity.package = describePackageKey(pkg.key) + (pkg.distro ? ` (${pkg.distro})` : "");
    }
    if (pkg.hosts.length > 0) identity.hosts = pkg.hosts;
    if (pkg.locations.length > 0) identity.locations = pkg.locations;
    return identity;
  };
}

function echoKey({ slug, version }: RowIdentity): string {
  return `${slug.length}:${slug}${version}`;
}

function addPlaces(row: RowIdentity, other: RowIdentity): void {
  for (const member of ["hosts", "locations"] as const) {
    if (other[member]) row[member] = [...new Set([...row[member] ?? [], ...other[member]])];
  }
}

/** A request may list one package several times, in different words. */
function grouped<T extends { package: Package }>(items: T[], identify: Identify): [RowIdentity, T[]][] {
  const groups = new Map<string, [RowIdentity, T[]]>();
  for (const item of items) {
    const identity = identify(item.package);
    const group = groups.get(componentKey(identity));
    if (group) addPlaces(group[0], identity);
    group?.[1].push(item) ?? groups.set(componentKey(identity), [identity, [item]]);
  }
  return [...groups.values()];
}

function upgradeRow([identity, upgrades]: [RowIdentity, Upgrade[]]): UpgradeRow {
  const { to, kb, unfixed, leaves } = upgrades.find(({ to }) => to !== "") ?? upgrades[0]!;
  return { ...identity, upgrade_to: to, ...kb && { kb }, unfixed, ...leaves.length > 0 && { leaves } };
}

function endOfLifeRows(endings: Ending[], identify: Identify): EndOfLifeRow[] {
  const rowOf = (identity: RowIdentity, { product, cycle, date, ended }: Ending): EndOfLifeRow => ({
    ...identity,
    product,
    cycle,
    date,
    ended,
  });
  return [
    ...endings.filter((each) => "system" in each).map((each) =>
      rowOf(
        { slug: each.system.name, version: each.system.version, ...each.hosts.length > 0 && { hosts: each.hosts } },
        each,
      )
    ),
    ...grouped(endings.filter((each) => "package" in each), identify).map(([identity, [first]]) =>
      rowOf(identity, first!)
    ),
  ].sort((a, b) => compareValues(a.date ?? "", b.date ?? ""));
}

function undecidedRow([identity, entries]: [RowIdentity, Undecided[]]): UndecidedRow {
  const flaws = new Map(entries.flatMap(({ vulnerabilities }) => vulnerabilities).map((flaw) => [flaw.id, flaw]));
  const severities: Record<string, number> = {};
  for (const flaw of flaws.values()) severities[severityOf(flaw)] = (severities[severityOf(flaw)] ?? 0) + 1;
  const cisa_kev = [...flaws.values()].some(({ isInKev }) => isInKev);
  return { ...identity, ids: [...flaws.keys()], cisa_kev, severities };
}

/** Those about the whole scan come first, so they are never the ones that are cut. */
function warningLines(warnings: Warning[]): string[] {
  const ordered = warnings.toSorted((a, b) => Number("slug" in a) - Number("slug" in b));
  const lines = [...new Set(ordered.map(warningText))];
  const count = lines.splice(MAX_WARNINGS).length;
  return count > 0 ? [...lines, warningText({ code: "more_warnings", count })] : lines;
}
