import { Buffer } from "node:buffer";
import { quote, RedoubtError } from "../base/mod.ts";
import { parseJson } from "../io/mod.ts";
import { type Manifest, manifestSchema, SNAPSHOT_FORMAT, tablesOf } from "../model/mod.ts";
import { parseSignature, type PublicKey, type SigningKey, signMessage } from "./minisign.ts";

export const MANIFEST_ENTRY = "manifest.json";
export const SIGNATURE_ENTRY = "manifest.json.minisig";
export const PAYLOAD_ENTRY = "payload.db";
export const CHANGES_ENTRY = "changes.txt";

/** A manifest's exact bytes, and the signature over them. */
export interface SignedBytes {
  manifest: Uint8Array;
  signature: Uint8Array;
}

export interface Verified {
  manifest: Manifest;
  signer: PublicKey;
}

export function signManifest(manifest: Manifest, key: SigningKey): SignedBytes {
  const bytes = Buffer.from(JSON.stringify(manifest, null, 2) + "\n");
  const comment = `redoubt snapshot ${manifest.name}-${manifest.sequence} built ${manifest.built_at}`;
  return { manifest: bytes, signature: Buffer.from(signMessage(bytes, key, comment)) };
}

/** Checks the signature, and only then parses what it covers. */
export function verifyManifest(signed: SignedBytes, trusted: readonly PublicKey[]): Verified {
  const signature = parseSignature(signed.signature);
  const candidates = trusted.filter((key) => key.id === signature.keyId);
  if (candidates.length === 0) {
    throw new RedoubtError(
      "unknown_key",
      `it is signed by key ${signature.keyId}, which is not trusted. ` +
        `If that is your builder's key, compare its fingerprint and trust it ("redoubt trust add").`,
    );
  }
  const signer = candidates.find((key) => signature.isValid(signed.manifest, key));
  if (signer) return { manifest: parseManifest(signed.manifest), signer };
  throw new RedoubtError(
    "bad_signature",
    "its manifest does not match its signature: one of them was changed after signing. Get a fresh copy.",
  );
}

export function parseManifest(bytes: Uint8Array): Manifest {
  const refuse = (what: string): RedoubtError =>
    new RedoubtError("bad_manifest", `its manifest is not valid (${what}). Build the snapshot again.`);
  let json: { format?: unknown } | null;
  try {
    json = parseJson(Buffer.from(bytes).toString()) as typeof json;
  } catch {
    throw refuse("not JSON");
  }
  // A newer format may have any shape, so its number is read before the rest.
  if (typeof json?.format === "number" && json.format > SNAPSHOT_FORMAT) {
    throw new RedoubtError(
      "newer_format",
      `it has format ${json.format}, newer than this release reads (${SNAPSHOT_FORMAT}). Upgrade Redoubt.`,
    );
  }
  const { data: manifest, error } = manifestSchema.safeParse(json);
  if (error) throw refuse(`${error.issues[0]!.path.join(".")}: ${error.issues[0]!.message}`);
  const known: string[] = tablesOf(manifest.format);
  const unknown = Object.keys(manifest.rows).find((table) => !known.includes(table));
  if (unknown !== undefined) {
    const why = `it has a table, ${quote(unknown)}, that this release does not read. Upgrade Redoubt.`;
    throw new RedoubtError("newer_format", why);
  }
  const expected = manifest.base ? CHANGES_ENTRY : PAYLOAD_ENTRY;
  if (manifest.payloads.length !== 1 || manifest.payloads[0]!.name !== expected) {
    throw refuse(`its one payload must be "${expected}"`);
  }
  return manifest;
}
