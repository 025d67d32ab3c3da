/** Each part's inventory as it was uploaded. It stays on disk, and is read only when asked for. */
import { gunzipSync, gzipSync } from "node:zlib";
import { packageOf } from "../inventory/mod.ts";
import type { Component, Inventory, Package } from "../model/mod.ts";
import type { Part, System } from "./state.ts";
import type { Storage } from "./storage.ts";

export function packComponents({ packages }: Inventory): Uint8Array {
  return gzipSync(JSON.stringify(packages.map(({ listed }) => listed)), { level: 1 });
}

export async function readPackages(storage: Storage, system: System, part: Part): Promise<Package[]> {
  const sql = "SELECT components FROM inventory WHERE system_id = ? AND part = ?";
  const [result] = await storage.query([{ sql, args: [system.id, part.name] }]);
  const packed = result?.rows[0]?.[0] as ArrayBuffer | undefined;
  const components: Component[] = packed ? JSON.parse(gunzipSync(packed).toString()) : [];
  return components.map(packageOf);
}

/** The parts as one inventory, with the operating system and subject of the first that has each. */
export async function readInventory(storage: Storage, system: System, parts: Part[]): Promise<Inventory> {
  const packages = await Promise.all(parts.map((part) => readPackages(storage, system, part)));
  return {
    packages: packages.flat(),
    os: parts.find(({ os }) => os)?.os,
    subject: parts.length === 1 && parts[0]!.subject ? parts[0]!.subject : { type: "device", name: system.name },
    unread: parts.flatMap(({ unread }) => unread),
    warnings: [],
  };
}

/** A file that can't be read this time is no evidence that its packages have gone, so they stay. */
export function withPackagesOfUnreadFiles(inventory: Inventory, earlier: Package[]): Inventory {
  const isUnread = (location: string): boolean =>
    inventory.unread.some((file) => location === file.location || location.startsWith(`${file.location}!`));
  const kept = earlier.filter(({ locations }) => locations.some(isUnread));
  return { ...inventory, packages: [...inventory.packages, ...kept] };
}
