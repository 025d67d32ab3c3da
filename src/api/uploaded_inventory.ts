/** Inventories that come in a request, and the limits that they are held to. */
import { LRUCache } from "lru-cache";
import { paced, type Work } from "../base/mod.ts";
import { readUpload, requestedPackage } from "../inventory/mod.ts";
import {
  componentSchema,
  fileQuerySchema,
  type Inventory,
  MAX_COMPONENTS,
  type Package,
  scanListSchema,
} from "../model/mod.ts";
import { readQuery, validate } from "./input.ts";
import type { Call } from "./route.ts";

/** A fleet's hosts send nearly the same components. This keeps about 10,000 of them, by their JSON. */
const recentPackages = new LRUCache<string, Package>({
  maxSize: 4_000_000,
  sizeCalculation: (_, key) => key.length + 250,
});

/** Reads any file that `redoubt scan` does, as the call's query says. A faulty query is refused at once. */
export function fileReader({ url }: Call): (bytes: Uint8Array) => Promise<Inventory> {
  const { filename: name, ...options } = readQuery(fileQuerySchema, url);
  return async (bytes) => {
    const read = await readUpload(bytes, { ...options, name, maxComponents: MAX_COMPONENTS });
    await paced(checkComponents(read));
    return read;
  };
}

/** The components of a `POST /scan` body. */
export function* requestedInventory(document: unknown): Work<Inventory> {
  const packages: Package[] = [];
  for (const sent of validate(scanListSchema, document).components ?? []) {
    const key = JSON.stringify(sent);
    let pkg = recentPackages.get(key);
    if (!pkg) {
      pkg = requestedPackage(validate(componentSchema, sent, "components", packages.length));
      recentPackages.set(key, pkg);
      yield;
    }
    packages.push(pkg);
  }
  return { packages, unread: [], warnings: [] };
}

/** A file's components are held to the limits of a request's. */
function* checkComponents({ packages }: Inventory): Work<void> {
  for (const [at, { listed }] of packages.entries()) {
    validate(componentSchema, listed, "components", at);
    yield;
  }
}
