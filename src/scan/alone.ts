/** Scans one package apart from its inventory, with the same result. Kept systems judge each distinct package once. */
import { memoize, type Work } from "../base/mod.ts";
import type { Dataset } from "../dataset/mod.ts";
import { ReleaseHints, verdictOn } from "../match/mod.ts";
import type { Inventory, Package, UncheckedCause, Verdict } from "../model/mod.ts";
import { contextIn } from "./recent_results.ts";
import type { ScanResult } from "./result.ts";
import { contextFor, hintsOf, scanning } from "./scan.ts";

const NO_PRODUCTS: UncheckedCause = { reason: "no_data", code: "products" };

interface Alone {
  dataset: Dataset;
  /** From {@link contextOf}. */
  context: string;
}

const hintsIn = memoize((context: string) => context ? ReleaseHints.parse(context) : new ReleaseHints(), 1000);

/** For each package of an inventory, a text that holds all that its verdicts take from the other packages. */
export function* contextOf(packages: Package[]): Work<(pkg: Package) => string> {
  return contextIn(yield* hintsOf(packages));
}

export function* scanAlone(pkg: Package, { dataset, context }: Alone): Work<ScanResult> {
  const inventory: Inventory = { packages: [pkg], unread: [], warnings: [] };
  if (dataset.products) return yield* scanning(inventory, { dataset, warnings: [] }, { hints: hintsIn(context) });
  const unchecked = [{ package: pkg, cause: NO_PRODUCTS }];
  return { inventory, findings: [], undecided: [], unchecked, upgrades: [], warnings: [] };
}

export function verdictAlone(pkg: Package, id: string, { dataset, context }: Alone): Verdict {
  if (!dataset.products) return { kind: "undecided", evidence: [], cause: NO_PRODUCTS };
  return verdictOn(pkg, id, contextFor(dataset, hintsIn(context)));
}
