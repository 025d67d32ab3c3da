import type { Finding, Inventory, Package, UncheckedCause, Vulnerability, Warning } from "../model/mod.ts";
import type { Ending } from "./end_of_life.ts";

/** The flaws of a package on which no source could be compared with its version, the most urgent first. */
export interface Undecided {
  package: Package;
  vulnerabilities: Vulnerability[];
}

/** For a package with findings: the version to move to, or `""`, and how many of the findings name no fix. */
export interface Upgrade {
  package: Package;
  to: string;
  /** The Microsoft update that installs it. */
  kb?: string;
  /** What a distribution builds the package from. */
  sourcePackage?: string;
  unfixed: number;
  /** The ids of the flaws that a scan of that version finds, the most urgent first. */
  leaves: string[];
}

export interface ScanResult {
  inventory: Inventory;
  /** The most urgent first. */
  findings: Finding[];
  undecided: Undecided[];
  /** In the inventory's order. */
  unchecked: { package: Package; cause: UncheckedCause }[];
  upgrades: Upgrade[];
  /** Undefined if the snapshot has no end-of-life dates. */
  endings?: Ending[];
  /** About the snapshot and the matching, each once. Those about reading the inventory are in `inventory`. */
  warnings: Warning[];
}
