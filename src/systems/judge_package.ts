/** Judges one kept package with one snapshot. Only evidence closes a finding. */
import type { Work } from "../base/mod.ts";
import type { Dataset } from "../dataset/mod.ts";
import { type AdvisoryRow, type CveRow, lackedSignals, type Manifest, type Signal } from "../model/mod.ts";
import { VERSION } from "../platform/mod.ts";
import { answerOf } from "../report/mod.ts";
import { scanAlone, verdictAlone } from "../scan/mod.ts";
import type { Edit } from "./edit.ts";
import { findingFor } from "./history.ts";
import { type Flaw, isOpen, type Judging, type KeptPackage, type Notes, type PackageFinding } from "./state.ts";

/** Withdrawals never take more than this of a source from one snapshot to the next. */
const NORMAL_LOSS = { share: 0.1, records: 10 };

export interface Snapshot {
  id: string;
  manifest: Manifest;
  dataset: Dataset;
}

export interface Judged {
  pkg: KeptPackage;
  findings: PackageFinding[];
  notes: Notes;
}

export function newJudging(edit: Edit, { id: snapshot, manifest }: Snapshot): Judging {
  const { sources, coverage, sequence, content_digest, built_at: builtAt } = manifest;
  const sum = (counts: Record<string, number>): number => Object.values(counts).reduce((a, b) => a + b, 0);
  const contents = Object.fromEntries([
    ["kev", Number(!lackedSignals(manifest).includes("kev"))],
    ...sources.filter(({ rolling }) => !rolling).map(({ id, records }) => [`source ${id}`, records]),
    ...Object.entries(coverage?.spaces ?? {}).map(([space, counts]) => [`space ${space}`, sum(counts)]),
    ...Object.entries(coverage?.nvd_years ?? {}).map(([year, records]) => [`year ${year}`, records]),
  ]);
  return {
    id: edit.newId(),
    snapshot,
    release: `${sequence} ${content_digest}`,
    builtAt,
    program: VERSION,
    at: edit.at,
    contents,
  };
}

/** What it works out is put into effect by {@link apply}. */
export class PackageJudge {
  /** What the snapshot says of each flaw that was met. */
  readonly signals = new Map<Flaw, Flaw>();
  readonly #newFlaws = new Map<string, Flaw>();
  readonly #lacks: Signal[];
  readonly #lostSince = new Map<number, boolean>();

  constructor(private readonly edit: Edit, private readonly snapshot: Snapshot, readonly judging: Judging) {
    this.#lacks = lackedSignals(snapshot.manifest);
  }

  *judge(pkg: KeptPackage): Work<Judged> {
    const scanned = yield* scanAlone(pkg.resolved, { dataset: this.snapshot.dataset, context: pkg.context });
    const { matched_cves: _, checked: _checked, results, advisories, ...notes } = yield* answerOf(scanned);
    const fresh = [...results, ...advisories].map((row) => this.#findingOf(row));
    const confirmed = new Set<PackageFinding>();
    const findings = fresh.map((finding) => {
      const earlier = findingFor(pkg.findings, finding);
      if (!earlier) return finding;
      confirmed.add(earlier);
      const isSame = earlier.detail === finding.detail && isOpen(earlier) && !earlier.unverifiedSince;
      return isSame ? earlier : { ...finding, foundAt: earlier.foundAt };
    });
    for (const earlier of pkg.findings) {
      if (confirmed.has(earlier) || findingFor(fresh, earlier)) continue;
      findings.push(isOpen(earlier) ? this.#unconfirmed(pkg, earlier) : earlier);
      yield;
    }
    return { pkg, findings, notes: Object.fromEntries(Object.entries(notes).filter(([, list]) => list.length > 0)) };
  }

  /**
   * Whether the package is shown not to have a flaw. Either the source that found it says so, or the snapshot has
   * no record of it and holds as much data as the last snapshot that confirmed it.
   */
  clears(pkg: KeptPackage, finding: PackageFinding): boolean {
    const { dataset } = this.snapshot;
    const verdict = verdictAlone(pkg.resolved, finding.flaw.id, { dataset, context: pkg.context });
    if (verdict.kind !== "clear") return false;
    return verdict.evidence.some(({ source }) => source === finding.detail.row.matched_by.source) ||
      !this.#hasLostData(this.lastConfirmed(finding));
  }

  lastConfirmed({ unverifiedSince }: PackageFinding): number {
    return unverifiedSince ?? (this.edit.state.judging ?? this.judging).id;
  }

  apply(judged: Judged[]): void {
    const { edit } = this;
    for (const [flaw, now] of this.signals) {
      const isKnown = edit.state.flaws.has(flaw.id);
      if (isKnown && flaw.epss === now.epss && flaw.cisa_kev === now.cisa_kev && flaw.has_exploit === now.has_exploit) {
        continue;
      }
      edit.state.flaws.set(flaw.id, Object.assign(flaw, now));
      edit.saveFlaw(flaw);
    }
    for (const { pkg, findings, notes } of judged) {
      const isChanged = pkg.judgingId === 0 || JSON.stringify(pkg.notes) !== JSON.stringify(notes);
      Object.assign(pkg, { notes, judgingId: this.judging.id });
      if (isChanged) edit.savePackage(pkg);
      edit.setFindings(pkg, findings);
    }
  }

  #findingOf(row: CveRow | AdvisoryRow): PackageFinding {
    const { slug: _slug, version: _version, epss, cisa_kev, has_exploit, ...rest } = row as CveRow;
    const id = "cve_id" in row ? row.cve_id : row.advisory_id;
    let flaw = this.edit.state.flaws.get(id) ?? this.#newFlaws.get(id);
    if (!flaw) this.#newFlaws.set(id, flaw = { id, epss: 0, cisa_kev: false, has_exploit: false });
    this.#note(flaw, { epss, cisa_kev, has_exploit });
    return { flaw, detail: this.edit.detail(rest), foundAt: this.edit.at };
  }

  /** A value that the snapshot has no data for keeps its last known value. */
  #note(flaw: Flaw, { epss = 0, cisa_kev = false, has_exploit = false }: Partial<Flaw>): void {
    if (this.signals.has(flaw)) return;
    this.signals.set(flaw, {
      id: flaw.id,
      epss: this.#lacks.includes("epss") ? flaw.epss : epss,
      cisa_kev: this.#lacks.includes("kev") ? flaw.cisa_kev : cisa_kev,
      has_exploit,
    });
  }

  #unconfirmed(pkg: KeptPackage, finding: PackageFinding): PackageFinding {
    if (this.clears(pkg, finding)) return { ...finding, closedAt: this.edit.at, unverifiedSince: undefined };
    const summary = this.snapshot.dataset.cves?.summary(finding.flaw.id);
    if (summary) this.#note(finding.flaw, summary);
    return finding.unverifiedSince ? finding : { ...finding, unverifiedSince: this.lastConfirmed(finding) };
  }

  #hasLostData(judgingId: number): boolean {
    let hasLost = this.#lostSince.get(judgingId);
    if (hasLost === undefined) {
      const before = this.edit.state.judgings.get(judgingId) ?? this.judging;
      hasLost = Object.entries(before.contents).some(([name, records]) => {
        const now = this.judging.contents[name] ?? 0;
        return records > 0 && (now === 0 || records - now > Math.max(NORMAL_LOSS.records, NORMAL_LOSS.share * records));
      });
      this.#lostSince.set(judgingId, hasLost);
    }
    return hasLost;
  }
}
