import type { Finding, Inventory, Package, UncheckedCause, Vulnerability, Warning } from "../model/mod.ts";

/** The flaws of a package on which no source could be compared with its version, the most urgent first. */
export interface Undecided {
  package: Package;
  vulnerabilities: Vulnerability[];
}

/** For a package with findings: the version to move to, or `""`, and how many of the findings name no fix. */
export interface Upgrade {
  package: Package;
  to: string;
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
  /** About the snapshot and the matching, each once. Those about reading the inventory are in `inventory`. */
  warnings: Warning[];
}
