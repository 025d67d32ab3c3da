import { RedoubtError } from "../../base/mod.ts";
import { scan } from "../../match/mod.ts";
import { type Component, lackedSignals } from "../../model/mod.ts";
import { openInstalled } from "../../store/mod.ts";
import type { Outcome } from "../../model/mod.ts";
import { scanInBatches } from "./outcome.ts";

/** Scans against the live snapshot of a data directory. */
export async function scanInstalled(dataDir: string, components: Component[]): Promise<Outcome> {
  using installed = await openInstalled(dataDir);
  const { dataset, manifest } = installed;
  if (!dataset.products) {
    throw new RedoubtError(
      "no_data",
      `Cannot scan: the live snapshot in "${dataDir}" holds no affected products. Import one built with NVD or OSV data.`,
    );
  }
  const answer = await scanInBatches(components, (batch) => scan(dataset, batch));
  return {
    ...answer,
    warnings: [...new Set([...installed.warnings, ...answer.warnings])],
    snapshot: { id: installed.id, built_at: manifest.built_at, stale: installed.stale, lacks: lackedSignals(manifest) },
  };
}
