/**
 * All that a site keeps, in memory. A finding is held once for each distinct package, however many systems have it.
 * A system's own findings, and since when it has had them, follow from its packages and their changes.
 */
import { packageOf } from "../inventory/mod.ts";
import {
  type AdvisoryRow,
  type Component,
  type CveRow,
  type Decision,
  flawIdsOf,
  folded,
  type Inventory,
  type Package,
  type ScanResponse,
} from "../model/mod.ts";
import { packageId } from "../naming/mod.ts";
import { DecisionIndex } from "../triage/mod.ts";

/** The values of a flaw that change from day to day. They are kept apart, so that a new EPSS score changes one row. */
export interface Flaw {
  id: string;
  epss: number;
  cisa_kev: boolean;
  has_exploit: boolean;
}

/** A scan's row without its package and its {@link Flaw}. */
export type DetailRow =
  & Pick<CveRow, "cvss" | "severity" | "patched_in" | "matched_by">
  & Partial<Omit<CveRow & AdvisoryRow, "slug" | "version" | "epss" | "cisa_kev" | "has_exploit">>;

/** The versions of a product mostly share theirs. */
export interface Detail {
  id: number;
  row: DetailRow;
  /** The flaw's id and its aliases, in upper case. */
  ids: string[];
}

export interface PackageFinding {
  flaw: Flaw;
  detail: Detail;
  foundAt: number;
  closedAt?: number;
  /** The last judging that confirmed it, if later ones have neither confirmed nor cleared it. */
  unverifiedSince?: number;
  /** It was found in the version that this one replaced. */
  isInherited?: boolean;
}

/** What the scan of one package says besides its findings. */
export type Notes = Partial<Omit<ScanResponse, "matched_cves" | "checked" | "results" | "advisories">>;

export interface KeptPackage {
  id: number;
  resolved: Package;
  /** What its system's other packages show of the release, where that can matter. */
  context: string;
  /** Equal for packages that are judged alike. */
  identity: string;
  /** The packages whose findings it inherited. With any, it is not shared with systems that had none of them. */
  replaced: number[];
  /** Its `packageId`, which the versions of one package share. */
  keyId: string;
  findings: PackageFinding[];
  notes: Notes;
  judgingId: number;
  systems: System[];
}

export interface Part extends Pick<Inventory, "os" | "subject" | "unread"> {
  name: string;
  updatedAt: number;
  packages: KeptPackage[];
  /** The key that sent it. */
  keyId?: string;
  /** About reading its file. */
  warnings: string[];
}

/** What one upload changed, as far as findings go. */
export interface Change {
  at: number;
  added: KeptPackage[];
  removed: KeptPackage[];
}

export interface System {
  id: number;
  name: string;
  tags: string[];
  /** The key whose slot it has. */
  keyId: string | undefined;
  createdAt: number;
  updatedAt: number;
  /** Whether `system.stale` has been told since its last upload. */
  isToldStale: boolean;
  parts: Part[];
  /** Those of all its parts, each once. */
  packages: KeptPackage[];
  changes: Change[];
}

/** One pass over the kept packages, with one snapshot. */
export interface Judging {
  id: number;
  snapshot: string;
  /** The sequence and content digest, by which the data directory names the snapshot. */
  release: string;
  builtAt: string;
  program: string;
  at: number;
  /** How many records the snapshot had of each source, ecosystem, release and year. `kev` is 1 if it had KEV data. */
  contents: Record<string, number>;
}

export class SiteState {
  /** By folded name. */
  readonly systems = new Map<string, System>();
  /** By {@link packageSlot}. */
  readonly packages = new Map<string, KeptPackage>();
  readonly flaws = new Map<string, Flaw>();
  /** By their JSON. */
  readonly details = new Map<string, Detail>();
  readonly judgings = new Map<number, Judging>();
  readonly decisions = new Map<number, Decision>();
  judging: Judging | undefined;
  /** Changes with every write, so that another process's is noticed. */
  revision = "";
  /** The time of the last write. No two writes have the same, whatever the clock does. */
  changedAt = 0;
  /** The highest id given out, of any kind but a decision's. */
  lastId = 0;
  #triage: DecisionIndex | undefined;

  get triage(): DecisionIndex {
    return this.#triage ??= new DecisionIndex(this.decisions.values());
  }

  setDecision(decision: Decision): void {
    this.decisions.set(decision.decision_id, decision);
    this.#triage = undefined;
  }

  system(name: string): System | undefined {
    return this.systems.get(folded(name));
  }
}

export function packageSlot({ identity, replaced }: Pick<KeptPackage, "identity" | "replaced">): string {
  return replaced.length > 0 ? `${identity}${replaced}` : identity;
}

export function identityOf(listed: Component, context: string): string {
  return context + JSON.stringify(listed);
}

export function newPackage(id: number, listed: Component, context: string): KeptPackage {
  const resolved = packageOf(listed);
  const [identity, keyId] = [identityOf(listed, context), packageId(resolved.key)];
  return { id, resolved, context, identity, replaced: [], keyId, findings: [], notes: {}, judgingId: 0, systems: [] };
}

export function newDetail(id: number, row: DetailRow): Detail {
  return { id, row, ids: flawIdsOf(row) };
}

export function packagesOf(parts: Part[]): KeptPackage[] {
  return parts.length === 1 ? parts[0]!.packages : [...new Set(parts.flatMap(({ packages }) => packages))];
}

export function isOpen({ closedAt }: PackageFinding): boolean {
  return closedAt === undefined;
}

export function isoOf(time: number): string {
  return new Date(time).toISOString();
}
