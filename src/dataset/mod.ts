import { collectGarbage } from "../platform/mod.ts";
import { Payload } from "../snapshot/mod.ts";
import type { CveIndex } from "./cve/cve_index.ts";
import { deriveCves, openCves } from "./cve/files.ts";
import { writeChecksums } from "./derived_file.ts";
import { deriveIps, IpIndex } from "./ip/mod.ts";
import { deriveProducts, ProductIndex } from "./products/mod.ts";

export { findAdvisory } from "./advisory.ts";
export type { Changes } from "./cve/changes.ts";
export type { CveIndex, CveSummary } from "./cve/cve_index.ts";
export { fixedCves } from "./cve/files.ts";
export { advanceLedger, loadLedger, restoreLedger, servedSince } from "./cve/ledger.ts";
export { hasLedger } from "./cve/ledger_files.ts";
export { DAMAGED_DATA, onDamage } from "./derived_file.ts";
export * from "./ip/mod.ts";
export * from "./products/mod.ts";

/** The layout of the derived files. Indexes of any other layout are derived again from the payload. */
export const INDEX_VERSION = 3;

/** One loaded, immutable snapshot. A part is undefined where the snapshot lacks that kind of data. */
export interface Dataset {
  readonly cves: CveIndex | undefined;
  readonly products: ProductIndex | undefined;
  readonly ips: IpIndex | undefined;
  close(): void;
}

/** Writes every derived file into the existing folder `dir`. It blocks for long: run it off the serving thread. */
export function deriveIndexes(payloadFile: string, dir: string): void {
  using payload = new Payload(payloadFile);
  for (const derive of [deriveCves, deriveProducts, deriveIps]) {
    derive(payload, dir);
    // Otherwise each part's garbage stays until the next has piled its own on top, beside a running server.
    collectGarbage();
  }
  writeChecksums(dir);
}

/** Loads derived files without blocking. It does not open the payload. */
export async function openDataset(dir: string): Promise<Dataset> {
  const parts: { -readonly [K in Exclude<keyof Dataset, "close">]: Dataset[K] } = {
    cves: undefined,
    products: undefined,
    ips: undefined,
  };
  const close = (): void => Object.values(parts).forEach((part) => part?.close());
  try {
    parts.cves = await openCves(dir);
    parts.products = await ProductIndex.open(dir);
    parts.ips = await IpIndex.open(dir);
  } catch (error) {
    close();
    throw error;
  }
  return { ...parts, close };
}
