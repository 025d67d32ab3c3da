/** Source files to an open dataset, through the real pipeline and inside the test's own process. */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { afterAll } from "vitest";
import { type BuildInputs, buildPayload } from "../../src/builder/mod.ts";
import { advanceLedger, type Dataset, deriveIndexes, loadLedger, openDataset } from "../../src/dataset/mod.ts";
import type { CveFilter, CveRecord, RuleTier } from "../../src/model/mod.ts";
import { type Files, writeFiles } from "./fixtures.ts";
import { tempDir } from "./program.ts";

const opened: Dataset[] = [];
afterAll(() => opened.forEach((dataset) => dataset.close()));

/** `inputs` may add paths, `ipLists` or `sourcesFiles`; as a function it is given the folder that `files` went to. */
export async function buildDataset(
  files: Files,
  inputs: Partial<BuildInputs> | ((dir: string) => Partial<BuildInputs>) = {},
) {
  const sourceDir = writeFiles(files);
  const [workDir, dir] = [tempDir(), tempDir()];
  const payloadFile = join(workDir, "payload.db");
  const extra = typeof inputs === "function" ? inputs(sourceDir) : inputs;
  const report = await buildPayload(payloadFile, { paths: [sourceDir], workDir, ...extra });
  deriveIndexes(payloadFile, dir);
  return { report, payloadFile, ...await openDerived(dir) };
}

/** Opens derived files as an appliance's first snapshot, or as the next one after those that `ledgerDir` has seen. */
export async function openDerived(dir: string, { ledgerDir = tempDir(), now = Date.now() } = {}) {
  const dataset = await openDataset(dir);
  opened.push(dataset);
  const { warning } = await advanceLedger(ledgerDir, {
    id: dir,
    dir,
    builtAt: new Date().toISOString(),
    isFirst: true,
  });
  const changes = (await loadLedger(ledgerDir))(now);
  const parse = (bytes: Uint8Array | undefined) => bytes && JSON.parse(Buffer.from(bytes).toString());
  const envelope = (total: number) => ({ before: '{"data":[', after: `],"total":${total}}` });
  return {
    dir,
    dataset,
    changes,
    warning,
    /** The record as the API would answer it. */
    cve: (id: string, tier: RuleTier = "pro"): CveRecord => parse(dataset.cves?.get(id, { tier, changes })),
    list: (
      filter: CveFilter,
      { offset = 0, limit = 1000, tier = "pro" as RuleTier } = {},
    ): { data: CveRecord[]; total: number } =>
      parse(dataset.cves?.list(filter, { offset, limit, tier, changes, envelope })),
  };
}
