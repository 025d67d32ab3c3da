export * from "./coverage.ts";
export { generateKeyPair, readPublicKey, readSigningKey, writeKeyPair } from "./keys.ts";
export { fingerprint, formatPublicKey, parsePublicKey, type PublicKey, type SigningKey } from "./minisign.ts";
export * from "./payload.ts";
export { requireBase, type SealOptions, sealSnapshot } from "./seal.ts";
export {
  MANIFEST_ENTRY,
  parseManifest,
  PAYLOAD_ENTRY,
  SIGNATURE_ENTRY,
  type Verified,
  verifyManifest,
} from "./signed_manifest.ts";
export { checkSnapshot, readManifest, refusalOf, SnapshotFile } from "./snapshot_file.ts";
