/** When a system's findings began and ended, worked out from when it had which packages. */
import type { FindingRow } from "../model/mod.ts";
import { isOpen, type KeptPackage, type PackageFinding, type System } from "./state.ts";

/** A time for which a system had a package. */
interface Installation {
  pkg: KeptPackage;
  since: number;
  /** Infinity while it still has it. */
  until: number;
  isUpgraded?: boolean;
}

export interface Closed {
  pkg: KeptPackage;
  finding: PackageFinding;
  at: number;
  because: NonNullable<FindingRow["closed_because"]>;
}

/** Below this, a search of the list is cheaper than a map of it. */
const FEW_FINDINGS = 8;
const indexes = new WeakMap<PackageFinding[], Map<string, PackageFinding>>();

/**
 * The finding in a list that is of the same flaw as another. An advisory that gains a CVE id is the same flaw; two CVEs
 * of one advisory are not.
 */
export function findingFor(findings: PackageFinding[], { flaw, detail }: PackageFinding): PackageFinding | undefined {
  const [own, ...aliases] = detail.ids;
  if (findings.length < FEW_FINDINGS) {
    return findings.find((each) => each.flaw === flaw) ??
      findings.find(({ detail: { ids } }) => ids.includes(own!) || aliases.includes(ids[0]!));
  }
  let index = indexes.get(findings);
  if (!index) {
    indexes.set(findings, index = new Map());
    for (const each of findings) for (const id of each.detail.ids.slice(1)) index.set(id, each);
    for (const each of findings) index.set(each.detail.ids[0]!, each);
  }
  return index.get(own!) ?? aliases.map((id) => index.get(id)).find((each, at) => each?.detail.ids[0] === aliases[at]);
}

export class History {
  /** When each package came that was not in the first upload. */
  readonly #added = new Map<KeptPackage, number>();
  /** The packages that have gone, by `keyId`. */
  readonly #former = new Map<string, Installation[]>();
  #current: Map<string, Installation[]> | undefined;

  constructor(readonly system: System) {
    for (const { at, added, removed } of system.changes) {
      const addedKeys = new Set(added.map(({ keyId }) => keyId));
      for (const pkg of removed) {
        addTo(this.#former, { ...this.#installation(pkg), until: at, isUpgraded: addedKeys.has(pkg.keyId) });
        this.#added.delete(pkg);
      }
      for (const pkg of added) this.#added.set(pkg, at);
    }
  }

  /** When any version of the package first had the flaw on this system. */
  firstSeen(pkg: KeptPackage, finding: PackageFinding): number {
    let first = Infinity;
    if (this.system.changes.length > 0) {
      for (const { pkg: other, since, until } of this.#installationsOf(pkg.keyId)) {
        const own = findingFor(other.findings, finding);
        const start = own ? Math.max(since, own.foundAt) : Infinity;
        if (start < Math.min(until, own?.closedAt ?? Infinity)) first = Math.min(first, start);
      }
    }
    return first < Infinity ? first : Math.max(this.#installation(pkg).since, finding.foundAt);
  }

  /** The system's closed findings: it once had them, and no installed version of their package has them now. */
  closed(): Closed[] {
    const withClosed = this.system.packages.filter(({ findings }) => !findings.every(isOpen));
    return [...new Set([...this.#former.keys(), ...withClosed.map(({ keyId }) => keyId)])].flatMap((keyId) => {
      const installations = this.#installationsOf(keyId);
      const current = installations.filter(({ until }) => until === Infinity);
      const latest = new Map<PackageFinding["flaw"], Closed>();
      for (const { pkg, since, until, isUpgraded } of installations) {
        for (const finding of pkg.findings) {
          const at = Math.min(until, finding.closedAt ?? Infinity);
          if (at === Infinity || at <= Math.max(since, finding.foundAt, latest.get(finding.flaw)?.at ?? 0)) continue;
          if (current.some(({ pkg }) => isOpenIn(pkg, finding))) continue;
          const byAdvisory = finding.isInherited ? "upgraded" : "advisory_changed";
          const because = at < until ? byAdvisory : isUpgraded ? "upgraded" : "removed";
          latest.set(finding.flaw, { pkg, finding, at, because });
        }
      }
      return [...latest.values()];
    });
  }

  #installation(pkg: KeptPackage): Installation {
    return { pkg, since: this.#added.get(pkg) ?? this.system.createdAt, until: Infinity };
  }

  #installationsOf(keyId: string): Installation[] {
    if (!this.#current) {
      this.#current = new Map();
      for (const pkg of this.system.packages) {
        if (pkg.findings.length > 0) addTo(this.#current, this.#installation(pkg));
      }
    }
    return [...this.#former.get(keyId) ?? [], ...this.#current.get(keyId) ?? []];
  }
}

export function isOpenIn({ findings }: Pick<KeptPackage, "findings">, finding: PackageFinding): boolean {
  const own = findingFor(findings, finding);
  return own !== undefined && isOpen(own);
}

function addTo(byKey: Map<string, Installation[]>, installation: Installation): void {
  const { keyId } = installation.pkg;
  byKey.get(keyId)?.push(installation) ?? byKey.set(keyId, [installation]);
}
