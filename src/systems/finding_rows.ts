/** Selected findings as the API's rows: one for each finding, each flaw or each upgrade. */
import { compareValues, groupBy } from "../base/mod.ts";
import {
  echoOf,
  type FindingRow,
  type FindingsQuery,
  type FlawGroup,
  SEVERITIES,
  some,
  type UpgradeGroup,
} from "../model/mod.ts";
import { findingsIn, Histories, type Occurrence } from "./select.ts";
import { isoOf, type KeptPackage, type System } from "./state.ts";

const FIRST_FEW = 10;

/** Rows that are made only as they are asked for. */
export interface Rows<Row> {
  total: number;
  from(offset: number): Iterable<Row>;
}

type Order = FindingsQuery["sort"];

export function rowsFrom<Item, Row>(items: Item[], rowOf: (item: Item) => Row): Rows<Row> {
  return {
    total: items.length,
    *from(offset): Iterable<Row> {
      for (let at = offset; at < items.length; at++) yield rowOf(items[at]!);
    },
  };
}

/** By flaw, then by package, then by system. */
export function findingRows(occurrences: Occurrence[], order: Order): Rows<FindingRow> {
  const flaws = byFlaw(occurrences, order);
  return {
    total: findingsIn(occurrences),
    *from(offset): Iterable<FindingRow> {
      const histories = new Histories();
      for (const flaw of flaws) {
        const size = findingsIn(flaw);
        if (offset >= size) offset -= size;
        else {
          for (const occurrence of flaw.sort(byPackage)) {
            const systems = offset < occurrence.systems.length ? inOrderOfName(occurrence.systems).slice(offset) : [];
            offset = Math.max(0, offset - occurrence.systems.length);
            for (const system of systems) yield findingRow(occurrence, system, histories);
          }
        }
      }
    },
  };
}

function findingRow({ pkg, finding, state, decision }: Occurrence, system: System, histories: Histories): FindingRow {
  const { flaw: { epss, cisa_kev, has_exploit }, detail: { row }, unverifiedSince } = finding;
  const closed = state === "closed" ? histories.closed(system, finding) : undefined;
  return {
    system: system.name,
    ...echoOf(pkg.resolved),
    ...row,
    ...row.cve_id && { epss, cisa_kev, has_exploit },
    state,
    first_seen: isoOf(histories.of(system).firstSeen(pkg, finding)),
    upgrade_to: closed ? undefined : upgradeOf(pkg) || undefined,
    decision,
    closed_at: closed && isoOf(closed.at),
    closed_because: closed?.because,
    unverified: unverifiedSince && !closed ? true : undefined,
  } as FindingRow;
}

export function flawRows(occurrences: Occurrence[], order: Order): Rows<FlawGroup> {
  return rowsFrom(byFlaw(occurrences, order), flawRow);
}

/** `occurrences` are of one flaw, the worst rated first. */
export function flawRow(occurrences: Occurrence[]): FlawGroup {
  const { flaw: { id, epss, cisa_kev, has_exploit }, detail } = occurrences[0]!.finding;
  const { cve_id, advisory_id, aliases, summary, cvss, severity, malicious } = detail.row;
  const packages = new Set(occurrences.map(nameOf));
  return {
    ...{ id, cve_id, advisory_id, aliases, summary, cvss, severity, epss, cisa_kev, has_exploit, malicious },
    has_fix: occurrences.some(({ finding }) => finding.detail.row.patched_in !== ""),
    packages: [...packages].sort().slice(0, FIRST_FEW),
    ...reachOf(occurrences),
  };
}

/** Those that clear flaws in KEV come first, and then those that clear most. */
export function upgradeRows(occurrences: Occurrence[], order: Order): Rows<UpgradeGroup> {
  const cleared = occurrences.filter(({ pkg, finding: { flaw, detail } }) =>
    detail.row.patched_in !== "" && upgradeOf(pkg) !== "" && !pkg.notes.upgrades![0]!.leaves?.includes(flaw.id)
  );
  const keys = new Map<KeptPackage, string>();
  const keyOf = ({ pkg, finding: { detail: { row } } }: Occurrence): string =>
    keys.get(pkg) ??
      keys.set(
        pkg,
        JSON.stringify([row.source_package ? [row.matched_by.source, row.source_package] : pkg.keyId, upgradeOf(pkg)]),
      )
        .get(pkg)!;
  const groups = [...groupBy(cleared, keyOf).values()].map((group) => ({
    group,
    clears: findingsIn(group),
    inKev: new Set(group.flatMap(({ finding: { flaw } }) => flaw.cisa_kev ? flaw : [])).size,
  }));
  groups.sort((a, b) =>
    (order === "findings" ? 0 : Math.sign(b.inKev) - Math.sign(a.inKev)) || b.clears - a.clears ||
    byPackage(a.group[0]!, b.group[0]!)
  );
  return rowsFrom(groups, ({ group, clears, inKev }) => {
    const flaws = byFlaw(group, "urgency").map(([occurrence]) => occurrence!.finding);
    return {
      slug: nameOf(group[0]!),
      version: some([...new Set(group.map(({ pkg }) => echoOf(pkg.resolved).version))].sort(), 3),
      upgrade_to: upgradeOf(group[0]!.pkg),
      clears,
      flaws: flaws.length,
      cisa_kev: inKev,
      severity: SEVERITIES.find((severity) => flaws.some(({ detail }) => detail.row.severity === severity))!,
      ids: flaws.slice(0, FIRST_FEW).map(({ flaw }) => flaw.id),
      ...reachOf(group),
    };
  });
}

export function byFlaw(occurrences: Occurrence[], order: Order): Occurrence[][] {
  const score = ({ finding }: Occurrence): number => finding.detail.row.cvss ?? 0;
  const flaws = [...groupBy(occurrences, ({ finding }) => finding.flaw).values()].map((group) => {
    if (group.length > 1) group.sort((a, b) => score(b) - score(a));
    const { flaw, detail } = group[0]!.finding;
    const cvss = score(group[0]!);
    const urgency = (detail.row.malicious ? 4 : 0) + (flaw.cisa_kev ? 2 : 0) + flaw.epss;
    const rank =
      { urgency, cvss, epss: flaw.epss, findings: order === "findings" ? findingsIn(group) : 0, id: 0 }[order];
    return { group, rank, cvss: order === "id" ? 0 : cvss, id: flaw.id };
  });
  return flaws.sort((a, b) => b.rank - a.rank || b.cvss - a.cvss || compareValues(b.id, a.id)).map(({ group }) =>
    group
  );
}

function reachOf(occurrences: Occurrence[]): Pick<FlawGroup, "findings" | "systems" | "system_names"> {
  const systems = new Set<System>();
  // The findings of one package mostly share one list.
  for (const list of new Set(occurrences.map(({ systems }) => systems))) for (const system of list) systems.add(system);
  const first: string[] = [];
  for (const { name } of systems) {
    if (first.length === FIRST_FEW && name > first.at(-1)!) continue;
    first.push(name);
    first.sort().splice(FIRST_FEW);
  }
  return { findings: findingsIn(occurrences), systems: systems.size, system_names: first };
}

function nameOf({ pkg, finding }: Occurrence): string {
  return finding.detail.row.source_package ?? echoOf(pkg.resolved).slug;
}

function upgradeOf({ notes }: KeptPackage): string {
  return notes.upgrades?.[0]?.upgrade_to ?? "";
}

function byPackage(a: Occurrence, b: Occurrence): number {
  return compareValues(echoOf(a.pkg.resolved).slug, echoOf(b.pkg.resolved).slug) || a.pkg.id - b.pkg.id ||
    compareValues(a.state, b.state) || (a.decision?.decision_id ?? 0) - (b.decision?.decision_id ?? 0);
}

export function inOrderOfName(systems: System[]): System[] {
  return systems.toSorted((a, b) => compareValues(a.name, b.name));
}
