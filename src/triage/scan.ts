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
  type Triage,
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

/** No row is dropped. `reports` has one for each document. */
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
  const mark = <Row extends CveRow | AdvisoryRow>(row: Row): Row & Triage => {
    const flaw = "cve_id" in row ? row : {};
    const winners = (packages.get(keyOf(row)) ?? []).map((pkg) =>
      index.about(flawIdsOf(row), pkg, row.source_package).find((each) => !lapseOf(each, flaw, now))
    );
    // One row may stand for several packages, and is triaged only if all are.
    const winner = winners[Math.max(0, winners.findIndex((each) => !isTriaging(each)))];
    if (!winner) return row;
    const { decision_id, status, justification, reason, expires, vex } = winner;
    const decision = { ...decision_id <= lastKept && { decision_id }, status, justification, reason, expires, vex };
    return { ...row, state: isTriaging(winner) ? "triaged" : "open", decision };
  };
  return {
    outcome: { ...outcome, results: outcome.results.map(mark), advisories: outcome.advisories.map(mark) },
    reports,
  };
}

function holdingsOf({ packages, subject }: Inventory, scan: { outcome: ScanOutcome; name?: string }): Holdings {
  const rows = groupBy([...scan.outcome.results, ...scan.outcome.advisories], keyOf);
  const installed = packages.map((resolved) => ({
    resolved,
    flaws: rows.get(keyOf(echoOf(resolved)))?.map(flawIdsOf) ?? [],
  }));
  const part = { subject, installed: () => installed, listed: () => Promise.resolve(packages) };
  return new Holdings([{ name: scan.name, parts: [part] }], installed);
}

function keyOf({ slug, version }: RowIdentity): string {
  return JSON.stringify([slug, version]);
}
