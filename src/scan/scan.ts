import { compareValues, paced, RedoubtError, type Work } from "../base/mod.ts";
import type { Dataset } from "../dataset/mod.ts";
import { ReleaseHints } from "../match/mod.ts";
import { byUrgency, type Inventory, type Package, type UncheckedCause, type Warning } from "../model/mod.ts";
import { endingsOf } from "./end_of_life.ts";
import type { PackageResult, ScanContext } from "./package_result.ts";
import { packageScanner } from "./recent_results.ts";
import type { ScanResult } from "./result.ts";
import { warningsFor } from "./snapshot_warnings.ts";
import { Vulnerabilities } from "./vulnerabilities.ts";

/** An undecided flaw takes about this much less room in an answer than a finding does. */
const UNDECIDED_TO_A_FINDING = 20;

/** A snapshot to scan against, and what whoever relies on it must be told. */
export interface ScanData {
  dataset: Dataset;
  warnings: Warning[];
}

export interface ScanLimits {
  findings: number;
  /** Bounds the time of a scan whose packages each have thousands of flaws, and are clear of most. */
  comparisons: number;
}

/** What memory can hold. A server sets lower limits for each request. */
const DEFAULT_LIMITS: ScanLimits = { findings: 1_000_000, comparisons: Infinity };

/**
 * Judges each package of an inventory, and lets other work through meanwhile. A result past the limits is a
 * RedoubtError with the code `too_many_findings`, never a shortened list.
 */
export function scan(inventory: Inventory, data: ScanData, limits?: ScanLimits): Promise<ScanResult> {
  return paced(scanning(inventory, data, { limits }));
}

/** `hints` stand in for those of the inventory's own packages. */
export function* scanning(
  inventory: Inventory,
  { dataset, warnings }: ScanData,
  { limits = DEFAULT_LIMITS, hints }: { limits?: ScanLimits; hints?: ReleaseHints },
): Work<ScanResult> {
  const { packages } = inventory;
  const context = contextFor(dataset, hints ?? (yield* hintsOf(packages)));
  const result: ScanResult = { inventory, findings: [], undecided: [], unchecked: [], upgrades: [], warnings: [] };
  const causes: (UncheckedCause | undefined)[] = Array(packages.length);
  const warn = distinctWarnings(result.warnings);
  warningsFor(packages, warnings, context).forEach(warn);
  if (packages.length === 0) warn({ code: "no_components" });

  const scanPackage = packageScanner(dataset, context);
  const spent: ScanLimits = { findings: 0, comparisons: 0 };
  let previous: number | undefined;
  for (const position of inOrderOfName(packages)) {
    const pkg = packages[position]!;
    if (previous !== undefined && isRepeat(packages[previous]!, pkg)) {
      causes[position] = causes[previous];
      continue;
    }
    previous = position;
    const own = scanPackage(pkg);
    causes[position] = own.unchecked;
    own.warnings.forEach(warn);
    add(result, pkg, own);
    spent.findings += own.findings.length + own.undecided.length / UNDECIDED_TO_A_FINDING;
    spent.comparisons += own.cost;
    requireWithin(limits, spent);
    yield;
  }
  causes.forEach((cause, position) => cause && result.unchecked.push({ package: packages[position]!, cause }));
  result.endings = yield* endingsOf(inventory, context, Date.now());
  // The sort is stable, and packages are judged in the order of their names, so ties always fall the same way.
  result.findings.sort((a, b) => byUrgency(a.vulnerability, b.vulnerability));
  return result;
}

export function* hintsOf(packages: Package[]): Work<ReleaseHints> {
  const hints = new ReleaseHints();
  for (const pkg of packages) yield hints.add(pkg);
  return hints;
}

export function contextFor(dataset: Dataset, hints: ReleaseHints): ScanContext {
  if (!dataset.products) {
    throw new RedoubtError(
      "no_data",
      "Cannot scan: the live snapshot holds no affected products. Import one built with NVD or OSV data.",
    );
  }
  const publishedAt = (id: string): number => dataset.cves?.summary(id)?.published ?? NaN;
  return { index: dataset.products, hints, publishedAt, vulnerabilities: new Vulnerabilities(dataset) };
}

function add(result: ScanResult, pkg: Package, { findings, undecided, upgrade }: PackageResult): void {
  if (undecided.length > 0) result.undecided.push({ package: pkg, vulnerabilities: undecided });
  if (findings.length === 0) return;
  for (const finding of findings) result.findings.push(finding);
  const { to, kb, leaves } = upgrade;
  const unfixed = findings.filter(({ fixedIn }) => !fixedIn).length;
  const sourcePackage = findings.find(({ evidence }) => evidence.sourcePackage)?.evidence.sourcePackage;
  result.upgrades.push({ package: pkg, to, kb, leaves, unfixed, sourcePackage });
}

/** Warnings about the whole scan come up again for each package. Those about one package come up once. */
function distinctWarnings(warnings: Warning[]): (warning: Warning) => void {
  const seen = new Set<string>();
  return (warning) => {
    const isNew = "slug" in warning || seen.size < seen.add(JSON.stringify(warning)).size;
    if (isNew) warnings.push(warning);
  };
}

/** All the versions of a product are judged together, so that it is read from disk once. */
function inOrderOfName(packages: Package[]): number[] {
  const names = packages.map(({ source, product }) => source || product);
  return [...names.keys()].sort((a, b) =>
    compareValues(names[a]!, names[b]!) || compareValues(packages[a]!.version, packages[b]!.version)
  );
}

function isRepeat(a: Package, b: Package): boolean {
  return a.product === b.product && a.version === b.version && JSON.stringify(a.listed) === JSON.stringify(b.listed);
}

function requireWithin(limits: ScanLimits, spent: ScanLimits): void {
  const problem = spent.findings > limits.findings
    ? `The scan has more than ${limits.findings.toLocaleString("en")} findings.`
    : spent.comparisons > limits.comparisons && "The components have too many flaws to judge in one scan.";
  if (problem) throw new RedoubtError("too_many_findings", `${problem} Scan them in smaller batches.`);
}
