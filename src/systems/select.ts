/** Picks findings. The result grows with the distinct packages, and not with the systems that have them. */
import { parseTime, quote, RedoubtError } from "../base/mod.ts";
import { type Decision, type FindingsFilter, type FindingState, folded, type ScopeQuery } from "../model/mod.ts";
import { isTriaging, packageTest, reaches } from "../triage/mod.ts";
import { decisionsAbout } from "./counts.ts";
import { type Closed, History } from "./history.ts";
import { isOpen, type KeptPackage, type PackageFinding, type SiteState, type System } from "./state.ts";

/** One finding of one package, on the systems where it is in one state. */
export interface Occurrence {
  pkg: KeptPackage;
  finding: PackageFinding;
  systems: System[];
  state: FindingState;
  decision?: Decision;
}

/** Each system's history, worked out once for a query. */
export class Histories {
  readonly #histories = new Map<System, History>();
  readonly #closed = new Map<System, Map<PackageFinding, Closed>>();

  of(system: System): History {
    return this.#histories.get(system) ?? this.#histories.set(system, new History(system)).get(system)!;
  }

  closed(system: System, finding: PackageFinding): Closed | undefined {
    if (!this.#closed.has(system)) {
      this.#closed.set(system, new Map(this.of(system).closed().map((closed) => [closed.finding, closed])));
    }
    return this.#closed.get(system)!.get(finding);
  }
}

export function requireSystem(state: SiteState, name: string): System {
  const system = state.system(name);
  if (system) return system;
  throw new RedoubtError("system_not_found", `There is no system ${quote(name)}. See "redoubt systems list".`);
}

/** Undefined for the whole site. A system that is not there is an error, since no rows would read as no findings. */
export function scopeOf(state: SiteState, { system, tag }: ScopeQuery): System[] | undefined {
  if (system === undefined && tag === undefined) return undefined;
  const named = system === undefined ? [...state.systems.values()] : [requireSystem(state, system)];
  const wanted = tag && folded(tag);
  return wanted ? named.filter(({ tags }) => tags.some((own) => folded(own) === wanted)) : named;
}

/** Each installed package, with those of the scope's systems that have it. */
export function installedIn(state: SiteState, scope: System[] | undefined): [KeptPackage, System[]][] {
  if (!scope) return [...state.packages.values()].flatMap((pkg) => pkg.systems.length > 0 ? [[pkg, pkg.systems]] : []);
  const holders = new Map<KeptPackage, System[]>();
  for (const system of scope) {
    for (const pkg of system.packages) holders.get(pkg)?.push(system) ?? holders.set(pkg, [system]);
  }
  return [...holders];
}

export function select(state: SiteState, filter: FindingsFilter): Occurrence[] {
  const scope = scopeOf(state, filter);
  const passes = testOf(filter);
  const occurrences: Occurrence[] = [];
  if (filter.state !== "closed") {
    for (const [pkg, systems] of installedIn(state, scope)) {
      for (const finding of pkg.findings) {
        if (isOpen(finding) && passes(pkg, finding)) occurrences.push(...byDecision(state, { pkg, finding, systems }));
      }
    }
  }
  const wanted = filter.state === "all" ? occurrences : occurrences.filter(({ state }) => state === filter.state);
  const all = filter.state === "closed" || filter.state === "all"
    ? wanted.concat(closedIn(scope ?? state.systems.values(), passes))
    : wanted;
  return filter.since === undefined ? all : seenAfter(all, parseTime(filter.since)!);
}

/** Splits the systems that have an open finding by the decision that covers it on each. */
export function byDecision(state: SiteState, open: Pick<Occurrence, "pkg" | "finding" | "systems">): Occurrence[] {
  const { pkg, finding } = open;
  const occurrences: Occurrence[] = [];
  let rest = open.systems;
  for (const decision of decisionsAbout(state.triage, pkg, finding)) {
    const isSiteWide = reaches(decision, undefined);
    const systems = isSiteWide ? rest : rest.filter((system) => reaches(decision, system));
    if (systems.length === 0) continue;
    occurrences.push({ pkg, finding, systems, state: isTriaging(decision) ? "triaged" : "open", decision });
    rest = isSiteWide ? [] : rest.filter((system) => !reaches(decision, system));
  }
  if (rest.length > 0) occurrences.push({ pkg, finding, systems: rest, state: "open" });
  return occurrences;
}

type Test = (pkg: KeptPackage, finding: PackageFinding) => boolean;

function testOf({ id, package: name, severity, cisa_kev, malicious, has_fix }: FindingsFilter): Test {
  const wantedId = id?.toUpperCase();
  const isPackage = name === undefined ? undefined : packageTest(name);
  return (pkg, { flaw, detail: { ids, row } }) =>
    (wantedId === undefined || ids.includes(wantedId)) &&
    (cisa_kev === undefined || flaw.cisa_kev === cisa_kev) &&
    (severity === undefined || row.severity === severity) &&
    (malicious === undefined || (row.malicious ?? false) === malicious) &&
    (has_fix === undefined || (row.patched_in !== "") === has_fix) &&
    (isPackage?.(pkg.resolved, row.source_package) ?? true);
}

function closedIn(systems: Iterable<System>, passes: Test): Occurrence[] {
  const occurrences = new Map<KeptPackage, Map<PackageFinding, Occurrence>>();
  for (const system of systems) {
    for (const { pkg, finding } of new History(system).closed()) {
      const ofPackage = occurrences.get(pkg) ?? occurrences.set(pkg, new Map()).get(pkg)!;
      ofPackage.get(finding)?.systems.push(system) ??
        ofPackage.set(finding, { pkg, finding, systems: [system], state: "closed" });
    }
  }
  return [...occurrences.values()].flatMap((each) => [...each.values()]).filter(({ pkg, finding }) =>
    passes(pkg, finding)
  );
}

/** Only a system that has changed since then can have first seen a flaw at another time than the package did. */
function seenAfter(occurrences: Occurrence[], time: number): Occurrence[] {
  const histories = new Histories();
  const recent = new Map<System[], System[]>();
  const changedSince = (systems: System[]): System[] =>
    recent.get(systems) ??
      recent.set(systems, systems.filter(({ createdAt, changes }) => (changes.at(-1)?.at ?? createdAt) > time))
        .get(systems)!;
  return occurrences.flatMap((occurrence) => {
    const { pkg, finding } = occurrence;
    const candidates = finding.foundAt > time ? occurrence.systems : changedSince(occurrence.systems);
    const systems = candidates.filter((system) =>
      system.changes.length === 0 || histories.of(system).firstSeen(pkg, finding) > time
    );
    if (systems.length === 0) return [];
    return systems.length === occurrence.systems.length ? occurrence : { ...occurrence, systems };
  });
}

export function findingsIn(occurrences: Occurrence[]): number {
  return occurrences.reduce((sum, { systems }) => sum + systems.length, 0);
}
