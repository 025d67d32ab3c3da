/** A fleet's hosts share nearly all of their packages, so each snapshot remembers what it last said of them. */
import { LRUCache } from "lru-cache";
import type { Dataset } from "../dataset/mod.ts";
import type { ReleaseHints } from "../match/mod.ts";
import { type Package, withoutPlaces } from "../model/mod.ts";
import { type PackageResult, type ScanContext, scanPackage } from "./package_result.ts";

/** Each package and each flaw counts as one, and takes about half a kilobyte. */
const MAX_SIZE = 40_000;
const CHARACTERS_A_UNIT = 200;

const caches = new WeakMap<Dataset, LRUCache<string, PackageResult>>();

/** For each package, a text that holds all that its verdicts take from these hints. A library's take nothing. */
export function contextIn(hints: ReleaseHints): (pkg: Package) => string {
  const context = hints.toString();
  return ({ key }) => key.kind === "library" ? "" : context;
}

/** Gives what {@link scanPackage} gives, for the packages of one inventory. */
export function packageScanner(dataset: Dataset, context: ScanContext): (pkg: Package) => PackageResult {
  const cache = caches.get(dataset) ??
    caches.set(dataset, new LRUCache({ maxSize: MAX_SIZE, sizeCalculation })).get(dataset)!;
  const contextFor = contextIn(context.hints);
  return (pkg) => {
    const listed = withoutPlaces(pkg.listed);
    const key = contextFor(pkg) + JSON.stringify(listed);
    let result = cache.get(key);
    if (!result) {
      // A copy is judged, because a name that was cut from a large upload would keep all of that in memory.
      const copy = JSON.parse(JSON.stringify({ ...pkg, bomRefs: [], locations: [], hosts: [], listed }));
      cache.set(key, result = scanPackage(copy, context));
    }
    if (result.findings.length === 0) return result;
    return { ...result, findings: result.findings.map((finding) => ({ ...finding, package: pkg })) };
  };
}

function sizeCalculation({ findings, undecided, warnings }: PackageResult, key: string): number {
  const warned = warnings.reduce((sum, each) => sum + (each.code === "unconfirmed_flaws" ? each.flaws.length : 1), 0);
  return Math.ceil(key.length / CHARACTERS_A_UNIT) + findings.length + undecided.length + warned;
}
