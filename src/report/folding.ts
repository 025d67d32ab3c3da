/** What a short report leaves out, so that the urgent is not buried. */
import { groupBy } from "../base/mod.ts";
import type { Row } from "./rows.ts";

const KERNEL_SOURCE = /^(?:linux|kernel)(?:$|-)/;
/** These are built from the kernel's source, and hold none of the code that runs as the kernel. */
const HEADERS_AND_TOOLS =
  /^(?:linux|kernel)-(?:.*-)?(?:libc-dev|headers|devel|kbuild|compiler|config|source|docs?|tools|perf|cpupower|macros)\b|^(?:python3?-)?perf$|^(?:bpftool|usbip|rtla|hyperv-daemons|libcpupower.*)$/;

/** Each with the words that complete "12 findings ...". The first that fits a finding counts. */
const FOLDS: [words: string, fits: (row: Row) => boolean][] = [
  ["of the kernel, on its headers and tools", isKernelFlawOnTools],
  ["that the distribution rates unimportant", (row) => !isUrgent(row) && isUnimportant(row)],
  ["with no fix", (row) => !isUrgent(row) && row.patched_in === ""],
];

export interface Folded {
  words: string;
  rows: Row[];
}

export function isUrgent({ malicious, cisa_kev }: Row): boolean {
  return !!malicious || !!cisa_kev;
}

/** Splits findings into those to act on, and those that are only counted. */
export function fold(rows: Row[]): { shown: Row[]; folded: Folded[] } {
  const shown: Row[] = [];
  const folded = FOLDS.map(([words]): Folded => ({ words, rows: [] }));
  for (const row of rows) (folded[FOLDS.findIndex(([, fits]) => fits(row))]?.rows ?? shown).push(row);
  return { shown, folded: folded.filter(({ rows }) => rows.length > 0) };
}

/** The findings of each source package at each version. Its binary packages share their flaws and their upgrade. */
export function bySourcePackage(rows: Row[]): Row[][] {
  const groups = groupBy(
    rows,
    ({ source_package, slug, version, package: name, matched_by, upgrade }) =>
      JSON.stringify(
        source_package ? [matched_by.source, source_package, upgrade?.upgrade_to] : [slug, version, name, null],
      ),
  );
  return [...groups.values()];
}

function isKernelFlawOnTools({ source_package = "", slug }: Row): boolean {
  return KERNEL_SOURCE.test(source_package) && HEADERS_AND_TOOLS.test(slug);
}

function isUnimportant({ distro_rating = "" }: Row): boolean {
  return /^(?:unimportant|negligible)$/i.test(distro_rating);
}
