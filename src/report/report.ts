import type { ScanOutcome } from "../model/mod.ts";

/** What each format is written from. */
export interface Report {
  /** The target's path as given, or `-`. */
  file: string;
  /** Whether locations lie under `file`. */
  isFolder?: boolean;
  outcome: FilteredOutcome;
  /** Why `--fail-on` was met; empty if it was not. */
  failed: string[];
  /** Whether the table lists every row, and whether it lists every unchecked component. */
  all?: boolean;
  showUnchecked?: boolean;
}

export interface FilteredOutcome extends ScanOutcome {
  /** The findings that a filter took out. */
  filtered?: { findings: number; cisa_kev: number };
  /** The triaged findings, whether or not their rows are still here. */
  triaged?: { findings: number; cisa_kev: number };
}

/** JSON that also escapes the controls that `JSON.stringify` lets through. It parses to the same value. */
export function terminalSafeJson(value: unknown): string {
  const escape = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Bidi_Control}\u2028\u2029]/gu, escape) + "\n";
}
