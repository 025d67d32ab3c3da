import { InvalidArgumentError } from "commander";
import type { ScanOutcome } from "../model/mod.ts";
import { SEVERITIES, type Severity } from "../model/mod.ts";
import { count, rowsOf, severityOf } from "./rows.ts";

/** Each condition gives the reasons why an outcome meets it. */
const TESTS = {
  critical: atLeast("CRITICAL"),
  high: atLeast("HIGH"),
  medium: atLeast("MEDIUM"),
  low: atLeast("LOW"),
  kev: ({ results, undecided = [], snapshot }: ScanOutcome) => [
    ...snapshot.lacks.includes("kev") ? ["the snapshot holds no KEV data, so any flaw could be in KEV"] : [],
    ...counted(results.filter((finding) => finding.cisa_kev), "finding", " in KEV"),
    ...counted(undecided.filter((each) => each.cisa_kev), "component", " with a flaw in KEV that could not be judged"),
  ],
  any: ({ results, advisories }: ScanOutcome) => counted([...results, ...advisories], "finding"),
  unchecked: ({ unchecked, undecided = [] }: ScanOutcome) => [
    ...counted(unchecked, "unchecked component"),
    ...counted(undecided, "component", " checked only in part"),
  ],
  stale: ({ snapshot }: ScanOutcome) => snapshot.stale ? ["the data is stale"] : [],
};

export type Condition = keyof typeof TESTS;
export const CONDITIONS = Object.keys(TESTS) as Condition[];

/** Reads one `--fail-on`, which may be repeated and may hold several conditions between commas. */
export function parseConditions(text: string, previous: Condition[] = []): Condition[] {
  const conditions = text.split(",").map((word) => CONDITIONS.find((known) => known === word.trim().toLowerCase()));
  if (conditions.includes(undefined)) throw new InvalidArgumentError(`Give one or more of ${CONDITIONS.join(", ")}.`);
  return [...previous, ...conditions as Condition[]];
}

/** Why the outcome meets the conditions. A scan that could check nothing meets them all, since it proves nothing. */
export function failures(outcome: ScanOutcome, conditions: Condition[]): string[] {
  const reasons = new Set(conditions.flatMap((condition) => TESTS[condition](outcome)));
  if (conditions.length > 0 && outcome.checked === 0) reasons.add("no component could be checked");
  return [...reasons];
}

function atLeast(threshold: Severity): (outcome: ScanOutcome) => string[] {
  const severe: string[] = SEVERITIES.slice(0, SEVERITIES.indexOf(threshold) + 1);
  const words = ` rated ${threshold.toLowerCase()}${severe.length > 1 ? " or above" : ""}`;
  return (outcome) => {
    const severities = rowsOf(outcome).map(severityOf);
    return [
      ...counted(severities.filter((severity) => severe.includes(severity)), "finding", words),
      ...counted(
        severities.filter((severity) => severity === "UNSCORED"),
        "unscored finding",
        " that could be as severe",
      ),
    ];
  };
}

function counted(items: unknown[], noun: string, rest = ""): string[] {
  return items.length > 0 ? [count(items.length, noun) + rest] : [];
}
