/** Warnings, causes and assumptions travel as a code and its values. They get their words here, and only here. */
import { ASSUMPTIONS } from "./assumptions.ts";
import { type Coded, wordsFrom } from "./coded.ts";
import { INVENTORY_WARNINGS } from "./inventory_warnings.ts";
import { PUBLISHER_WARNINGS } from "./publishers.ts";
import { SCAN_WARNINGS } from "./scan_warnings.ts";
import { SNAPSHOT_WARNINGS } from "./snapshot_warnings.ts";
import { UNCHECKED_CAUSES } from "./unchecked_causes.ts";

export { some } from "./coded.ts";
export { yearsInWords } from "./snapshot_warnings.ts";

const WARNINGS = { ...SNAPSHOT_WARNINGS, ...INVENTORY_WARNINGS, ...SCAN_WARNINGS, ...PUBLISHER_WARNINGS };

/** Something that whoever relies on an answer must be told. One that is about a single package has its `slug`. */
export type Warning = Coded<typeof WARNINGS>;

/** What a finding takes for granted. */
export type Assumption = Coded<typeof ASSUMPTIONS>;

export type UncheckedReason = keyof typeof UNCHECKED_CAUSES;

/** Why a package could not be judged. `reason` is the coarse kind that the API gives. */
export type UncheckedCause = {
  [Reason in UncheckedReason]: { reason: Reason } & Coded<typeof UNCHECKED_CAUSES[Reason]>;
}[UncheckedReason];

export const UNCHECKED_REASONS = Object.keys(UNCHECKED_CAUSES) as UncheckedReason[];

export function warningText(warning: Warning): string {
  return wordsFrom(WARNINGS, warning);
}

/** Whether it holds apart from any scan. Every snapshot has ended releases, which matter only to those who run them. */
export function isStanding({ code }: Warning): boolean {
  return code !== "quiet_space";
}

const MOST_ALIKE = 3;
const FOLDS = {
  partly_judged: "many_partly_judged",
  unconfirmed_flaws: "many_unconfirmed",
  clear_by_date: "many_clear_by_date",
} as const;

/** Says once what would be said of many packages, those with a flaw in KEV first. */
export function foldWarnings(warnings: Warning[]): Warning[] {
  let folded = warnings;
  for (const [single, code] of Object.entries(FOLDS)) {
    const packages = warnings.flatMap((each) =>
      each.code === single ? each as Warning & { code: keyof typeof FOLDS } : []
    )
      .sort((a, b) => Number(b.flaws[0]!.isInKev) - Number(a.flaws[0]!.isInKev));
    if (packages.length > MOST_ALIKE) folded = [...folded.filter((each) => each.code !== single), { code, packages }];
  }
  return folded;
}

export function assumptionText(assumption: Assumption): string {
  return wordsFrom(ASSUMPTIONS, assumption);
}

export function causeText(cause: UncheckedCause): string {
  return wordsFrom(UNCHECKED_CAUSES[cause.reason], cause as never);
}
