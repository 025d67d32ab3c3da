/** `--only-fixed` and `--min-severity`. What they take out is counted, and a malicious package always stays. */
import type { AdvisoryRow, CveRow, Severity, Triage } from "../model/mod.ts";
import type { FilteredOutcome } from "./report.ts";
import { componentKey, isTriaged, mayReach, severityOf } from "./rows.ts";

export function onlyFixed(outcome: FilteredOutcome): FilteredOutcome {
  return keeping(outcome, ({ patched_in }) => patched_in !== "");
}

/** An unscored finding stays, since it could be of any severity. */
export function atLeast(outcome: FilteredOutcome, threshold: Severity): FilteredOutcome {
  return keeping(outcome, (row) => mayReach(severityOf(row), threshold));
}

/** Counts the triaged findings, and keeps their rows. */
export function countingTriaged(outcome: FilteredOutcome): FilteredOutcome {
  const [results, advisories] = [outcome.results.filter(isTriaged), outcome.advisories.filter(isTriaged)];
  const findings = results.length + advisories.length;
  return findings === 0 ? outcome : { ...outcome, triaged: { findings, cisa_kev: inKev(results) } };
}

/** The findings that are still open. */
export function withoutTriaged(outcome: FilteredOutcome): FilteredOutcome {
  const isOpen = (row: Triage): boolean => !isTriaged(row);
  if (outcome.results.every(isOpen) && outcome.advisories.every(isOpen)) return outcome;
  const results = outcome.results.filter(isOpen);
  const advisories = outcome.advisories.filter(isOpen);
  return { ...countingTriaged(outcome), matched_cves: results.length, results, advisories };
}

function inKev(rows: CveRow[]): number {
  return rows.filter(({ cisa_kev }) => cisa_kev).length;
}

function keeping(outcome: FilteredOutcome, isWanted: (row: CveRow | AdvisoryRow) => boolean): FilteredOutcome {
  const results = outcome.results.filter(isWanted);
  const advisories = outcome.advisories.filter((row) => row.malicious || isWanted(row));
  const components = new Set([...results, ...advisories].map(componentKey));
  const { findings = 0, cisa_kev = 0 } = outcome.filtered ?? {};
  return {
    ...outcome,
    matched_cves: results.length,
    results,
    advisories,
    upgrades: outcome.upgrades.filter((upgrade) => components.has(componentKey(upgrade))),
    filtered: {
      findings: findings + outcome.results.length - results.length + outcome.advisories.length - advisories.length,
      cisa_kev: cisa_kev + inKev(outcome.results) - inKev(results),
    },
  };
}
