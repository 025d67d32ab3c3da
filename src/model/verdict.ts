/** What a scan gives out. */
import type { VersionRange } from "./affected.ts";
import type { Severity } from "./cve.ts";
import type { Package } from "./inventory.ts";
import type { Assumption, UncheckedCause } from "./wording/mod.ts";

/** What was searched, and what one source says. */
export interface Evidence {
  /** A source such as `nvd`, or a distribution's release. `""` if the product has no record of the vulnerability. */
  source: string;
  /** The product as that source names it. */
  name: string;
  /** The version that was compared. */
  version: string;
  /** The affected versions that hold it. Absent for a version that is listed on its own, and for one that is clear. */
  range?: VersionRange;
  /** The advisory's id, where it is not the vulnerability's. */
  advisory?: string;
  /** The source's own remark on how much the vulnerability matters. */
  note?: string;
  /** The Microsoft update that installs the fix. */
  kb?: string;
  /** What the advisory says to do. */
  remediation?: string;
  /** For a distribution's package: what it is built from, the distribution's rating, and why there is no fix. */
  sourcePackage?: string;
  distroRating?: string;
  fixState?: string;
  assumptions: Assumption[];
}

export interface Affected {
  kind: "affected";
  evidence: Evidence;
  /** The next version on the installed branch that is clear of it, or `""`. */
  fixedIn: string;
}

/** For one package and one vulnerability. It keeps "can't tell" apart from "no". */
export type Verdict =
  | Affected
  | { kind: "clear"; evidence: Evidence[] }
  /** `cause` is given where the package could not be judged at all. */
  | { kind: "undecided"; evidence: Evidence[]; cause?: UncheckedCause };

export interface Rating {
  cvss: number | null;
  severity: Severity;
}

export interface Vulnerability extends Rating {
  /** A CVE id, or an advisory's id where there is no CVE. */
  id: string;
  isCve: boolean;
  /** Other databases' ids for it. */
  aliases: string[];
  /** The CVE is unscored, and the rating is that of the advisory that matched. */
  isRatedByAdvisory: boolean;
  epss: number;
  isInKev: boolean;
  hasExploit: boolean;
  /** Given where there is no CVE record to look up. */
  summary: string;
  /** The advisory that matched reports malware, not a flaw. */
  isMalicious?: true;
  /** The advisory that matched only informs: `unmaintained`, `unsound` or `notice`. */
  notice?: string;
}

/** Its identity is the package's key and the vulnerability under any of its ids. The version is data. */
export interface Finding {
  package: Package;
  vulnerability: Vulnerability;
  evidence: Evidence;
  fixedIn: string;
}

/** Malware first, then KEV, then by EPSS, then by score. */
export function byUrgency(a: Urgency, b: Urgency): number {
  return Number(b.isMalicious ?? false) - Number(a.isMalicious ?? false) || Number(b.isInKev) - Number(a.isInKev) ||
    b.epss - a.epss || (b.cvss ?? 0) - (a.cvss ?? 0);
}

type Urgency = Pick<Vulnerability, "isMalicious" | "isInKev" | "epss" | "cvss">;
