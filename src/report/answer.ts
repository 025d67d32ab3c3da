/** A scan as the API's JSON. Every other format is written from this, so a server's answer prints like a local one. */
import { compareValues, type Work } from "../base/mod.ts";
import {
  type AdvisoryRow,
  causeText,
  type CveRow,
  type EndOfLifeRow,
  type Finding,
  foldWarnings,
  type Inventory,
  type Package,
  type RowIdentity,
  type ScanResponse,
  SEVERITIES,
  type UncheckedCause,
  type UncheckedRow,
  type UndecidedRow,
  type UpgradeRow,
  type Warning,
  warningText,
} from "../model/mod.ts";
import type { ScanResult, Undecided, Upgrade } from "../scan/mod.ts";
import { findingJson, findingRow } from "./finding_row.ts";
import { type Group, grouped, type Identities, identitiesOf, withIdentity } from "./identities.ts";
import { componentKey, severityOf } from "./rows.ts";

const MAX_WARNINGS = 100;
const ROWS_A_STEP = 500;

type Ending = NonNullable<ScanResult["endings"]>[number];

/** An answer whose findings are each written as a `Row`. */
type Answer<Row> = Omit<ScanResponse, "results" | "advisories"> & Record<"results" | "advisories", Row[]>;

export function* answerOf(result: ScanResult): Work<ScanResponse> {
  return (yield* answerWith<CveRow | AdvisoryRow>(findingRow, result)) as ScanResponse;
}

/** The same for a server, with each finding as its JSON. */
export function answerToSend(result: ScanResult): Work<Answer<string>> {
  return answerWith(findingJson, result);
}

function* answerWith<Row>(
  write: (finding: Finding, identity: RowIdentity) => Row,
  result: ScanResult,
): Work<Answer<Row>> {
  const { inventory, findings, undecided, unchecked, upgrades, warnings } = result;
  const identities = identitiesOf(inventory.packages);
  // Clients expect one row for each slug, version and flaw.
  const rows = grouped(
    findings,
    identities,
    ({ slug, version }, { vulnerability }) => JSON.stringify([slug, version, vulnerability.id]),
  );
  const isCve = ([, [first]]: Group<Finding>): boolean => first!.vulnerability.isCve;
  const results = yield* written(rows.filter(isCve), write);
  const advisories = yield* written(
    rows.filter((row) => !isCve(row)).sort((a, b) => advisoryRank(a) - advisoryRank(b)),
    write,
  );
  const undecidedRows = grouped(undecided, identities, componentKey).map(undecidedRow);
  return withReadingNotes({
    matched_cves: results.length,
    checked: inventory.packages.length - unchecked.length,
    results,
    advisories,
    unchecked: unchecked.map(({ package: pkg, cause }) => uncheckedRow(pkg, cause, identities.identify(pkg))),
    ...undecidedRows.length > 0 && { undecided: undecidedRows },
    upgrades: grouped(upgrades, identities, componentKey).map(upgradeRow),
    ...result.endings && { end_of_life: endOfLifeRows(result.endings, identities) },
    warnings: warningLines(warnings),
  }, inventory);
}

function* written<Row>(groups: Group<Finding>[], write: (finding: Finding, identity: RowIdentity) => Row): Work<Row[]> {
  const rows: Row[] = [];
  for (let at = 0; at < groups.length; at += ROWS_A_STEP) {
    rows.push(...groups.slice(at, at + ROWS_A_STEP).map((group) => write(group[1][0]!, group[0])));
    yield;
  }
  return rows;
}

function advisoryRank([, [first]]: Group<Finding>): number {
  const { isMalicious, notice, severity } = first!.vulnerability;
  return isMalicious ? -1 : SEVERITIES.indexOf(severity) + (notice ? 0.5 : 0);
}

/** Adds what only the reader of the inventory knows. A server that was sent the packages can't. */
export function withReadingNotes<Noted extends Answer<unknown>>(answer: Noted, inventory: Inventory): Noted {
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

function uncheckedRow(
  { listed: { vendor, product } }: Package,
  cause: UncheckedCause,
  identity: RowIdentity,
): UncheckedRow {
  const { slug, version } = identity;
  return withIdentity({ slug, version, vendor, product, reason: cause.reason, message: causeText(cause) }, identity);
}

function upgradeRow([identity, upgrades]: Group<Upgrade>): UpgradeRow {
  const { to, kb, unfixed, leaves, sourcePackage } = upgrades.find(({ to }) => to !== "") ?? upgrades[0]!;
  const row: UpgradeRow = { slug: identity.slug, version: identity.version, upgrade_to: to, unfixed };
  if (kb) row.kb = kb;
  if (leaves.length > 0) row.leaves = leaves;
  if (sourcePackage) row.source_package = sourcePackage;
  return withIdentity(row, identity);
}

function endOfLifeRows(endings: Ending[], identities: Identities): EndOfLifeRow[] {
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
    ...grouped(endings.filter((each) => "package" in each), identities, componentKey).map(([identity, [first]]) =>
      rowOf(identity, first!)
    ),
  ].sort((a, b) => compareValues(a.date ?? "", b.date ?? ""));
}

function undecidedRow([identity, entries]: Group<Undecided>): UndecidedRow {
  const flaws = new Map(entries.flatMap(({ vulnerabilities }) => vulnerabilities).map((flaw) => [flaw.id, flaw]));
  const severities: Record<string, number> = {};
  for (const flaw of flaws.values()) severities[severityOf(flaw)] = (severities[severityOf(flaw)] ?? 0) + 1;
  const kev_ids = [...flaws.values()].filter(({ isInKev }) => isInKev).map(({ id }) => id);
  const cisa_kev = kev_ids.length > 0;
  return { ...identity, ids: [...flaws.keys()], cisa_kev, ...cisa_kev && { kev_ids }, severities };
}

/** Those about the whole scan come first, so they are never the ones that are cut. */
function warningLines(warnings: Warning[]): string[] {
  const ordered = foldWarnings(warnings).toSorted((a, b) => Number("slug" in a) - Number("slug" in b));
  const lines = [...new Set(ordered.map(warningText))];
  const count = lines.splice(MAX_WARNINGS).length;
  return count > 0 ? [...lines, warningText({ code: "more_warnings", count })] : lines;
}
