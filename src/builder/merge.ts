import { join } from "node:path";
import { type TableName, TABLES } from "../model/mod.ts";
import type { PayloadWriter, Row } from "../snapshot/mod.ts";
import { advisoryBatches, type MergedAdvisories } from "./affected/advisories.ts";
import { finishAffected } from "./affected/finish.ts";
import type { BuildContext, Progress } from "./context.ts";
import type { WorkerPool } from "./worker_pool.ts";
import { putMissingDocuments } from "./documents.ts";
import { finishEnrichment } from "./enrichment/mod.ts";
import type { Gathered } from "./gathered.ts";
import type { CveBatch, Merged } from "./records.ts";
import { mergeRuns, RowWriter, type Run } from "./rows.ts";

const CVES_IN_A_JOB = 4000;

/** Writes every table, each as soon as its rows are known, and returns the fields' coverage. */
export async function merge(
  gathered: Gathered,
  { pool, payload, progress, warn }: {
    pool: WorkerPool;
    payload: PayloadWriter;
    progress: Progress;
    warn: BuildContext["warn"];
  },
): Promise<Record<string, number>> {
  const { facts, ipFiles, tallies } = gathered;
  const write = (runs: Run[], tables: readonly TableName[] = TABLES): void => {
    for (const table of tables) payload.insert(table, mergeRuns(runs.filter((run) => run.table === table)));
  };
  progress("Merging addresses", 0, 1);
  const newestDate = tallies.map(({ date, fetchedAt }) => date || fetchedAt).sort().at(-1) ?? "";
  const addresses = await pool.start("mergeAddresses", { ipFiles, newestDate });

  const cves = facts.groupByCve();
  const common = { factFiles: facts.files.files, siteVendors: [...facts.all("site_vendor")] };
  const jobs: (() => Promise<Merged>)[] = [];
  for (let first = 0; first < cves.ids.length; first += CVES_IN_A_JOB) {
    const batch: CveBatch["cves"] = cves.ids.slice(first, first + CVES_IN_A_JOB)
      .map((id) => [id, cves.entriesOf(id).map(({ kind, place, cves }) => [kind, place, cves.length > 1])]);
    jobs.push(await pool.start("mergeRecords", { ...common, cves: batch }));
  }
  const epss = gathered.epss.take(cves.has);
  write(await addresses());

  const merged: Merged[] = [];
  for (const job of jobs) {
    progress("Merging records", merged.length, jobs.length);
    merged.push(await job());
    write(merged.at(-1)!.runs, ["cve"]);
  }

  const rejected = new Set(merged.flatMap(({ affected }) => affected.rejected));
  const advisoryJobs: (() => Promise<MergedAdvisories>)[] = [];
  for (const batch of advisoryBatches(facts, rejected)) advisoryJobs.push(await pool.start("mergeAdvisories", batch));
  for (const [id, score] of merged.flatMap(({ enrichment }) => enrichment.siteEpss)) epss.set(id, score);
  payload.insert("epss", cves.ids.flatMap((id): Row[] => epss.has(id) ? [[id, `${epss.get(id)}`]] : []));
  const advisories: MergedAdvisories[] = [];
  for (const job of advisoryJobs) {
    progress("Merging advisories", advisories.length, advisoryJobs.length);
    advisories.push(await job());
  }

  await pool.close();
  progress("Writing the database", 0, 1);
  const rows = new RowWriter(join(pool.dir, "last"));
  const context: BuildContext = { facts: (kind) => facts.all(kind), hasRecord: cves.has, rows, warn };
  const all = [...merged, ...advisories];
  finishAffected(all.map(({ affected }) => affected), advisories.flatMap(({ binaries }) => binaries), context);
  putMissingDocuments(context, newestDate);
  for (const { id, data } of facts.all("lifecycle")) rows.put("lifecycle", id, data);
  await finishEnrichment(merged.map(({ enrichment }) => enrichment), context);
  write([...all.flatMap(({ runs }) => runs).filter(({ table }) => table !== "cve"), ...rows.finish()]);

  const coverage: Record<string, number> = {};
  for (const [field, count] of merged.flatMap((each) => Object.entries(each.coverage))) {
    coverage[field] = (coverage[field] ?? 0) + count;
  }
  return merged.length > 0 ? { ...coverage, epss: epss.size } : coverage;
}
