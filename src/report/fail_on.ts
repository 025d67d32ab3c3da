/** The gates of `--fail-on`. What could not be judged fails them too, since it might have. */
import type { ScanOutcome, Severity, UndecidedRow } from "../model/mod.ts";
import { endedRows } from "./end_of_life.ts";
import { mayReach, rowsOf, severityOf } from "./rows.ts";
import { count, REASON_WORDS } from "./summary.ts";

interface Gate {
  /** The reasons why an outcome meets it. */
  met(outcome: ScanOutcome): string[];
  /** Whether a component's undecided flaws would meet it, and the words for one that would. */
  undecided?: [wouldMeet: (row: UndecidedRow) => boolean, flaw: string];
}

const GATES = {
  critical: atLeast("CRITICAL"),
  high: atLeast("HIGH"),
  medium: atLeast("MEDIUM"),
  low: atLeast("LOW"),
  kev: {
    met: (outcome) => [
      ...malicious(outcome),
      ...outcome.snapshot.lacks.includes("kev") ? ["the snapshot holds no KEV data, so any flaw could be in KEV"] : [],
      ...counted(outcome.results.filter((finding) => finding.cisa_kev), "finding", " in KEV"),
    ],
    undecided: [({ cisa_kev }) => cisa_kev, "a flaw in KEV"],
  },
  any: {
    met: ({ results, advisories }) => counted([...results, ...advisories], "finding"),
    undecided: [() => true, "a flaw"],
  },
  unchecked: {
    met: ({ unchecked, undecided = [] }) => [
      ...counted(unchecked, "unchecked component"),
      ...counted(undecided, "component", " checked only in part"),
    ],
  },
  eol: {
    met: (outcome) =>
      outcome.end_of_life
        ? counted(endedRows(outcome), "component", " past its end of life")
        : ["the snapshot holds no end-of-life dates, so any component could have ended"],
  },
  stale: { met: ({ snapshot }) => snapshot.stale ? ["the data is stale"] : [] },
} satisfies Record<string, Gate>;

export type Condition = keyof typeof GATES;
export const CONDITIONS = Object.keys(GATES) as Condition[];

/** Why the outcome meets the conditions. A scan that could check nothing meets them all, since it proves nothing. */
export function failures(outcome: ScanOutcome, conditions: Condition[], { allowUnchecked = false } = {}): string[] {
  if (conditions.length === 0) return [];
  const gates: Gate[] = conditions.map((condition) => GATES[condition]);
  const reasons = gates.flatMap((gate) => gate.met(outcome));
  if (!allowUnchecked) {
    reasons.push(...gates.flatMap((gate) => undecidedFlaws(outcome, gate)));
    if (!conditions.includes("unchecked")) reasons.push(...unjudged(outcome));
  }
  if (outcome.checked === 0) reasons.push("no component could be checked");
  return [...new Set(reasons)];
}

function undecidedFlaws({ undecided = [] }: ScanOutcome, gate: Gate): string[] {
  if (!gate.undecided) return [];
  const [wouldMeet, flaw] = gate.undecided;
  return counted(undecided.filter(wouldMeet), "component", ` with ${flaw} that could not be judged`);
}

/** A name that no record has is left to `--fail-on unchecked`: most of a site's own software is in no advisory. */
function unjudged({ unchecked }: ScanOutcome): string[] {
  return Object.entries(REASON_WORDS).filter(([reason]) => reason !== "unknown_product").flatMap(([reason, words]) =>
    counted(unchecked.filter((each) => each.reason === reason), "unchecked component", ` (${words})`)
  );
}

function atLeast(threshold: Severity): Gate {
  const words = `rated ${threshold.toLowerCase()}${threshold === "CRITICAL" ? "" : " or above"}`;
  return {
    met(outcome): string[] {
      // A notice, such as "unmaintained", is not a flaw, so its lack of a score does not fail a gate.
      const ratings = rowsOf(outcome).filter((row) => !row.malicious && !(row.notice && row.cvss === null))
        .map(severityOf).filter((rating) => mayReach(rating, threshold));
      return [
        ...malicious(outcome),
        ...counted(ratings.filter((rating) => rating !== "UNSCORED"), "finding", ` ${words}`),
        ...counted(ratings.filter((rating) => rating === "UNSCORED"), "unscored finding", " that could be as severe"),
      ];
    },
    undecided: [
      ({ severities = { UNSCORED: 1 } }) => Object.keys(severities).some((rating) => mayReach(rating, threshold)),
      `a flaw, unscored or ${words},`,
    ],
  };
}

function malicious({ advisories }: ScanOutcome): string[] {
  return counted(advisories.filter((row) => row.malicious), "finding", " of a malicious package");
}

function counted(items: unknown[], noun: string, rest = ""): string[] {
  return items.length > 0 ? [count(items.length, noun) + rest] : [];
}
