/** The databases that publish OSV records, and their words for severity. */
import type { Severity, SourceInfo } from "../../model/mod.ts";

const SEVERITY_WORDS = new Map<string, Severity>([
  ["critical", "CRITICAL"],
  ["high", "HIGH"],
  ["important", "HIGH"],
  ["moderate", "MEDIUM"],
  ["medium", "MEDIUM"],
  ["low", "LOW"],
  ["negligible", "LOW"],
]);

/** Small databases may rightly publish nothing for months. */
const QUIET_DATABASES = ["osv", "pypa", "rustsec"];
const source = (id: string, title: string, licence: string, credit: string): SourceInfo => (
  { id, title, licence, credit, max_age_days: QUIET_DATABASES.includes(id) ? 180 : 30 }
);
export const OTHER = source(
  "osv",
  "Other OSV advisories",
  "As each record states",
  "OSV and its contributing databases",
);
const NOT_STATED = "None stated";
/** Its terms ask for this name and a link. */
const RED_HAT_CREDIT = "Red Hat, Inc., https://access.redhat.com/security/data";
export const RED_HAT = source("redhat", "Red Hat errata", "CC-BY-4.0", RED_HAT_CREDIT);
export const SUSE = source("suse", "SUSE and openSUSE updates", "CC-BY-4.0", "SUSE");
export const UBUNTU = source("ubuntu", "Ubuntu security notices", "CC-BY-SA-4.0", "Canonical");
export const MALWARE = source(
  "openssf-malicious",
  "OpenSSF malicious packages",
  "Apache-2.0",
  "OpenSSF, and the finders that each report names",
);

/** The databases that publish in this format, by the start of their ids. */
const DATABASES: [RegExp, SourceInfo][] = [
  [/^GHSA-/, source("ghsa", "GitHub Advisory Database", "CC-BY-4.0", "GitHub")],
  [/^GO-/, source("go-vulndb", "Go Vulnerability Database", "CC-BY-4.0", "The Go Authors")],
  [/^RUSTSEC-/, source("rustsec", "RustSec Advisory Database", "CC0-1.0, unless a record says otherwise", "RustSec")],
  [/^PYSEC-/, source("pypa", "Python Packaging Advisory Database", "CC-BY-4.0", "PyPA")],
  [/^(?:DSA|DLA|DTSA|DEBIAN)-/, source("debian", "Debian security advisories", NOT_STATED, "Debian Security Tracker")],
  [/^ALPINE-/, source("alpine", "Alpine's CVE records", "CC-BY-SA-4.0", "Alpine Linux, through OSV")],
  [/^CVE-/, source("osv-cve", "Distributions' CVE records", NOT_STATED, "Debian and Alpine, through OSV")],
  [/^AL[SBE]A-/, source("almalinux", "AlmaLinux errata", "MIT", "AlmaLinux OS")],
  [/^RH[SBE]A-/, RED_HAT],
  [/^R[LX][SBE]A-/, source("rocky", "Rocky Linux errata", "BSD", "Rocky Enterprise Software Foundation")],
  [/^(?:USN|LSN|UBUNTU)-/, UBUNTU],
  [/^(?:open)?SUSE-/, SUSE],
  [/^MAL-/, MALWARE],
];

export function databaseOf(id: string): SourceInfo {
  return DATABASES.find(([prefix]) => prefix.test(id))?.[1] ?? OTHER;
}

export function severityOfWord(word: string): Severity | undefined {
  return SEVERITY_WORDS.get(word.toLowerCase());
}
