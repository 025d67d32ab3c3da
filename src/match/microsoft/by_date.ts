/** Flaws of Windows for which no source names a build, as where the snapshot lacks Microsoft's month. */
import { productKey, VENDOR_SPACE } from "../../model/mod.ts";
import { compareNumbers } from "../../naming/mod.ts";
import type { Candidate, Identified, MatchContext } from "../candidate.ts";
import type { Rule } from "../claims.ts";
import { mapClaims } from "../rows.ts";
import { rulesOfProduct } from "../rules.ts";

const WINDOWS = productKey({ space: VENDOR_SPACE, vendor: "Microsoft", product: "Windows" });

/** Microsoft may publish a flaw, with a workaround, a few months before its fix. */
const MARGIN_MS = 120 * 86_400_000;

/**
 * Updates are cumulative, so a build has the fixes of the flaws from well before its last one. A flaw that only KEV has,
 * and that it listed later, is undecided.
 */
export function datedByUpdate(
  candidates: Candidate[],
  { index, publishedAt }: MatchContext,
): Pick<Identified, "candidates" | "doubtful"> {
  const [own, ...others] = candidates as [Candidate, ...Candidate[]];
  const month = lastUpdate(own);
  const known = candidates.map(rulesOfProduct);
  const rows = mapClaims(index.rows(WINDOWS) ?? [], (claim, id) => {
    const isOpen = claim.source === "kev" && claim.words && (claim.added ?? "9").slice(0, "YYYY-MM".length) > month;
    return isOpen && !known.some((flaws) => flaws.has(id)) ? claim : undefined;
  });
  const fixedBy = Date.parse(month) - MARGIN_MS;
  const isFixed = ({ id, isRecord, spans }: Rule): boolean =>
    isRecord && spans.every(({ high }) => !high) && (publishedAt?.(id) ?? NaN) < fixedBy;
  const dated = (each: Candidate): Candidate => ({
    ...each,
    narrow: (rules, flaw) => (each.narrow?.(rules, flaw) ?? rules).filter((rule) => !isFixed(rule)),
  });
  return {
    candidates: month ? [own, ...others.map(dated)] : candidates,
    doubtful: rows.length > 0 ? [{ ...own, key: WINDOWS, rows, narrow: undefined }] : [],
  };
}

/** The month of the newest fix that the build has, or `""`. */
function lastUpdate({ rows, version }: Candidate): string {
  const numbers = (text: string): number[] => text.split(".").map(Number);
  const installed = numbers(version);
  let month = "";
  for (const [, claims] of rows) {
    for (const { released = "", ranges } of claims) {
      if (released <= month || !ranges) continue;
      if (ranges.every(({ fixed }) => fixed && compareNumbers(numbers(fixed), installed) <= 0)) month = released;
    }
  }
  return month;
}
