/** How many findings of each kind a package, a system and the site have. */
import { type FindingCounts, findingCountsSchema } from "../model/mod.ts";
import { type DecisionIndex, isTriaging, reaches } from "../triage/mod.ts";
import { isOpen, type KeptPackage, type PackageFinding, type SiteState, type System } from "./state.ts";

const NAMES = findingCountsSchema.keyof().options;
const AT = Object.fromEntries(NAMES.map((name, at) => [name, at])) as FindingCounts;
const [UNCHECKED, UNDECIDED, WIDTH] = [NAMES.length, NAMES.length + 1, NAMES.length + 2];
const SEVERITY_AT: Record<string, number> = { CRITICAL: AT.critical, HIGH: AT.high, MEDIUM: AT.medium, LOW: AT.low };

export interface Tally {
  findings: FindingCounts;
  unchecked: number;
  undecided: number;
}

interface PackageCounts {
  /** The counts of the findings whose state is the same on every system. Undefined if there are none. */
  shared: number[] | undefined;
  /** The findings that some decision covers on only some systems. */
  varying: PackageFinding[];
}

/** Counts that hold for as long as the judging and the decisions do. */
class Counter {
  readonly #packages = new Map<KeptPackage, PackageCounts & Pick<KeptPackage, "findings">>();
  readonly #systems = new WeakMap<KeptPackage[], { tags: string[]; tally: Tally }>();

  constructor(readonly triage: DecisionIndex, readonly judging: SiteState["judging"]) {}

  tally(system: System, packages: KeptPackage[]): Tally {
    const known = this.#systems.get(packages);
    if (known?.tags === system.tags) return known.tally;
    const sum: number[] = Array(WIDTH).fill(0);
    for (const pkg of packages) {
      if (pkg.findings.length === 0 && !pkg.notes.unchecked && !pkg.notes.undecided) continue;
      const { shared, varying } = this.#ofPackage(pkg);
      if (shared) { for (let at = 0; at < WIDTH; at++) sum[at]! += shared[at]!; }
      for (const finding of varying) {
        add(sum, finding, isTriaging(decisionsAbout(this.triage, pkg, finding).find((each) => reaches(each, system))));
      }
    }
    const findings = Object.fromEntries(NAMES.map((name, at) => [name, sum[at]!])) as FindingCounts;
    const tally = { findings, unchecked: sum[UNCHECKED]!, undecided: sum[UNDECIDED]! };
    this.#systems.set(packages, { tags: system.tags, tally });
    return tally;
  }

  #ofPackage(pkg: KeptPackage): PackageCounts {
    const known = this.#packages.get(pkg);
    if (known?.findings === pkg.findings) return known;
    const shared: number[] = Array(WIDTH).fill(0);
    const varying: PackageFinding[] = [];
    for (const finding of pkg.findings.filter(isOpen)) {
      const [first] = decisionsAbout(this.triage, pkg, finding);
      if (first?.system ?? first?.tag) varying.push(finding);
      else add(shared, finding, isTriaging(first));
    }
    shared[UNCHECKED] = pkg.notes.unchecked?.length ?? 0;
    shared[UNDECIDED] = pkg.notes.undecided?.[0]?.ids.length ?? 0;
    const counts = { shared: shared.some(Boolean) ? shared : undefined, varying, findings: pkg.findings };
    this.#packages.set(pkg, counts);
    return counts;
  }
}

const counters = new WeakMap<SiteState, Counter>();

/** Of a whole system, or of some of its parts. */
export function tallyOf(state: SiteState, system: System, parts = system.parts): Tally {
  let counter = counters.get(state);
  if (counter?.triage !== state.triage || counter.judging !== state.judging) {
    counters.set(state, counter = new Counter(state.triage, state.judging));
  }
  const tally = counter.tally(
    system,
    parts === system.parts ? system.packages : parts.flatMap((part) => part.packages),
  );
  const unread = parts.reduce((sum, { unread }) => sum + unread.length, 0);
  return unread > 0 ? { ...tally, unchecked: tally.unchecked + unread } : tally;
}

export function totalOf(state: SiteState, systems: Iterable<System>): Tally {
  const findings = Object.fromEntries(NAMES.map((name) => [name, 0])) as FindingCounts;
  const total: Tally = { findings, unchecked: 0, undecided: 0 };
  for (const system of systems) {
    const tally = tallyOf(state, system);
    for (const name of NAMES) findings[name] += tally.findings[name];
    total.unchecked += tally.unchecked;
    total.undecided += tally.undecided;
  }
  return total;
}

export function decisionsAbout(
  triage: DecisionIndex,
  pkg: KeptPackage,
  { detail }: PackageFinding,
): ReturnType<DecisionIndex["about"]> {
  return triage.about(detail.ids, pkg.resolved, detail.row.source_package);
}

function add(sum: number[], { flaw, detail: { row }, unverifiedSince }: PackageFinding, isTriaged: boolean): void {
  if (isTriaged) return void sum[AT.triaged]!++;
  sum[AT.open]!++;
  if (row.malicious) sum[AT.malicious]!++;
  else if (row.severity !== "NONE") sum[SEVERITY_AT[row.severity]!]!++;
  else if (row.cvss === null && !row.notice) sum[AT.unscored]!++;
  if (flaw.cisa_kev) sum[AT.cisa_kev]!++;
  if (row.patched_in !== "") sum[AT.fixable]!++;
  if (unverifiedSince) sum[AT.unverified]!++;
}
