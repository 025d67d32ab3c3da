/** The machine that this runs on. */
import { hostname, platform, release, version } from "node:os";
import { paced } from "../base/mod.ts";
import type { Inventory } from "../model/mod.ts";
import { under } from "./binary.ts";
import { invalid } from "./errors.ts";
import { extractTree } from "./extract.ts";
import { inventoryOf, type Listing } from "./listing.ts";
import { runningKernel, type Uname } from "./system/kernel.ts";
import type { TargetOptions } from "./target.ts";
import { folderTree } from "./tree/folder.ts";

/** Where software is installed. Home folders and data disks can be huge, and mostly hold what nothing runs. */
const INSTALLED = ["app", "bin", "lib", "opt", "sbin", "srv", "usr", "var/lib", "var/opt", "var/www"];
/** Other systems' files, of which a running host has many stale copies. */
const GUESTS = /^var\/lib\/(?:docker|containerd|containers|kubelet|rancher|lxc|lxcfs|lxd|machines|snapd|flatpak)$/;
const KERNEL_LOCATION = "/proc/version";

export async function readHost(options: TargetOptions = {}): Promise<Inventory> {
  if (platform() !== "linux") {
    throw invalid('Only a Linux host can be read. For Windows, run "redoubt collect --script windows".');
  }
  const listing = await hostListing("/", { name: hostname(), release: release(), version: version() }, options);
  return await paced(inventoryOf(listing, options));
}

export async function hostListing(
  root: string,
  host: Uname & { name: string },
  { progress }: TargetOptions = {},
): Promise<Listing> {
  const enters = (folder: string): boolean =>
    folder === "var" || (INSTALLED.some((each) => `${folder}/`.startsWith(`${each}/`)) && !GUESTS.test(folder));
  const listing = under("/", await extractTree(folderTree(root), { progress, enters }));
  const kernel = runningKernel(host, listing.os);
  const installed = listing.components.find((each) =>
    each.product === kernel.product && each.version === kernel.version
  );
  if (installed) installed.locations = [...installed.locations ?? [], KERNEL_LOCATION];
  else listing.components.push({ ...kernel, locations: [KERNEL_LOCATION] });
  return {
    ...listing,
    components: listing.components.map((each) => ({ ...each, hosts: [host.name] })),
    subject: { type: "device", name: host.name },
    warnings: [...listing.warnings ?? [], { code: "host_folders", names: INSTALLED.map((each) => `/${each}`) }],
  };
}
