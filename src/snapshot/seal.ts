import { mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { RedoubtError } from "../base/mod.ts";
import { replaceFile } from "../io/mod.ts";
import { type Manifest, manifestSchema, type SourceEntry } from "../model/mod.ts";
import { writeChanges } from "./delta.ts";
import type { SigningKey } from "./minisign.ts";
import { Payload } from "./payload.ts";
import { CHANGES_ENTRY, MANIFEST_ENTRY, PAYLOAD_ENTRY, SIGNATURE_ENTRY, signManifest } from "./signed_manifest.ts";
import { readManifest, unpackSnapshot } from "./snapshot_file.ts";
import { type Deflated, deflateFile, writeZip } from "./zip_writer.ts";

export interface SealOptions {
  /** The snapshot file to write. It appears whole or not at all. */
  out: string;
  key: SigningKey;
  name: string;
  sequence: number;
  builtAt: Date;
  expiresAt: Date;
  demo: boolean;
  sources: SourceEntry[];
  missingDownloads?: string[];
  kevRecords?: number;
  coverage?: Manifest["coverage"];
  /** An earlier snapshot file: a delta from it is written beside `out`. */
  base?: string;
  /** A folder for temporary files, which the caller removes. */
  workDir: string;
}

/** A database is large, so it is packed for speed; changes are small, so for size. */
const LEVEL = { [PAYLOAD_ENTRY]: 4, [CHANGES_ENTRY]: 9 };

/** Signs and packs a payload database. `delta` is the path of the delta, if a base was given. */
export async function sealSnapshot(
  payload: string,
  options: SealOptions,
): Promise<{ manifest: Manifest; delta?: string }> {
  const { out, key, base, workDir } = options;
  const deflate = (name: keyof typeof LEVEL, file: string): Promise<Deflated> =>
    deflateFile(file, { to: join(workDir, `${name}.deflated`), level: LEVEL[name] });
  const [description, deflated] = await Promise.all([describe(payload, options), deflate(PAYLOAD_ENTRY, payload)]);
  await mkdir(dirname(out), { recursive: true });
  if (base === undefined) return { manifest: await pack(out, description, { key, name: PAYLOAD_ENTRY, deflated }) };

  // The base is read before anything is written, since `out` may be the same file.
  await requireBase(base, options);
  const [baseDatabase, changes] = [join(workDir, "base.db"), join(workDir, CHANGES_ENTRY)];
  const { sequence, content_digest } = await unpackSnapshot(base, baseDatabase);
  writeChanges(changes, { base: baseDatabase, result: payload });
  await rm(baseDatabase);
  const manifest = await pack(out, description, { key, name: PAYLOAD_ENTRY, deflated });
  const delta = `${out.replace(/(\.snapshot)?(\.zip)?$/i, "")}.from-${sequence}.delta.zip`;
  await pack(delta, { ...description, base: { sequence, content_digest } }, {
    key,
    name: CHANGES_ENTRY,
    deflated: await deflate(CHANGES_ENTRY, changes),
  });
  return { manifest, delta };
}

/** Refuses a base that no appliance could apply the next snapshot's delta to. Cheap enough to call before a build. */
export async function requireBase(base: string, next: { name: string; sequence: number }): Promise<void> {
  const refuse = (why: string): RedoubtError => new RedoubtError("bad_base", `Cannot use "${base}" as a base: ${why}`);
  const manifest = await readManifest(base);
  if (manifest.base) throw refuse("it is a delta. Give the full snapshot.");
  if (manifest.name !== next.name) throw refuse(`it is of dataset "${manifest.name}", not "${next.name}".`);
  if (manifest.sequence >= next.sequence) {
    throw refuse(`its sequence ${manifest.sequence} is not below the new ${next.sequence}. Give a higher --sequence.`);
  }
}

async function describe(file: string, options: SealOptions): Promise<Manifest> {
  const { name, sequence, builtAt, expiresAt, demo, sources } = options;
  using payload = new Payload(file);
  const { data, error } = manifestSchema.safeParse({
    format: payload.format,
    name,
    sequence,
    built_at: builtAt.toISOString(),
    expires_at: expiresAt.toISOString(),
    demo,
    sources,
    missing_downloads: options.missingDownloads?.length ? options.missingDownloads : undefined,
    kev_records: options.kevRecords,
    coverage: options.coverage,
    ...await payload.contentMeanwhile(),
    payloads: [],
  });
  if (data) return data;
  const { path, message } = error.issues[0]!;
  throw new RedoubtError("bad_manifest", `Cannot sign the snapshot: its ${path.join(".")} is not valid (${message}).`);
}

async function pack(
  out: string,
  description: Manifest,
  { key, name, deflated }: { key: SigningKey; name: string; deflated: Deflated },
): Promise<Manifest> {
  const manifest = { ...description, payloads: [{ name, size: deflated.size, sha256: deflated.sha256 }] };
  const signed = signManifest(manifest, key);
  await replaceFile(out, (partial) =>
    writeZip(partial, [
      { name: MANIFEST_ENTRY, bytes: signed.manifest },
      { name: SIGNATURE_ENTRY, bytes: signed.signature },
      { name, deflated },
    ]));
  await rm(deflated.file);
  return manifest;
}
