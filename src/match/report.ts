/** Gathers the judgements of a scan into its answer. */
import { RedoubtError } from "../base/mod.ts";
import type { CveSummary, Dataset } from "../dataset/mod.ts";
import {
  type AdvisoryFinding,
  type Component,
  cveRank,
  type Finding,
  type ScanResponse,
  SEVERITIES,
  type Unchecked,
  type Undecided,
  type Upgrade,
} from "../model/mod.ts";
import { explain } from "./explain.ts";
import type { Judgement, Match } from "./judge.ts";
import { type Failure, quoted } from "./subject.ts";

const MAX_FINDINGS = 200_000;
/** An undecided id takes about this much less room in the answer than a finding does. */
const IDS_TO_A_FINDING = 20;
const MAX_WARNINGS = 100;
const MAX_IDS_IN_MESSAGE = 10;
const NO_RECORD: CveSummary = {
  cvss: null,
  epss: 0,
  cisa_kev: false,
  has_exploit: false,
  severity: "NONE",
  rejected: false,
};

type Urgency = Pick<CveSummary, "cisa_kev" | "epss" | "cvss">;

interface Echo {
  slug: string;
  version: string;
}

export class Report {
  readonly #results: Finding[] = [];
  readonly #advisories: AdvisoryFinding[] = [];
  readonly #unchecked: [position: number, Unchecked][] = [];
  readonly #upgrades = new Map<string, Upgrade>();
  readonly #undecided = new Map<string, Undecided>();
  readonly #warnings = new Set<string>();
  /** The flaws already listed for each slug and version, on which clients join. */
  readonly #listed = new Map<string, Set<string>>();
  readonly #summaries = new Map<string, CveSummary>();
  #size = 0;

  constructor(readonly dataset: Dataset, readonly components: Component[]) {}

  warn(message: string): void {
    this.#warnings.add(message);
  }

  fail(position: number, { reason, message }: Failure): void {
    const component = this.components[position]!;
    const { slug, version } = echoOf(component);
    this.#unchecked.push([position, {
      slug,
      version,
      vendor: component.vendor,
      product: component.product,
      reason,
      message,
    }]);
  }

  /** A component counts as checked unless most of its product's flaws could not be judged. */
  add(position: number, judgement: Judgement): void {
    const echo = echoOf(this.components[position]!);
    const { matches, undecided, decided, isComparable } = judgement;
    if (matches.length > 0) this.#addMatches(echo, judgement);
    if (undecided.length === 0) return;
    if (!isComparable) {
      const message = `The version ${
        quoted(echo.version)
      } can't be compared with those in the advisories. Send a plain release number.`;
      return this.fail(position, { reason: "version_not_comparable", message });
    }
    const ids = this.#addUndecided(echo, undecided);

    const problem = `${undecided.length} of its ${undecided.length + decided} flaws could not be judged, because ` +
      `their records give no versions that can be compared: ${this.#listOf(ids)}.`;
    if (undecided.length > decided) this.fail(position, { reason: "version_not_comparable", message: problem });
    else this.warn(`${quoted(echo.slug)} ${quoted(echo.version)}: ${problem}`);
  }

  addHearsay(position: number, flaws: string[]): void {
    if (flaws.length === 0) return;
    const { slug, version } = echoOf(this.components[position]!);
    const cause =
      "may have flaws that its ecosystem's advisories don't name, going by the CPE data of a product of its name";
    this.warn(`${quoted(slug)} ${quoted(version)} ${cause}: ${this.#listOf(this.#byUrgency(flaws))}.`);
  }

  finish(): ScanResponse {
    const warnings = [...this.#warnings].sort(byGenerality);
    const more = warnings.splice(MAX_WARNINGS).length;
    if (more > 0) warnings.push(`${more} more warnings were left out. Scan fewer components at a time to see them.`);
    const severity = (finding: AdvisoryFinding): number => SEVERITIES.indexOf(finding.severity);
    return {
      matched_cves: this.#results.length,
      checked: this.components.length - this.#unchecked.length,
      results: this.#results.sort(byUrgency),
      advisories: this.#advisories.sort((a, b) => severity(a) - severity(b)),
      unchecked: this.#unchecked.sort(([a], [b]) => a - b).map(([, entry]) => entry),
      ...this.#undecided.size > 0 && { undecided: [...this.#undecided.values()] },
      upgrades: [...this.#upgrades.values()],
      warnings,
    };
  }

  #addMatches({ slug, version }: Echo, { matches, upgrade }: Judgement): void {
    const key = keyOf({ slug, version });
    const listed = this.#listed.get(key) ?? new Set<string>();
    this.#listed.set(key, listed);
    const total = this.#upgrades.get(key) ?? { slug, version, upgrade_to: "", unfixed: 0 };
    this.#upgrades.set(key, total);
    total.upgrade_to ||= upgrade;

    for (const match of matches) {
      const { flaw, fix: patched_in } = match;
      if (listed.has(flaw)) continue;
      listed.add(flaw);
      if (cveRank(flaw) !== undefined) {
        const { cvss, epss, cisa_kev, has_exploit, severity } = this.#summary(flaw);
        const matched_by = explain(match);
        const finding: Finding = {
          slug,
          version,
          cve_id: flaw,
          cvss,
          patched_in,
          epss,
          cisa_kev,
          has_exploit,
          severity,
          matched_by,
        };
        const rating = cvss === null ? this.dataset.products!.advisory(match.rule.id) : undefined;
        if (rating) finding.advisory_rating = { cvss: rating.cvss, severity: rating.severity };
        this.#results.push(finding);
      } else {
        if (this.#isListedUnderAlias(flaw, matches)) continue;
        const { summary = "", cvss = null, severity = "NONE" } = this.dataset.products!.advisory(flaw) ?? {};
        this.#advisories.push({
          slug,
          version,
          advisory_id: flaw,
          summary,
          cvss,
          severity,
          patched_in,
          matched_by: explain(match),
        });
      }
      if (patched_in === "") total.unfixed++;
      this.#grow(1);
    }
  }

  /** Returns all the ids that are now listed for the component. */
  #addUndecided(echo: Echo, flaws: string[]): string[] {
    const earlier = this.#undecided.get(keyOf(echo))?.ids ?? [];
    const all = new Set([...earlier, ...flaws]);
    if (all.size === earlier.length) return earlier;
    const ids = this.#byUrgency([...all]);
    this.#undecided.set(keyOf(echo), { ...echo, ids, cisa_kev: this.#summary(ids[0]!).cisa_kev });
    this.#grow((ids.length - earlier.length) / IDS_TO_A_FINDING);
    return ids;
  }

  #grow(findings: number): void {
    if ((this.#size += findings) <= MAX_FINDINGS) return;
    const limit = MAX_FINDINGS.toLocaleString("en");
    throw new RedoubtError(
      "too_many_findings",
      `The scan has more than ${limit} findings. Send the components in smaller batches.`,
    );
  }

  /** Two databases' advisories for one flaw make one finding: the one with a CVE, else the first by id. */
  #isListedUnderAlias(id: string, matches: Match[]): boolean {
    const index = this.dataset.products!;
    const aliases = index.advisory(id)?.aliases ?? [];
    return aliases.length > 0 &&
      matches.some(({ flaw, rule }) =>
        aliases.includes(rule.id) && (flaw !== rule.id || flaw < id || !index.advisory(flaw)?.aliases?.includes(id))
      );
  }

  #summary(id: string): CveSummary {
    let summary = this.#summaries.get(id);
    if (!summary) this.#summaries.set(id, summary = this.dataset.cves?.summary(id) ?? NO_RECORD);
    return summary;
  }

  #byUrgency(flaws: string[]): string[] {
    return flaws.map((id) => ({ id, summary: this.#summary(id) })).sort((a, b) => byUrgency(a.summary, b.summary)).map((
      { id },
    ) => id);
  }

  #listOf(flaws: string[]): string {
    const shown = flaws.slice(0, MAX_IDS_IN_MESSAGE).map((id) => this.#summary(id).cisa_kev ? `${id} (KEV)` : id);
    return shown.join(", ") + (flaws.length > shown.length ? ` and ${flaws.length - shown.length} more` : "");
  }
}

function keyOf({ slug, version }: Echo): string {
  return `${slug.length}:${slug}${version}`;
}

function echoOf({ slug, product, version = "" }: Component): Echo {
  return { slug: slug ?? product, version };
}

/** The sort is stable, and components are judged in the order of their names, so ties always fall the same way. */
function byUrgency(a: Urgency, b: Urgency): number {
  return Number(b.cisa_kev) - Number(a.cisa_kev) || b.epss - a.epss || (b.cvss ?? 0) - (a.cvss ?? 0);
}

/** Warnings about one component open with its name, in quotes. Those about the whole scan must not be the ones cut. */
function byGenerality(a: string, b: string): number {
  return Number(a.startsWith('"')) - Number(b.startsWith('"'));
}
