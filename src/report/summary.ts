import { printable } from "../base/mod.ts";
import type { UncheckedReason } from "../model/mod.ts";
import { endedRows } from "./end_of_life.ts";
import { withoutTriaged } from "./filters.ts";
import type { FilteredOutcome } from "./report.ts";
import { componentKey, RATINGS, ratingWord, type Row, rowsOf } from "./rows.ts";

export const REASON_WORDS: Record<UncheckedReason, string> = {
  unreadable_file: "unreadable file",
  no_data: "no data",
  version_not_comparable: "version not comparable",
  version_missing: "version missing",
  unknown_product: "in no advisory",
};

/** The one line that every format ends with. It always counts the unchecked. */
export function summaryLine(whole: FilteredOutcome): string {
  const outcome = withoutTriaged(whole);
  const { checked, unchecked, undecided = [], snapshot, filtered, triaged } = outcome;
  const findings = rowsOf(outcome);
  const knowsKev = !snapshot.lacks.includes("kev");
  const inKev = knowsKev ? `${findings.filter((finding) => finding.cisa_kev).length} in KEV` : "KEV status unknown";
  const affected = new Set(findings.map(componentKey)).size;
  const found = findings.length > 0
    ? `${count(findings.length, "finding")} in ${count(affected, "component")} (${ratingTally(findings)}; ${inKev})`
    : `No ${triaged ? "open " : ""}findings${filtered?.findings ? " pass the filter" : ""}`;
  const apart = (rows: typeof filtered, words: string): string =>
    rows?.findings ? ` ${rows.findings} ${words}${rows.cisa_kev > 0 ? ` (${rows.cisa_kev} in KEV)` : ""}.` : "";
  const hidden = apart(triaged, "triaged") + apart(filtered, "filtered out");
  const wholly = new Set(unchecked.map(componentKey));
  const inPart = undecided.filter((each) => !wholly.has(componentKey(each))).length;
  const reasons = tally(Object.values(REASON_WORDS), unchecked.map((each) => REASON_WORDS[each.reason]));
  const ended = endedRows(outcome).length;
  return printable(
    `${found}.${hidden} ${checked} checked${inPart > 0 ? ` (${inPart} only in part)` : ""}, ` +
      `${unchecked.length} unchecked${reasons && ` (${reasons})`}. ` +
      (ended > 0 ? `${ended} past END OF LIFE. ` : "") +
      `Data built ${snapshot.built_at.slice(0, 10) || "on an unknown date"}${snapshot.stale ? ", and STALE" : ""}.`,
  );
}

/** Such as `2 critical, 1 low`. */
export function ratingTally(rows: Row[]): string {
  return tally(["MALICIOUS", ...RATINGS, "NOTICE"], rows.map(ratingWord)).toLowerCase();
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

function tally(kinds: string[], items: string[]): string {
  return kinds.flatMap((kind) => {
    const number = items.filter((item) => item === kind).length;
    return number > 0 ? `${number} ${kind}` : [];
  }).join(", ");
}
