/** The job that writes the rows of a batch of advisories with ids of their own. */
import type { Advisory, BinaryPackage } from "../../model/mod.ts";
import type { JobContext } from "../context.ts";
import { type FactFile, FactFiles, type Place } from "../fact_files.ts";
import type { FactStore } from "../fact_store.ts";
import { RowWriter, type Run } from "../rows.ts";
import { type AffectedNotes, AffectedWriter } from "./mod.ts";

const ADVISORIES_IN_A_JOB = 8000;

export interface AdvisoryBatch {
  /** In the order of their ids. */
  advisories: [place: Place, cves: string[]][];
  rejected: string[];
  factFiles: FactFile[];
}

export interface MergedAdvisories {
  runs: Run[];
  affected: AffectedNotes;
  binaries: BinaryPackage[];
}

/** Alpine names one advisory in many facts, which come one after another, and stay in one batch. */
export function* advisoryBatches(facts: FactStore, rejected: Set<string>): Generator<AdvisoryBatch> {
  const entries = facts.entries("advisory");
  const idAt = (at: number): string => (JSON.parse(facts.files.json(entries[at]!.place)) as Advisory).id;
  for (let start = 0, end; start < entries.length; start = end) {
    end = start + ADVISORIES_IN_A_JOB;
    while (end < entries.length && idAt(end) === idAt(end - 1)) end++;
    const batch = entries.slice(start, end);
    yield {
      advisories: batch.map(({ place, cves }) => [place, cves]),
      rejected: batch.flatMap(({ cves }) => cves.filter((id) => rejected.has(id))),
      factFiles: facts.files.files,
    };
  }
}

export function mergeAdvisories(batch: AdvisoryBatch, { stem }: JobContext): MergedAdvisories {
  using files = new FactFiles(batch.factFiles);
  const rejected = new Set(batch.rejected);
  const rows = new RowWriter(stem);
  const writer = new AffectedWriter(rows);
  const binaries = new Map<string, BinaryPackage>();
  const parts: Advisory[] = [];
  for (const [place, cves] of batch.advisories) {
    const data = JSON.parse(files.json(place)) as Advisory;
    for (const binary of data.binaries ?? []) binaries.set(JSON.stringify(binary), binary);
    const live = cves.filter((id) => !rejected.has(id));
    if (cves.includes(data.id) || (live.length === 0 && cves.length > 0)) continue;
    if (parts[0] && parts[0].id !== data.id) writer.addAdvisory(parts.splice(0));
    for (const statement of live.length > 0 ? data.statements : []) statement.cves = live;
    parts.push(data);
  }
  if (parts[0]) writer.addAdvisory(parts);
  return { runs: rows.finish(), affected: writer.notes(), binaries: [...binaries.values()] };
}
