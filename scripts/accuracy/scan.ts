import { finish } from "../../src/base/mod.ts";
import type { Dataset } from "../../src/dataset/mod.ts";
import { inventoryOf } from "../../src/inventory/mod.ts";
import type { Component, Inventory, ScanResponse } from "../../src/model/mod.ts";
import { answerOf } from "../../src/report/mod.ts";
import { scan, type ScanLimits } from "../../src/scan/mod.ts";

/** What `POST /scan` would answer, with no server. */
export function scanComponents(dataset: Dataset, components: Component[], limits?: ScanLimits): Promise<ScanResponse> {
  return scanInventory(dataset, finish(inventoryOf({ components, isRequest: true })), limits);
}

export async function scanInventory(
  dataset: Dataset,
  inventory: Inventory,
  limits?: ScanLimits,
): Promise<ScanResponse> {
  return finish(answerOf(await scan(inventory, { dataset, warnings: [] }, limits)));
}
