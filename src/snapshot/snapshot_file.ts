/** Reading a snapshot file. Refusals here are clauses about "it": {@link refusalOf} makes a sentence of one. */
import { createHash } from "node:crypto";
import { open, rm } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { isFullDisk, messageOf, RedoubtError } from "../base/mod.ts";
import type { Manifest } from "../model/mod.ts";
import { applyChanges } from "./delta.ts";
import type { PublicKey } from "./minisign.ts";
import { Payload } from "./payload.ts";
import {
  MANIFEST_ENTRY,
  parseManifest,
  SIGNATURE_ENTRY,
  type SignedBytes,
  type Verified,
  verifyManifest,
} from "./signed_manifest.ts";
import { requireChecksum, type ZipEntry, ZipReader } from "./zip_reader.ts";

const MANIFEST_LIMIT = 4 << 20;
const SIGNATURE_LIMIT = 16 << 10;

/** Makes any failure into one line that names the action and the file, and keeps its code. */
export function refusalOf(error: unknown, action: string, file: string): RedoubtError {
  const known = error instanceof RedoubtError ? error.code : "failed";
  const [code, why] = isFullDisk(error)
    ? ["no_space", "the disk is full. Free some space and try again."]
    : [known, messageOf(error)];
  return new RedoubtError(code, `Cannot ${action} "${file}": ${why}`, { cause: error });
}

/**
 * An open snapshot file. The medium may change between two reads, so nothing is read twice: the manifest is checked in
 * memory, and the payload is hashed as it is inflated into our own copy.
 */
export class SnapshotFile implements AsyncDisposable {
  private constructor(
    private readonly zip: ZipReader,
    readonly signed: SignedBytes,
    readonly manifest: Manifest,
    readonly signer: PublicKey | undefined,
  ) {}

  /** Checks the container, the signature and the manifest. `"unverified"` is for the connected side's own files. */
  static open(file: string, trusted: readonly PublicKey[]): Promise<SnapshotFile & Verified>;
  static open(file: string, trusted: "unverified"): Promise<SnapshotFile>;
  static async open(file: string, trusted: readonly PublicKey[] | "unverified"): Promise<SnapshotFile> {
    const zip = await ZipReader.open(file);
    try {
      requirePlainNames(zip.entries);
      const [manifestEntry, signatureEntry] = signedEntries(zip.entries);
      const signed = {
        manifest: await zip.bytes(manifestEntry, MANIFEST_LIMIT),
        signature: await zip.bytes(signatureEntry, SIGNATURE_LIMIT),
      };
      const { manifest, signer } = trusted === "unverified"
        ? { manifest: parseManifest(signed.manifest), signer: undefined }
        : verifyManifest(signed, trusted);
      requireChecksum(manifestEntry, signed.manifest);
      requireChecksum(signatureEntry, signed.signature);
      requireListed(zip.entries, manifest);
      return new SnapshotFile(zip, signed, manifest, signer);
    } catch (error) {
      await zip[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** Inflates the payload entry to `out`, or nowhere, and checks its size and hash. */
  async extract(out?: string): Promise<void> {
    const { name, size: signedSize, sha256 } = this.manifest.payloads[0]!;
    const entry = this.zip.entries.find((entry) => entry.name === name)!;
    const target = out === undefined ? undefined : await open(out, "w");
    const hash = createHash("sha256");
    let [size, crc] = [0, 0];
    try {
      for await (const piece of this.zip.content(entry)) {
        size += piece.length;
        if (size > signedSize) {
          const why = `"${name}" inflates past its signed size of ${signedSize} bytes. Get a fresh copy.`;
          throw new RedoubtError("oversized", why);
        }
        hash.update(piece);
        crc = crc32(piece, crc);
        await target?.writeFile(piece);
      }
    } finally {
      await target?.close();
    }
    if (size !== signedSize || hash.digest("hex") !== sha256) {
      const why = `"${name}" does not match its signed SHA-256: it was damaged or changed. Get a fresh copy.`;
      throw new RedoubtError("payload_mismatch", why);
    }
    requireChecksum(entry, { size, crc });
  }

  /** Writes the whole dataset's database to `out`, and checks its rows. A delta needs `base`, its base's database. */
  async unpack(out: string, base?: string): Promise<void> {
    if (!this.manifest.base) {
      await this.extract(out);
    } else if (base === undefined) {
      throw new RedoubtError("wrong_base", "it is a delta, which holds only changes. Give a full snapshot.");
    } else {
      const changes = `${out}.changes`;
      await this.extract(changes);
      applyChanges(changes, { base, out }, this.manifest.format);
      await rm(changes);
    }
    requireContent(out, this.manifest);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.zip[Symbol.asyncDispose]();
  }
}

function requirePlainNames(entries: ZipEntry[]): void {
  const seen = new Set<string>();
  for (const { name } of entries) {
    const shown = JSON.stringify(name.slice(0, 100));
    if (/^([/\\]|[a-z]:)|(^|[/\\])\.\.([/\\]|$)/i.test(name)) {
      throw new RedoubtError(
        "unsafe_entry",
        `its ZIP entry ${shown} has a path that escapes the folder. Do not use it.`,
      );
    }
    if (seen.has(name)) throw new RedoubtError("repeated_entry", `its ZIP entry ${shown} is repeated. Do not use it.`);
    seen.add(name);
  }
}

function signedEntries(entries: ZipEntry[]): [manifest: ZipEntry, signature: ZipEntry] {
  const manifest = entries.find(({ name }) => name === MANIFEST_ENTRY);
  const signature = entries.find(({ name }) => name === SIGNATURE_ENTRY);
  const advice = 'Give a file that "snapshot build" wrote.';
  if (!manifest) throw new RedoubtError("not_a_snapshot", `it is not a snapshot: no ${MANIFEST_ENTRY}. ${advice}`);
  if (!signature) throw new RedoubtError("unsigned", `it is unsigned: it has no ${SIGNATURE_ENTRY}. ${advice}`);
  return [manifest, signature];
}

function requireListed(entries: ZipEntry[], manifest: Manifest): void {
  const payload = manifest.payloads[0]!.name;
  const extra = entries.find(({ name }) => ![MANIFEST_ENTRY, SIGNATURE_ENTRY, payload].includes(name));
  if (extra) {
    const shown = JSON.stringify(extra.name.slice(0, 100));
    throw new RedoubtError("extra_entry", `it has an extra ZIP entry, ${shown}, that nobody signed. Get a fresh copy.`);
  }
  if (entries.length < 3) throw new RedoubtError("missing_entry", `its "${payload}" is missing. Get a fresh copy.`);
}

function requireContent(file: string, manifest: Manifest): void {
  let content;
  try {
    using payload = new Payload(file);
    if (payload.format !== manifest.format) {
      throw new Error(`it is of format ${payload.format}, not ${manifest.format}`);
    }
    content = payload.content();
  } catch (cause) {
    const why = `its payload is not a Redoubt database (${messageOf(cause)}). Build the snapshot again.`;
    throw new RedoubtError("bad_payload", why, { cause });
  }
  const miscounted = Object.entries(content.rows).some(([table, count]) => count !== (manifest.rows[table] ?? 0));
  if (content.content_digest === manifest.content_digest && !miscounted) return;
  const advice = manifest.base ? "Import the full snapshot." : "Build the snapshot again.";
  throw new RedoubtError("content_mismatch", `its rows do not match the signed content digest. ${advice}`);
}

async function reading<T>(file: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    throw refusalOf(error, "read", file);
  }
}

/** A file's manifest, with no check of who signed it. Never install a snapshot based on this. */
export function readManifest(file: string): Promise<Manifest> {
  return reading(file, async () => {
    await using snapshot = await SnapshotFile.open(file, "unverified");
    return snapshot.manifest;
  });
}

/** Checks all that can be checked without writing: container, signature if keys are given, and the payload's hash. */
export function checkSnapshot(file: string, trusted?: readonly PublicKey[]): Promise<Manifest> {
  return reading(file, async () => {
    await using snapshot = await (trusted ? SnapshotFile.open(file, trusted) : SnapshotFile.open(file, "unverified"));
    await snapshot.extract();
    return snapshot.manifest;
  });
}

/** Writes a full snapshot's database to `out`, checked against the manifest, and the signature if keys are given. */
export function unpackSnapshot(file: string, out: string, trusted?: readonly PublicKey[]): Promise<Manifest> {
  return reading(file, async () => {
    await using snapshot = await (trusted ? SnapshotFile.open(file, trusted) : SnapshotFile.open(file, "unverified"));
    await snapshot.unpack(out);
    return snapshot.manifest;
  });
}
