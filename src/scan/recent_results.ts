/** A fleet's hosts share nearly all of their packages, so each snapshot remembers what it last said of them. */
import { LRUCache } from "lru-cache";
import type { Dataset } from "../dataset/mod.ts";
import type { ReleaseHints } from "../match/mod.ts";
import { type Package, withoutPlaces } from "../model/mod.ts";
import { type PackageResult, type ScanContext, scanPackage } from "./package_result.ts";

/** Each package and each flaw counts as one, and takes about a kilobyte. */
const MAX_SIZE = 40_000;
const CHARACTERS_A_UNIT = 200;

interface Entry {
  context: string;
  /** Undefined once it has left the cache. */
  result?: PackageResult;
}

interface Recent {
  byText: LRUCache<string, Entry>;
  /** A server has one `Package` for a component that is sent again, and finding it by text takes a fifth of a scan. */
  byPackage: WeakMap<Package, Entry>;
}

const recents = new WeakMap<Dataset, Recent>();

/** For each package, a text that holds all that its verdicts take from these hints. A library's take nothing. */
export function contextIn(hints: ReleaseHints): (pkg: Package) => string {
  const context = hints.toString();
  return ({ key }) => key.kind === "library" ? "" : context;
}

/** Gives what {@link scanPackage} gives, for the packages of one inventory. */
export function packageScanner(dataset: Dataset, scanContext: ScanContext): (pkg: Package) => PackageResult {
  const { byText, byPackage } = recents.get(dataset) ?? recents.set(dataset, newRecent()).get(dataset)!;
  const contextFor = contextIn(scanContext.hints);
  const lookUp = (pkg: Package, context: string): PackageResult => {
    const listed = withoutPlaces(pkg.listed);
    const key = context + JSON.stringify(listed);
    const entry = byText.get(key) ?? { context };
    byPackage.set(pkg, entry);
    if (entry.result) return entry.result;
    // The findings keep their package in memory, and its places may be many.
    const hasPlaces = pkg.bomRefs.length + pkg.locations.length + pkg.hosts.length > 0;
    const bare = hasPlaces ? { ...pkg, bomRefs: [], locations: [], hosts: [], listed } : pkg;
    const result = scanPackage(bare, scanContext), size = sizeOf(result, key);
    if (size <= MAX_SIZE) byText.set(key, Object.assign(entry, { result }), { size });
    return result;
  };
  return (pkg) => {
    const shared = pkg.unplaced ?? pkg, context = contextFor(pkg), known = byPackage.get(shared);
    const result = known?.result && known.context === context ? known.result : lookUp(shared, context);
    if (result.findings.length === 0) return result;
    const findings = result.findings
      .map(({ vulnerability, evidence, fixedIn }) => ({ package: pkg, vulnerability, evidence, fixedIn }));
    return { ...result, findings };
  };
}

function newRecent(): Recent {
  const byText = new LRUCache<string, Entry>({ maxSize: MAX_SIZE, dispose: (entry) => entry.result = undefined });
  return { byText, byPackage: new WeakMap() };
}

function sizeOf({ findings, undecided, warnings }: PackageResult, key: string): number {
  const warned = warnings.reduce((sum, each) => sum + ("flaws" in each ? each.flaws.length : 1), 0);
  return Math.ceil(key.length / CHARACTERS_A_UNIT) + findings.length + undecided.length + warned;
}
