/** The keys whose snapshots are accepted: `trust/ID.pub`. A removed key stays as `ID.removed`, to be named in refusals. */
import { readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { RedoubtError } from "../base/mod.ts";
import { syncPath } from "../io/mod.ts";
import {
  fingerprint,
  formatPublicKey,
  parsePublicKey,
  type PublicKey,
  SnapshotFile,
  type Verified,
} from "../snapshot/mod.ts";
import { audit, type AuditEvent, lastChanges } from "./audit.ts";
import { pathOf, writeDataFile } from "./data_dir.ts";

type Standing = "pub" | "removed";

function keyFile(dataDir: string, id: string, standing: Standing): string {
  return join(pathOf(dataDir, "trust"), `${id}.${standing}`);
}

async function readKeys(dataDir: string, standing: Standing): Promise<PublicKey[]> {
  const keys: PublicKey[] = [];
  for (const name of (await readdir(pathOf(dataDir, "trust"))).sort()) {
    if (!name.endsWith(`.${standing}`)) continue;
    const key = parsePublicKey(await readFile(join(pathOf(dataDir, "trust"), name), "utf8"));
    // A key under another name could not be removed by its id, so it does not count.
    if (key && name === `${key.id}.${standing}`) keys.push(key);
  }
  return keys;
}

/** A removal wins over a `.pub` file, which an old copy of the folder may have brought back. */
export async function readTrustedKeys(dataDir: string): Promise<PublicKey[]> {
  const removed = await readKeys(dataDir, "removed");
  return (await readKeys(dataDir, "pub")).filter((key) => !includesKey(removed, key));
}

export function includesKey(keys: readonly PublicKey[], key: PublicKey): boolean {
  return keys.some(({ id, bytes }) => id === key.id && bytes.equals(key.bytes));
}

/** Returns false if the key was trusted already. */
export async function trustKey(dataDir: string, key: PublicKey): Promise<boolean> {
  const trusted = await readTrustedKeys(dataDir);
  if (includesKey(trusted, key)) return false;
  if (trusted.some(({ id }) => id === key.id)) {
    throw new RedoubtError(
      "key_id_taken",
      `Cannot trust key ${key.id}: a different key with that id is trusted. One of them is forged: compare fingerprints.`,
    );
  }
  // Recorded before it takes effect: no key is ever trusted without a trace.
  const record = (): Promise<void> => audit(dataDir, "trust_added", { key_id: key.id, fingerprint: fingerprint(key) });
  await writeDataFile(dataDir, keyFile(dataDir, key.id, "pub"), formatPublicKey(key), record);
  await rm(keyFile(dataDir, key.id, "removed"), { force: true });
  return true;
}

/** Stops trusting the key with this id or fingerprint. */
export async function untrustKey(dataDir: string, name: string): Promise<PublicKey> {
  const key = (await readTrustedKeys(dataDir))
    .find((key) => key.id === name.toUpperCase().padStart(16, "0") || fingerprint(key) === name.toLowerCase());
  if (!key) throw new RedoubtError("unknown_key", `No trusted key is "${name}". See "redoubt trust list".`);
  // Recorded last: a full disk must not keep a stolen key trusted.
  await rename(keyFile(dataDir, key.id, "pub"), keyFile(dataDir, key.id, "removed"));
  await syncPath(pathOf(dataDir, "trust"));
  await audit(dataDir, "trust_removed", { key_id: key.id, fingerprint: fingerprint(key) });
  return key;
}

/** Adds a backup's keys and removals. Returns the ids of the keys that are trusted now and were not before. */
export async function restoreTrust(dataDir: string, backupDir: string, events: AuditEvent[]): Promise<string[]> {
  const [trusted, removed] = [await readTrustedKeys(dataDir), await readKeys(dataDir, "removed")];
  const last = lastChanges(events, "trust");
  const save = (key: PublicKey, standing: Standing): Promise<void> =>
    writeDataFile(dataDir, keyFile(dataDir, key.id, standing), formatPublicKey(key));
  for (const key of await readKeys(backupDir, "removed")) {
    if (!includesKey(trusted, key) || last.get(key.id) !== "added") await save(key, "removed");
  }
  const added: string[] = [];
  for (const key of await readTrustedKeys(backupDir)) {
    if (last.get(key.id) === "removed") await save(key, "removed");
    else if (![...trusted, ...removed].some(({ id }) => id === key.id)) {
      await save(key, "pub");
      added.push(key.id);
    }
  }
  return added;
}

export async function requireTrusted(dataDir: string, signer: PublicKey): Promise<void> {
  if (includesKey(await readTrustedKeys(dataDir), signer)) return;
  const why = `it is signed by key ${signer.id}, which was removed from the trusted keys.`;
  throw new RedoubtError("removed_key", `${why} Get a snapshot signed by a current key.`);
}

/** Opens a snapshot file that a trusted key has signed. */
export async function openTrusted(dataDir: string, file: string): Promise<SnapshotFile & Verified> {
  const known = [...await readTrustedKeys(dataDir), ...await readKeys(dataDir, "removed")];
  const snapshot = await SnapshotFile.open(file, known);
  try {
    await requireTrusted(dataDir, snapshot.signer);
    return snapshot;
  } catch (error) {
    await snapshot[Symbol.asyncDispose]();
    throw error;
  }
}
