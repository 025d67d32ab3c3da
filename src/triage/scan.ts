/** Marks the rows of one scan with the decisions that cover them. */
import { groupBy } from "../base/mod.ts";
import {
  type AdvisoryRow,
  type CveRow,
  type Decision,
  echoOf,
  flawIdsOf,
  type Inventory,
  type RowIdentity,
  type ScanOutcome,
  some,
  type Triage,
  type UndecidedRow,
  type VexReport,
} from "../model/mod.ts";
import { DecisionIndex, isTriaging, lapseOf, reaches } from "./decisions.ts";
import { Holdings } from "./vex/holdings.ts";
import { importVex } from "./vex/import.ts";
import type { VexDocument } from "./vex/statement.ts";

export interface ScanTriage {
  inventory: Inventory;
  /** The site's. Those that have lapsed or that do not reach `system` are passed over. */
  decisions: Decision[];
  documents: VexDocument[];
  system?: { name: string; tags: string[] };
  now: number;
}

/** No finding is dropped. An undecided flaw that a decision settles is, with a warning. `reports` has one for each document. */
export async function triageScan(
  outcome: ScanOutcome,
  { inventory, decisions, documents, system, now }: ScanTriage,
): Promise<{ outcome: ScanOutcome; reports: VexReport[] }> {
  const inForce = new Map(decisions.filter((each) => reaches(each, system)).map((each) => [each.decision_id, each]));
  if (inForce.size + documents.length === 0) return { outcome, reports: [] };
  const lastKept = decisions.reduce((last, { decision_id }) => Math.max(last, decision_id), 0);
  const reports: VexReport[] = [];
  let holdings: Holdings | undefined;
  let nextId = lastKept + 1;
  for (const document of documents) {
    holdings ??= holdingsOf(inventory, { outcome, name: system?.name });
    const { changed, report } = await importVex(document, {
      ...{ holdings, decisions: inForce.values(), nextId, now, by: "", scanned: system ?? true },
      // Each row says what is known of its flaw, so an acceptance lapses there.
      known: () => ({ cisa_kev: false, has_exploit: false }),
    });
    for (const decision of changed) inForce.set(decision.decision_id, decision);
    const written = report(() => 0);
    nextId += written.made;
    reports.push(written);
  }

  const index = new DecisionIndex([...inForce.values()].filter((each) => reaches(each, system)));
  const packages = groupBy(inventory.packages, (pkg) => keyOf(echoOf(pkg)));
  const winnerOn = (
    row: RowIdentity & { source_package?: string },
    ids: string[],
    flaw: Parameters<typeof lapseOf>[1],
  ): Decision | undefined => {
    const winners = (packages.get(keyOf(row)) ?? []).map((pkg) =>
      index.about(ids, pkg, row.source_package).find((each) => !lapseOf(each, flaw, now))
    );
    // One row may stand for several packages, and is triaged only if all are.
    return winners[Math.max(0, winners.findIndex((each) => !isTriaging(each)))];
  };
  const mark = <Row extends CveRow | AdvisoryRow>(row: Row): Row & Triage => {
    const winner = winnerOn(row, flawIdsOf(row), "cve_id" in row ? row : {});
    if (!winner) return row;
    const { decision_id, status, justification, reason, expires, vex } = winner;
    const decision = { ...decision_id <= lastKept && { decision_id }, status, justification, reason, expires, vex };
    return { ...row, state: isTriaging(winner) ? "triaged" : "open", decision };
  };
  const marked = { ...outcome, results: outcome.results.map(mark), advisories: outcome.advisories.map(mark) };
  const isSettled = (row: UndecidedRow, id: string): boolean =>
    isTriaging(winnerOn(row, [id.toUpperCase()], { cisa_kev: kevIdsOf(row).includes(id) }));
  return { outcome: withoutSettled(marked, isSettled), reports };
}

/** A row's `severities` stay as they are, since it does not say which flaw has which. */
function withoutSettled(outcome: ScanOutcome, isSettled: (row: UndecidedRow, id: string) => boolean): ScanOutcome {
  const settled = new Set<string>();
  const undecided = (outcome.undecided ?? []).flatMap((row) => {
    const ids = row.ids.filter((id) => !(isSettled(row, id) && settled.add(id)));
    if (ids.length === row.ids.length) return row;
    const kev_ids = kevIdsOf(row).filter((id) => ids.includes(id));
    const cisa_kev = kev_ids.length > 0;
    return ids.length > 0 ? { ...row, ids, cisa_kev, kev_ids: cisa_kev ? kev_ids : undefined } : [];
  });
  if (settled.size === 0) return outcome;
  const note = `Decisions settle ${
    some([...settled], 10)
  }, which could not be judged, in the components that they cover.`;
  const warnings = [note, ...outcome.warnings];
  return { ...outcome, undecided: undecided.length > 0 ? undecided : undefined, warnings };
}

/** A server that does not name them leaves any flaw of the row in doubt. */
function kevIdsOf({ cisa_kev, kev_ids, ids }: UndecidedRow): string[] {
  return kev_ids ?? (cisa_kev ? ids : []);
}

function holdingsOf({ packages, subject }: Inventory, scan: { outcome: ScanOutcome; name?: string }): Holdings {
  const rows = groupBy([...scan.outcome.results, ...scan.outcome.advisories], keyOf);
  const undecided = new Map(
    scan.outcome.undecided?.map((row) => [keyOf(row), row.ids.map((id) => [id.toUpperCase()])]),
  );
  const installed = packages.map((resolved) => {
    const key = keyOf(echoOf(resolved));
    return { resolved, flaws: [...rows.get(key)?.map(flawIdsOf) ?? [], ...undecided.get(key) ?? []] };
  });
  const part = { subject, installed: () => installed, listed: () => Promise.resolve(packages) };
  return new Holdings([{ name: scan.name, parts: [part] }], installed);
}

function keyOf({ slug, version }: RowIdentity): string {
  return JSON.stringify([slug, version]);
}
