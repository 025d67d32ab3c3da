/** One installed snapshot: a folder with its signed manifest, its database, the derived indexes and a receipt. */
import { randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { codeOf, RedoubtError } from "../base/mod.ts";
import { deriveIndexes, INDEX_VERSION } from "../dataset/mod.ts";
import { hashFile, syncPath } from "../io/mod.ts";
import type { Manifest } from "../model/mod.ts";
import {
  formatPublicKey,
  MANIFEST_ENTRY,
  parsePublicKey,
  PAYLOAD_ENTRY,
  SIGNATURE_ENTRY,
  type SnapshotFile,
  type Verified,
  verifyManifest,
} from "../snapshot/mod.ts";
import { markFormat, pathOf, readJson, writeDataFile, writeJson } from "./data_dir.ts";
import { handOver } from "./ownership.ts";

/** Only folders with such a name are ever removed. */
export const INSTALL_FOLDER = /^\d+-[0-9a-f]{12}$/;

const RECEIPT = "receipt.json";

/** The stored answers for an address are much larger than its row. */
const INDEX_BYTES_PER_ADDRESS = 1000;

/** Written last, so a folder that has one is complete. It holds what the signature can't: hashes of local files. */
const receiptSchema = z.object({
  imported_at: z.string(),
  signer: z.string(),
  payload_sha256: z.string(),
  index_version: z.number(),
  index_sha256: z.record(z.string(), z.string()),
});
type Receipt = z.infer<typeof receiptSchema>;

export interface Install extends Verified {
  folder: string;
  /** Safe in a header, and different for different content. */
  id: string;
  payload: string;
  indexDir: string;
  receipt: Receipt;
}

function folderPath(dataDir: string, folder: string, ...names: string[]): string {
  return join(pathOf(dataDir, "installed"), folder, ...names);
}

function newFolderName({ sequence }: Manifest): string {
  return `${sequence}-${randomBytes(6).toString("hex")}`;
}

function describe(dataDir: string, folder: string, { manifest, signer }: Verified): Omit<Install, "receipt"> {
  const id = `${manifest.name}-${manifest.sequence}-${manifest.content_digest.slice(0, 12)}`;
  const [payload, indexDir] = [folderPath(dataDir, folder, PAYLOAD_ENTRY), folderPath(dataDir, folder, "index")];
  return { folder, id, manifest, signer, payload, indexDir };
}

/**
 * Unpacks and indexes a snapshot in a new folder, durably. Until the state names it, the folder counts as a leftover.
 */
export async function createInstall(
  dataDir: string,
  snapshot: SnapshotFile & Verified,
  { base, onStep }: { base?: string; onStep?: (step: string) => void },
): Promise<Install> {
  const { manifest, signed, signer } = snapshot;
  const folder = newFolderName(manifest);
  const install = describe(dataDir, folder, snapshot);
  await mkdir(folderPath(dataDir, folder));
  handOver(dataDir, folderPath(dataDir, folder));
  onStep?.(manifest.base ? "Applying the delta" : "Unpacking and checking the data");
  await snapshot.unpack(install.payload, base);
  await syncPath(install.payload);
  await writeDataFile(dataDir, folderPath(dataDir, folder, MANIFEST_ENTRY), signed.manifest);
  await writeDataFile(dataDir, folderPath(dataDir, folder, SIGNATURE_ENTRY), signed.signature);
  onStep?.("Building the indexes");
  const receipt = await buildIndexes(dataDir, install, {
    imported_at: new Date().toISOString(),
    signer: formatPublicKey(signer),
    payload_sha256: manifest.base ? await hashFile(install.payload) : manifest.payloads[0]!.sha256,
  });
  await syncPath(pathOf(dataDir, "installed"));
  return { ...install, receipt };
}

/** Moves a checked snapshot's folder from elsewhere on the same disk into the data directory, and indexes it. */
export async function adoptInstall(dataDir: string, from: Install): Promise<Install> {
  const install = describe(dataDir, newFolderName(from.manifest), from);
  await rename(dirname(from.payload), folderPath(dataDir, install.folder));
  for (const name of [PAYLOAD_ENTRY, MANIFEST_ENTRY, SIGNATURE_ENTRY]) {
    await syncPath(folderPath(dataDir, install.folder, name));
  }
  const receipt = await buildIndexes(dataDir, install, from.receipt);
  await syncPath(pathOf(dataDir, "installed"));
  return { ...install, receipt };
}

/** Derives the indexes afresh from a payload that has been checked, and writes the receipt. */
export async function buildIndexes(
  dataDir: string,
  { folder, manifest, payload, indexDir }: Omit<Install, "receipt">,
  known: Omit<Receipt, "index_version" | "index_sha256">,
): Promise<Receipt> {
  await rm(indexDir, { recursive: true, force: true });
  await mkdir(indexDir);
  handOver(dataDir, indexDir);
  deriveIndexes(payload, indexDir);
  const hashes = await Promise.all((await readdir(indexDir)).map(async (name) => {
    const [hash] = await Promise.all([hashFile(join(indexDir, name)), syncPath(join(indexDir, name))]);
    return [name, hash];
  }));
  await syncPath(indexDir);
  handOver(dataDir, folderPath(dataDir, folder));
  if (manifest.format > 1) await markFormat(dataDir);
  const receipt = { ...known, index_version: INDEX_VERSION, index_sha256: Object.fromEntries(hashes) };
  await writeJson(dataDir, folderPath(dataDir, folder, RECEIPT), receipt);
  return receipt;
}

/** Other failures, such as a lack of permission or of memory, are no reason to give up on a snapshot. */
function isLoss(error: unknown): boolean {
  return ["ENOENT", "EIO", "EISDIR", "ENOTDIR"].includes(codeOf(error) ?? "");
}

/** Reads a folder's manifest and checks its signature, by the key that signed it. Undefined if these are damaged. */
export async function readInstall(dataDir: string, folder: string): Promise<Install | undefined> {
  try {
    const receipt = await readJson(folderPath(dataDir, folder, RECEIPT), receiptSchema);
    if (typeof receipt === "string") return undefined;
    const signer = parsePublicKey(receipt.signer);
    const signed = {
      manifest: await readFile(folderPath(dataDir, folder, MANIFEST_ENTRY)),
      signature: await readFile(folderPath(dataDir, folder, SIGNATURE_ENTRY)),
    };
    return { ...describe(dataDir, folder, verifyManifest(signed, signer ? [signer] : [])), receipt };
  } catch (error) {
    if (isLoss(error) || error instanceof RedoubtError) return undefined;
    throw error;
  }
}

async function hasHash(file: string, sha256: string): Promise<boolean> {
  try {
    return await hashFile(file) === sha256;
  } catch (error) {
    if (isLoss(error)) return false;
    throw error;
  }
}

/** A database made from a delta has other bytes than the builder's, so its hash is the one taken here. */
export function payloadIsWhole({ payload, manifest, receipt }: Install): Promise<boolean> {
  return hasHash(payload, manifest.base ? receipt.payload_sha256 : manifest.payloads[0]!.sha256);
}

export async function indexCondition({ indexDir, receipt }: Install): Promise<"whole" | "outdated" | "damaged"> {
  if (receipt.index_version !== INDEX_VERSION) return "outdated";
  const files = Object.entries(receipt.index_sha256);
  const results = await Promise.all(files.map(([name, sha256]) => hasHash(join(indexDir, name), sha256)));
  return results.every(Boolean) ? "whole" : "damaged";
}

/** Roughly what installing takes: the database, as much again for the indexes, and more for each address. */
export function spaceNeeded({ rows }: Manifest, databaseSize: number): number {
  return 2 * databaseSize + (rows.ip ?? 0) * INDEX_BYTES_PER_ADDRESS;
}
