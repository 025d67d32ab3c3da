/** Whatever a path names: a folder, an image, an archive or a single file. */
import { Buffer } from "node:buffer";
import { closeSync, createReadStream, fstatSync, openSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename } from "node:path";
import { paced } from "../base/mod.ts";
import type { Inventory } from "../model/mod.ts";
import { readBinarySource, readTree } from "./binary.ts";
import { invalid } from "./errors.ts";
import { readInventory } from "./file.ts";
import { MAX_INVENTORY_BYTES } from "./limits.ts";
import { inventoryOf, type InventoryOptions, type Listing } from "./listing.ts";
import { descriptorSource } from "./tree/bytes.ts";
import { folderTree } from "./tree/folder.ts";
import { imagesIn } from "./tree/image.ts";
import { type Progress, Unpacker } from "./tree/unpacker.ts";

export interface TargetOptions extends InventoryOptions {
  progress?: Progress;
}

/** `target` is a path, or a stream such as standard input. `problemOf` puts a failure into words. */
export async function readTarget(
  target: string | AsyncIterable<Uint8Array>,
  options: TargetOptions = {},
): Promise<Inventory> {
  if (typeof target !== "string") return await readStream(target, options);
  const stats = statSync(target);
  const listing = stats.isDirectory()
    ? await readFolder(realpathSync(target), options)
    : stats.isFile() && await readBinaryFile(target, options);
  if (listing) return await paced(inventoryOf(listing, options));
  const own = { ...options, name: basename(target) };
  // Read at once, a file is in memory once, and not also in pieces.
  const isWhole = stats.isFile() && stats.size <= MAX_INVENTORY_BYTES;
  return await (isWhole ? readInventory(readFileSync(target), own) : readStream(createReadStream(target), own));
}

async function readFolder(root: string, { progress }: TargetOptions): Promise<Listing> {
  const tree = folderTree(root);
  const layers = imagesIn(tree)?.flatMap((image) => image.layers) ?? [];
  using unpacker = new Unpacker(layers.reduce((sum, { size }) => sum + size, 0), { progress });
  return named(await readTree(tree, unpacker, { progress, isOnDisk: true }), basename(root) || root);
}

async function readBinaryFile(path: string, { progress }: TargetOptions): Promise<Listing | undefined> {
  const fd = openSync(path, "r");
  try {
    const listing = await readBinarySource(descriptorSource(fd, fstatSync(fd).size), basename(path), { progress });
    return listing && named(listing, basename(path));
  } finally {
    closeSync(fd);
  }
}

async function readStream(
  stream: AsyncIterable<Uint8Array>,
  options: TargetOptions & { name?: string },
): Promise<Inventory> {
  // Pages take memory only once they are written to, and there are no pieces to join in a second copy.
  const bytes = Buffer.allocUnsafeSlow(MAX_INVENTORY_BYTES);
  let size = 0;
  for await (const chunk of stream) {
    if (size + chunk.length > bytes.length) {
      throw invalid(`It is larger than ${bytes.length >> 20} MiB. Split it, or if it is an image, give it as a file.`);
    }
    bytes.set(chunk, size);
    size += chunk.length;
  }
  return await readInventory(bytes.subarray(0, size), options);
}

/** The subject has the target's name, unless it has one of its own. */
function named(listing: Listing, name: string): Listing {
  return { ...listing, subject: { type: listing.subject?.type ?? "application", name: listing.subject?.name || name } };
}
