import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { RedoubtError } from "../base/mod.ts";
import { countByYear, PayloadWriter } from "../snapshot/mod.ts";
import { type DiskFile, fetchGaps, listFiles, readIpDeclarations } from "../sources/mod.ts";
import type { Progress } from "./context.ts";
import { WorkerPool } from "./worker_pool.ts";
import { gather, Gathered, sizeOf } from "./gathered.ts";
import { dropFormerKevEntries } from "./kev_removals.ts";
import { merge } from "./merge.ts";
import type { BuildReport } from "./report.ts";

export type { Progress };

export interface BuildInputs {
  paths: string[];
  /** `THREAT_TYPE=FILE` arguments. */
  ipLists?: string[];
  sourcesFiles?: string[];
  /** A folder for temporary files, which the caller removes. */
  workDir: string;
  /** How many processes read and merge. More than 1 needs the program itself, which they are started from. */
  jobs?: number | "auto";
  progress?: Progress;
}

/** Past this many workers, a build waits for the one process that writes the database. */
const MOST_WORKERS = 4;
/** With less input, workers spend more time in starting and warming up than they save. */
const LEAST_BYTES_FOR_WORKERS = 16 << 20;

/** Reads the inputs and writes the payload database. The same inputs give the same file, in any order. */
export async function buildPayload(file: string, inputs: BuildInputs): Promise<BuildReport> {
  const progress = inputs.progress ?? (() => {});
  const declarations = await readIpDeclarations({
    ipLists: inputs.ipLists ?? [],
    sourcesFiles: inputs.sourcesFiles ?? [],
  });
  const files = await listFiles([...declarations.lists.map(({ file }) => file), ...inputs.paths]);
  const dir = mkdtempSync(join(inputs.workDir, "jobs-"));
  try {
    await using pool = new WorkerPool(dir, workersFor(files, inputs.jobs));
    using gathered = new Gathered();
    await gather(files, { declarations, pool, gathered, progress });
    const missing = await fetchGaps(inputs.paths);
    const warnings = [
      ...gathered.notices,
      ...missing.map((files) => `The snapshot lacks what was never downloaded: ${files}. Run "snapshot fetch" again.`),
      ...gathered.unknownFiles,
      ...dropFormerKevEntries(gathered.facts),
    ];
    using payload = new PayloadWriter(file);
    const coverage = await merge(gathered, { pool, payload, progress, warn: (message) => void warnings.push(message) });
    const { cve, ip, affected } = payload.commit();
    if (cve + ip + affected === 0) {
      const cause = warnings[0] ?? "Give it NVD, CVE, KEV or OSV files, or address lists.";
      throw new RedoubtError("no_records", `Cannot build: the inputs hold no CVE, advisory or address. ${cause}`);
    }
    const sources = gathered.tallies.map((tally) => tally.report());
    return {
      cves: cve,
      ips: ip,
      sources,
      coverage,
      nvd_years: countByYear(gathered.facts.idsOf("nvd")),
      unreadable: gathered.unreadable,
      dates: gathered.spaces.dates(),
      not_data: gathered.notData,
      missing_downloads: missing,
      warnings,
    };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function workersFor(files: DiskFile[], jobs: BuildInputs["jobs"] = 1): number {
  // Such a path as /dev/stdin means another file in another process.
  if (files.some(({ diskPath }) => /^\/(proc\/|dev\/(stdin|fd\/))/.test(diskPath))) return 0;
  const auto = sizeOf(files) < LEAST_BYTES_FOR_WORKERS ? 1 : Math.min(MOST_WORKERS, availableParallelism());
  const count = jobs === "auto" ? auto : jobs;
  return count > 1 ? count : 0;
}
