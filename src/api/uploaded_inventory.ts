/** Inventories that come in a request, and the limits that they are held to. */
import { LRUCache } from "lru-cache";
import { paced, type Work } from "../base/mod.ts";
import { readUpload, requestedPackage } from "../inventory/mod.ts";
import {
  type Component,
  componentSchema,
  fileQuerySchema,
  type Inventory,
  MAX_COMPONENTS,
  type Package,
  type Places,
  placesSchema,
  scanListSchema,
  withoutPlaces,
  withPlaces,
} from "../model/mod.ts";
import { readQuery, validate } from "./input.ts";
import type { Call } from "./route.ts";

const COMPONENTS_A_STEP = 20;

/** A fleet's hosts send nearly the same components, but for their places. This keeps about 10,000, by their JSON. */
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
  let places: Places = {};
  for (const item of validate(scanListSchema, document).components ?? []) {
    const sent = (item ?? {}) as Component;
    const key = JSON.stringify(withoutPlaces(sent));
    let pkg = recentPackages.get(key);
    if (!pkg) {
      pkg = requestedPackage(withoutPlaces(validate(componentSchema, item, "components", packages.length)));
      recentPackages.set(key, pkg);
    }
    if (!isAt(sent, places)) places = validate(placesSchema, sent, "components", packages.length);
    packages.push(places.hosts ?? places.locations ?? places.bom_refs ? withPlaces(pkg, places) : pkg);
    if (packages.length % COMPONENTS_A_STEP === 0) yield;
  }
  return { packages, unread: [], warnings: [] };
}

/** Most components have the places of the one before, which need no second check. */
function isAt(sent: Component, { hosts, locations, bom_refs }: Places): boolean {
  return isSameList(sent.hosts, hosts) && isSameList(sent.locations, locations) && isSameList(sent.bom_refs, bom_refs);
}

function isSameList(sent: unknown, checked: string[] | undefined): boolean {
  if (!checked) return sent === undefined;
  return Array.isArray(sent) && sent.length === checked.length && checked.every((text, at) => text === sent[at]);
}

/** A file's components are held to the limits of a request's. */
function* checkComponents({ packages }: Inventory): Work<void> {
  for (const [at, { listed }] of packages.entries()) {
    validate(componentSchema, listed, "components", at);
    yield;
  }
}
