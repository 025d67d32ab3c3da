/** `--only-fixed` and `--min-severity`. What they take out is counted, and a malicious package always stays. */
import type { AdvisoryRow, CveRow, Severity } from "../model/mod.ts";
import type { FilteredOutcome } from "./report.ts";
import { componentKey, mayReach, severityOf } from "./rows.ts";

export function onlyFixed(outcome: FilteredOutcome): FilteredOutcome {
  return keeping(outcome, ({ patched_in }) => patched_in !== "");
}

/** An unscored finding stays, since it could be of any severity. */
export function atLeast(outcome: FilteredOutcome, threshold: Severity): FilteredOutcome {
  return keeping(outcome, (row) => mayReach(severityOf(row), threshold));
}

function keeping(outcome: FilteredOutcome, isWanted: (row: CveRow | AdvisoryRow) => boolean): FilteredOutcome {
  const results = outcome.results.filter(isWanted);
  const advisories = outcome.advisories.filter((row) => row.malicious || isWanted(row));
  const components = new Set([...results, ...advisories].map(componentKey));
  const inKev = (rows: CveRow[]): number => rows.filter(({ cisa_kev }) => cisa_kev).length;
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
