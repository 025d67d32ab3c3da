/** Small signed snapshots, straight from records, and altered copies of them. */
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { DAY_MS } from "../../src/base/mod.ts";
import { blankCve, type SourceEntry } from "../../src/model/mod.ts";
import { signMessage } from "../../src/snapshot/minisign.ts";
import {
  formatPublicKey,
  generateKeyPair,
  type Row,
  type SealOptions,
  sealSnapshot,
  writePayload,
} from "../../src/snapshot/mod.ts";
import { tempDir } from "./program.ts";

export const builderKey = generateKeyPair();

export function publicKeyFile(key = builderKey): string {
  const file = join(tempDir(), "signing.pub");
  writeFileSync(file, formatPublicKey(key.publicKey));
  return file;
}

export function source(id: string, records: number, rest: Partial<SourceEntry> = {}): SourceEntry {
  const date = new Date().toISOString();
  return { id, title: id, date, records, licence: "CC0-1.0", credit: "", max_age_days: 7, ...rest };
}

/** `count` CVEs from CVE-2024-1000 on, by id, all with the description `text`. */
export function cvesSaying(text: string, count = 10): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`CVE-2024-${1000 + index}`, text]));
}

export interface SnapshotOptions extends Partial<SealOptions> {
  /** Descriptions by id. By default every record says `v` and the sequence. */
  cves?: Record<string, string>;
}

export async function makeSnapshot(sequence: number, { cves, ...options }: SnapshotOptions = {}) {
  const workDir = tempDir();
  const published = "2024-01-01T00:00:00.000Z";
  const rows = Object.entries(cves ?? cvesSaying(`v${sequence}`)).map(([id, description]): Row => [
    id,
    JSON.stringify({ ...blankCve(), description, severity: "HIGH", published, last_modified: published }),
  ]);
  writePayload(join(workDir, "payload.db"), { cve: rows });
  const file = options.out ?? join(workDir, `main-${sequence}.snapshot.zip`);
  const { manifest, delta } = await sealSnapshot(join(workDir, "payload.db"), {
    key: builderKey,
    name: "main",
    sequence,
    builtAt: new Date(),
    expiresAt: new Date(Date.now() + 14 * DAY_MS),
    demo: false,
    sources: [source("nvd", rows.length)],
    workDir,
    ...options,
    out: file,
  });
  return { file, manifest, delta: delta! };
}

export function withBytes(bytes: Uint8Array | string, name = "altered.snapshot.zip"): string {
  const file = join(tempDir(), name);
  writeFileSync(file, bytes);
  return file;
}

export type Entries = Record<string, Uint8Array>;

/** A copy of a snapshot whose entries `edit` has changed, zipped by another writer. */
export function repacked(file: string, edit: (entries: Entries) => unknown): string {
  const entries = unzipSync(readFileSync(file));
  edit(entries);
  return withBytes(zipSync(entries, { level: 1 }));
}

/** The same, with a changed manifest that the builder's key has signed. */
export function resigned(file: string, edit: (manifest, entries: Entries) => unknown): string {
  return repacked(file, (entries) => {
    const manifest = JSON.parse(Buffer.from(entries["manifest.json"]!).toString());
    edit(manifest, entries);
    entries["manifest.json"] = Buffer.from(JSON.stringify(manifest));
    entries["manifest.json.minisig"] = Buffer.from(signMessage(entries["manifest.json"], builderKey, "edited"));
  });
}

/** Changes one bit in the middle of a file. */
export function damage(file: string): void {
  const bytes = readFileSync(file);
  bytes[bytes.length >> 1]! ^= 1;
  writeFileSync(file, bytes);
}
