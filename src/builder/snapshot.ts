import { join } from "node:path";
import { type Manifest, sourceEntrySchema } from "../model/mod.ts";
import { countSpaces, Payload, requireBase, type SealOptions, sealSnapshot } from "../snapshot/mod.ts";
import { type BuildInputs, buildPayload } from "./payload.ts";
import type { BuildReport } from "./report.ts";

export interface BuildOptions extends BuildInputs, Pick<SealOptions, "key" | "name" | "sequence" | "base"> {
  /** How long after its build the snapshot expires. */
  lifetimeMs: number;
  /** Marks the data as a demonstration. Its fixed sources then never count as stale. */
  demo?: boolean;
}

const AS_DEMO = { max_age_days: null, credit: "Demo data written for Redoubt in this source's format" };

export interface Built {
  manifest: Manifest;
  /** The delta's path, if a base was given. */
  delta?: string;
  report: BuildReport;
}

/** Builds and signs the snapshot `out`, which appears whole or not at all. */
export async function buildSnapshot(out: string, options: BuildOptions): Promise<Built> {
  const { key, name, sequence, base, workDir, demo = false } = options;
  if (base !== undefined) await requireBase(base, options);
  const payload = join(workDir, "payload.db");
  const report = await buildPayload(payload, options);
  const sources = report.sources.filter(({ records }) => records > 0)
    .map((source) => sourceEntrySchema.parse(demo ? { ...source, ...AS_DEMO } : source));
  options.progress?.("Signing and packing", 0, 1);
  const builtAt = new Date();
  const expiresAt = new Date(builtAt.getTime() + options.lifetimeMs);
  const sealed = await sealSnapshot(payload, {
    out,
    key,
    name,
    sequence,
    base,
    workDir,
    demo,
    sources,
    missingDownloads: report.missing_downloads,
    kevRecords: report.coverage.cisa_kev,
    coverage: coverageOf(payload, report),
    builtAt,
    expiresAt,
  });
  return { ...sealed, report };
}

function coverageOf(file: string, { nvd_years, unreadable, dates = [] }: BuildReport): Manifest["coverage"] {
  using payload = new Payload(file);
  const spaces = countSpaces(payload);
  return { spaces, nvd_years, unreadable, dates: dates.filter(({ space }) => space in spaces) };
}
