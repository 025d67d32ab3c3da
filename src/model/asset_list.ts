/** An asset list is a table whose host column names the system of each row. */
import { z } from "zod";
import { groupBy, quote, RedoubtError } from "../base/mod.ts";
import type { Inventory } from "./inventory.ts";
import { folded, systemNameSchema, uploadQuerySchema } from "./site/mod.ts";
import { some, warningText } from "./wording/mod.ts";

/** An asset list has a part of its own, so that it does not replace what its hosts have reported themselves. */
export const ASSET_LIST_PART = "assets";

export const assetListQuerySchema = uploadQuerySchema.extend({
  part: uploadQuerySchema.shape.part.unwrap().default(ASSET_LIST_PART).describe("The part to replace"),
});

export const importedSystemsSchema = z.object({
  systems: z.number().int(),
  system_names: z.array(z.string()).describe("The first few"),
  warnings: z.array(z.string()),
});
export type ImportedSystems = z.infer<typeof importedSystemsSchema>;

export interface AssetList {
  hosts: { name: string; inventory: Inventory }[];
  warnings: string[];
}

/** Each host's packages. A row with no usable host would be lost, so it stops the import before anything is kept. */
export function assetListOf({ packages, warnings }: Inventory, file: string): AssetList {
  const refusal = (problem: string): Error =>
    new RedoubtError("invalid_inventory", `Cannot import ${quote(file)}: ${problem}.`);
  const withoutHost = packages.filter(({ hosts }) => hosts.length === 0);
  if (withoutHost.length > 0) {
    throw refusal(
      withoutHost.length === packages.length
        ? 'it has no host column. Add one, or keep it as one system with "redoubt scan --system NAME"'
        : `these rows name no host: ${some(withoutHost.map(({ product }) => quote(product)))}. Fill in their host`,
    );
  }
  const installed = packages.flatMap((pkg) => {
    const own = { ...pkg, hosts: [], listed: { ...pkg.listed, hosts: undefined } };
    return pkg.hosts.map((host) => ({ host: host.trim(), pkg: own }));
  });
  const hosts = [...groupBy(installed, ({ host }) => folded(host)).values()].map((rows) => {
    const name = rows[0]!.host, { error } = systemNameSchema.safeParse(name);
    if (error) throw refusal(`a system's name ${error.issues[0]!.message}, not ${quote(name)}`);
    return { name, inventory: { packages: rows.map(({ pkg }) => pkg), unread: [], warnings: [] } };
  });
  return { hosts, warnings: warnings.filter(({ code }) => code !== "repeats").map(warningText) };
}

/** Goes before the reason why an import stopped part of the way. */
export function stoppedAt({ hosts }: AssetList, at: number): string {
  return `Kept ${at} of ${hosts.length} systems, and stopped at ${quote(hosts[at]!.name)}:`;
}
