/** The latest scans. The appliance does not keep them, so the tab does, until its user signs out. */
import { csvCell, groupBy } from "../../../base/mod.ts";
import type { AdvisoryRow, CveRow, RowIdentity, ScanResponse } from "../../../model/mod.ts";

export type ScanRow = CveRow | AdvisoryRow;

export interface Scan {
  name: string;
  /** Either the answer, or why there is none. */
  result?: ScanResponse;
  problem?: string;
  knowsKev?: boolean;
}

/** One upgrade, and the findings of the component that it is for. */
export type Step = ScanResponse["upgrades"][number] & { findings: ScanRow[] };

const ITEM = "redoubt.scans";
let scans: Scan[] | undefined;

export function keptScans(): Scan[] {
  return scans ??= JSON.parse(sessionStorage.getItem(ITEM) ?? "[]") as Scan[];
}

export function keepScans(latest: Scan[]): void {
  scans = latest;
  sessionStorage.removeItem(ITEM);
  try {
    if (latest.length > 0) sessionStorage.setItem(ITEM, JSON.stringify(latest));
  } catch {
    // An answer of several megabytes does not fit, and lasts only until a reload.
  }
}

export const idOf = (row: ScanRow): string => "cve_id" in row ? row.cve_id : row.advisory_id;
export const isExploited = (row: ScanRow): boolean => "cisa_kev" in row && row.cisa_kev;

/** Malicious packages first. The API gives the CVEs by urgency. */
export function findingsOf({ results, advisories }: ScanResponse): ScanRow[] {
  return [...results, ...advisories].sort((a, b) => Number(!!b.malicious) - Number(!!a.malicious));
}

/** The components that have findings, in the order of their most urgent one. */
export function planOf(result: ScanResponse): Step[] {
  const keyOf = (row: RowIdentity): string => JSON.stringify([row.slug, row.version, row.package]);
  const upgrades = new Map(result.upgrades.map((upgrade) => [keyOf(upgrade), upgrade]));
  return [...groupBy(findingsOf(result), keyOf)].map(([key, findings]) => ({
    ...upgrades.get(key) ?? { ...findings[0]!, upgrade_to: "", unfixed: findings.length },
    findings,
  }));
}

export function adviceOf({ findings, upgrade_to, kb }: Step): string {
  if (findings.some(({ malicious }) => malicious)) return "Remove it: it is malware";
  return upgrade_to ? `Upgrade to ${upgrade_to}${kb ? ` (${kb})` : ""}` : "No fix is known";
}

/** The plan is handed to someone who has not seen the page, so it also says what is not known to be clean. */
export function planCsv(result: ScanResponse, knowsKev: boolean): string {
  const named = (row: RowIdentity): unknown[] => [row.slug, row.version, row.hosts ?? row.locations];
  const lines: unknown[][] = [
    ["status", "component", "version", "where", "action", "upgrade_to", "findings", "known_exploited", "left", "ids"],
    ...planOf(result).map((step) => [
      ...["affected", ...named(step), adviceOf(step), step.upgrade_to, step.findings.length],
      knowsKev ? step.findings.filter(isExploited).length : "unknown",
      ...[step.leaves?.length ?? step.unfixed, step.findings.map(idOf)],
    ]),
    ...(result.undecided ?? []).map((row) => ["undecided", ...named(row), `Check by hand: ${row.ids.join(" ")}`]),
    ...result.unchecked.map((row) => ["unchecked", ...named(row), row.message]),
    ...result.warnings.map((warning) => ["warning", "", "", "", warning]),
  ];
  return lines.map((line) => `${lines[0]!.map((_, at) => csvCell([line[at] ?? ""].flat().join(" | ")))}\n`).join("");
}
