/** Public keys and signatures in minisign's text formats. */
import { Buffer } from "node:buffer";
import { createHash, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { RedoubtError } from "../base/mod.ts";

export interface PublicKey {
  /** Sixteen hex digits, as minisign prints them. Anyone can choose an id: compare fingerprints. */
  readonly id: string;
  readonly bytes: Buffer;
}

export interface SigningKey {
  readonly id: string;
  readonly publicKey: PublicKey;
  readonly secret: KeyObject;
}

export interface Signature {
  readonly keyId: string;
  isValid(message: Uint8Array, key: PublicKey): boolean;
}

const SPKI_PREFIX = Buffer.from("302a300506032b6570032100", "hex");
const PUBLIC_KEY = /^(?:untrusted comment:.*\r?\n)?(RW[A-Za-z0-9+/]{54})$/;
const SIGNATURE =
  /^untrusted comment: .*\r?\n([A-Za-z0-9+/]{99}=)\r?\ntrusted comment: (.*)\r?\n([A-Za-z0-9+/]{86}==)\s*$/;

/** Minisign stores an id as a little-endian number. */
export function readKeyId(bytes: Uint8Array): string {
  return Buffer.from(bytes).reverse().toString("hex").toUpperCase();
}

export function keyIdBytes(id: string): Buffer {
  return Buffer.from(id, "hex").reverse();
}

/** The SHA-256 of the key's base64 line, so that `tail -n 1 signing.pub | sha256sum` gives the same. */
export function fingerprint(key: PublicKey): string {
  return createHash("sha256").update(`${keyLine(key)}\n`).digest("hex");
}

function keyLine(key: PublicKey): string {
  return Buffer.concat([Buffer.from("Ed"), keyIdBytes(key.id), key.bytes]).toString("base64");
}

export function formatPublicKey(key: PublicKey): string {
  return `untrusted comment: minisign public key ${key.id}\n${keyLine(key)}\n`;
}

/** Reads the text of a public key file, or its base64 line alone. */
export function parsePublicKey(text: string): PublicKey | undefined {
  const bytes = Buffer.from(PUBLIC_KEY.exec(text.trim())?.[1] ?? "", "base64");
  if (bytes.toString("latin1", 0, 2) !== "Ed") return undefined;
  return { id: readKeyId(bytes.subarray(2, 10)), bytes: bytes.subarray(10) };
}

function prehash(message: Uint8Array): Buffer {
  return createHash("blake2b512").update(message).digest();
}

/** The text of a `.minisig` file. `comment`, one line, is signed too. */
export function signMessage(message: Uint8Array, key: SigningKey, comment: string): string {
  const signature = sign(null, prehash(message), key.secret);
  return [
    `untrusted comment: signature from minisign key ${key.id}`,
    Buffer.concat([Buffer.from("ED"), keyIdBytes(key.id), signature]).toString("base64"),
    `trusted comment: ${comment}`,
    sign(null, Buffer.concat([signature, Buffer.from(comment)]), key.secret).toString("base64"),
    "",
  ].join("\n");
}

/** Reads a `.minisig` file, of the prehashed kind or the legacy one. */
export function parseSignature(file: Uint8Array): Signature {
  const [, line = "", comment = "", commentLine = ""] = SIGNATURE.exec(Buffer.from(file).toString("latin1")) ?? [];
  const bytes = Buffer.from(line, "base64");
  const algorithm = bytes.toString("latin1", 0, 2);
  if (algorithm !== "ED" && algorithm !== "Ed") {
    throw new RedoubtError("bad_signature", "its signature is not a minisign signature. Get a fresh copy.");
  }
  const signature = bytes.subarray(10);
  const commented = Buffer.concat([signature, Buffer.from(comment, "latin1")]);
  return {
    keyId: readKeyId(bytes.subarray(2, 10)),
    isValid(message, { bytes }) {
      const key = createPublicKey({ key: Buffer.concat([SPKI_PREFIX, bytes]), format: "der", type: "spki" });
      return verify(null, algorithm === "ED" ? prehash(message) : message, key, signature) &&
        verify(null, commented, key, Buffer.from(commentLine, "base64"));
    },
  };
}
