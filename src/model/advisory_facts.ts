import type { Statement } from "./affected.ts";
import type { Severity } from "./cve.ts";
import type { Description } from "./facts.ts";
import type { Lifecycle } from "./lifecycle.ts";

/** A row of the `advisory` table: its own rating and, if it has no CVE id, what else a finding shows. */
export interface StoredAdvisory {
  summary?: string;
  cvss: number | null;
  severity: Severity;
  /** Other databases' ids for the same flaw. */
  aliases?: string[];
  malicious?: true;
  /** RustSec's kind of informational advisory: `unmaintained`, `unsound` or `notice`. */
  notice?: string;
}

/** OpenSSF's reports of malicious packages. */
export function isMalwareReport(id: string): boolean {
  return id.startsWith("MAL-");
}

/** An OSV record, or what one release's secdb says of one package and flaw. A withdrawn one has no statements. */
export interface Advisory {
  id: string;
  statements: Statement[];
  /** Only where it is about one flaw, so not in an erratum. */
  description?: Description;

  details?: StoredAdvisory;
  /** The binary packages that it names for its source packages. */
  binaries?: BinaryPackage[];
}

/** A distribution's binary package. The two versions are given where they differ. */
export interface BinaryPackage {
  distro: string;
  name: string;
  source: string;
  version?: string;
  source_version?: string;
}

/**
 * A component named `vendor` and `product` is also looked up as `to_vendor` and `to_product`. With both products `""`
 * it holds for every product of the vendor. `to_vendor` is anything that a scan may send, such as `npm`.
 */
export interface Alias {
  vendor: string;
  product: string;
  to_vendor: string;
  to_product: string;
}

/** How much data a snapshot has on an ecosystem or release: statements in records of one flaw, and in errata. */
export interface Coverage {
  records: number;
  errata: number;
  /** Reports of malware, which say nothing of how well flaws are covered. */
  malicious?: number;
}

/** The kinds of fact that advisory sources give. */
export interface AdvisoryFacts {
  advisory: Advisory;
  /** Anchore's CPE configurations for one CVE. */
  cpe_override: { statements: Statement[]; description: Description };
  binary_package: BinaryPackage;
  alias: Alias;
  /** The ids of the documents that a file shows a publisher to have issued, and of those that it is. */
  documents: { space: string; published: string[]; held: string[] };
  lifecycle: Lifecycle;
}
