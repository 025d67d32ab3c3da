/** Judges every installed package again, after a swap or an upgrade of Redoubt, and tells what that changed. */
import { groupBy, type Work } from "../base/mod.ts";
import { type NewEvent, SEVERITIES } from "../model/mod.ts";
import type { Edit } from "./edit.ts";
import { byFlaw, flawRow } from "./finding_rows.ts";
import { findingFor } from "./history.ts";
import { type Judged, newJudging, PackageJudge, type Snapshot } from "./judge_package.ts";
import { byDecision, findingsIn, type Occurrence } from "./select.ts";
import { type Detail, type Flaw, isOpen, type KeptPackage, type PackageFinding } from "./state.ts";

type Worsening = Extract<NewEvent, { type: "flaw.worse" }>["because"][number];
type Changed = Pick<Occurrence, "pkg" | "finding" | "systems">;

interface Changes extends Record<"opened" | "closed" | "worse" | "fixable" | "unverified", Changed[]> {
  because: Map<Flaw, Set<Worsening>>;
}

/** The slow part. It gives the function that puts the result into effect. */
export function* judgingAll(edit: Edit, snapshot: Snapshot): Work<() => void> {
  const judge = new PackageJudge(edit, snapshot, newJudging(edit, snapshot));
  const name = ({ resolved }: KeptPackage): string => resolved.source ?? resolved.product;
  // The versions of a product are judged together, so that it is read from disk once.
  const products = groupBy([...edit.state.packages.values()].filter(({ systems }) => systems.length > 0), name);
  const judged: Judged[] = [];
  const changes: Changes = { opened: [], closed: [], worse: [], fixable: [], unverified: [], because: new Map() };
  for (const pkg of [...products.values()].flat()) {
    judged.push(yield* judge.judge(pkg));
    noteChanges(changes, judged.at(-1)!, judge.signals);
  }
  return () => {
    const isSwap = edit.state.judging?.snapshot !== snapshot.id;
    judge.apply(judged);
    edit.saveJudging(judge.judging);
    const events = eventsOf(edit, changes, snapshot.id);
    if (judged.length > 0 && (isSwap || events.length > 1)) { for (const event of events) edit.events.push(event); }
    removeUnused(edit);
  };
}

function noteChanges(changes: Changes, { pkg, findings }: Judged, signals: Map<Flaw, Flaw>): void {
  const { systems } = pkg;
  for (const finding of findings) {
    const before = findingFor(pkg.findings, finding);
    const changed = { pkg, finding, systems };
    if (!before || !isOpen(before)) {
      if (isOpen(finding)) changes.opened.push(changed);
    } else if (!isOpen(finding)) changes.closed.push(changed);
    else {
      const reasons = worsening(before, finding, signals.get(finding.flaw) ?? finding.flaw);
      if (reasons.length > 0) {
        changes.worse.push(changed);
        changes.because.set(finding.flaw, new Set([...changes.because.get(finding.flaw) ?? [], ...reasons]));
      }
      if (!before.detail.row.patched_in && finding.detail.row.patched_in) changes.fixable.push(changed);
      if (!before.unverifiedSince && finding.unverifiedSince) changes.unverified.push(changed);
    }
  }
}

function worsening(before: PackageFinding, after: PackageFinding, now: Flaw): Worsening[] {
  const rank = ({ row }: Detail): number => SEVERITIES.indexOf(row.severity);
  const reasons: Worsening[] = [];
  if (now.cisa_kev && !before.flaw.cisa_kev) reasons.push("entered_kev");
  if (now.has_exploit && !before.flaw.has_exploit) reasons.push("gained_exploit");
  if (rank(after.detail) < rank(before.detail)) reasons.push("severity_rose");
  return reasons;
}

/** A finding that is decided as not affected gives no event. An accepted risk that gets worse does. */
function eventsOf({ state }: Edit, changes: Changes, snapshot: string): NewEvent[] {
  const [opened, worse, fixable] = [changes.opened, changes.worse, changes.fixable].map((changed) =>
    changed.flatMap((each) => byDecision(state, each))
      .filter(({ state, decision }) => state === "open" || decision?.status === "accepted")
  ) as [Occurrence[], Occurrence[], Occurrence[]];
  const flawsIn = (occurrences: Occurrence[]): Omit<Extract<NewEvent, { type: "flaw.new" }>, "type">[] =>
    byFlaw(occurrences, "urgency").map(flawRow).map(({ id, severity, cisa_kev, malicious, systems, system_names }) => (
      { id, severity, cisa_kev, malicious, systems, system_names, snapshot }
    ));
  const because = (id: string): Worsening[] => [...changes.because.get(state.flaws.get(id)!)!];
  const [newFlaws, worseFlaws] = [flawsIn(opened), flawsIn(worse)];
  const inKev = [
    ...newFlaws.filter((flaw) => flaw.cisa_kev),
    ...worseFlaws.filter(({ id }) => because(id).includes("entered_kev")),
  ];
  const total = (changed: Changed[]): number => changed.reduce((sum, { systems }) => sum + systems.length, 0);
  return [
    ...newFlaws.map((flaw): NewEvent => ({ type: "flaw.new", ...flaw })),
    ...worseFlaws.map((flaw): NewEvent => ({ type: "flaw.worse", ...flaw, because: because(flaw.id) })),
    ...flawsIn(fixable).map((flaw): NewEvent => ({ type: "flaw.fixable", ...flaw })),
    {
      type: "snapshot.digest",
      snapshot,
      opened: findingsIn(opened),
      closed: total(changes.closed),
      worse: findingsIn(worse),
      fixable: findingsIn(fixable),
      unverified: total(changes.unverified),
      new_flaws: newFlaws.length,
      new_in_kev: new Set(inKev.map(({ id }) => id)).size,
      systems: new Set([...new Set([...opened, ...worse].map(({ systems }) => systems))].flat()).size,
    },
  ];
}

/** Drops the packages that no system has or had with findings, and all that only they referred to. */
function removeUnused(edit: Edit): void {
  const { state } = edit;
  const used = new Set<unknown>([state.judging!.id]);
  for (const { changes } of state.systems.values()) {
    for (const { added, removed } of changes) for (const pkg of [...added, ...removed]) used.add(pkg);
  }
  for (const pkg of state.packages.values()) {
    if (pkg.systems.length > 0) used.add(pkg);
    if (!used.has(pkg)) continue;
    for (const { flaw, detail, unverifiedSince } of pkg.findings) used.add(flaw).add(detail).add(unverifiedSince);
  }
  const sweep = <Row extends { id: number | string }>(table: string, rows: Map<unknown, Row>): Row["id"][] => {
    const unused = [...rows].filter(([, row]) => !used.has(row) && !used.has(row.id));
    for (const [key] of unused) rows.delete(key);
    const ids = unused.map(([, { id }]) => id);
    edit.removeWhere(table, "id", ids);
    return ids;
  };
  edit.removeWhere("finding", "package_id", sweep("package", state.packages));
  sweep("detail", state.details);
  sweep("flaw", state.flaws);
  sweep("judging", state.judgings);
}
