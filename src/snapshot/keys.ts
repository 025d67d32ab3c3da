/** Making keys, and their files. Stock minisign reads what is written here, and the other way round. */
import { Buffer } from "node:buffer";
import { createPrivateKey, createPublicKey, randomBytes, scryptSync } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { blake2b } from "@noble/hashes/blake2.js";
import { messageOf, RedoubtError } from "../base/mod.ts";
import { formatPublicKey, keyIdBytes, parsePublicKey, type PublicKey, readKeyId, type SigningKey } from "./minisign.ts";

const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");
const SECRET_KEY = /^untrusted comment:.*\r?\n(RW[A-Za-z0-9+/]{209}=)$/;
const KEY_FILE_LIMIT = 4096;

/** Where each field of a secret key starts. From `id` on, a passphrase masks it. */
const AT = { kdf: 2, salt: 6, operations: 38, memory: 46, id: 54, seed: 62, publicKey: 94, checksum: 126, end: 158 };

/** scrypt with N = 2^17, r = 8, p = 1, in libsodium's terms. Minisign's own 1 GiB is too much for a small builder. */
const COST = { operations: 2n ** 22n, memory: 2n ** 27n };
const MOST_COST = { operations: 2n ** 28n, memory: 2n ** 30n };

function keyFromSeed(id: string, seed: Uint8Array): SigningKey {
  const secret = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, seed]), format: "der", type: "pkcs8" });
  const bytes = createPublicKey(secret).export({ format: "der", type: "spki" }).subarray(-32);
  return { id, secret, publicKey: { id, bytes } };
}

/** A new key, in memory only. */
export function generateKeyPair(): SigningKey {
  return keyFromSeed(readKeyId(randomBytes(8)), randomBytes(32));
}

/** Masks or unmasks a secret key in place, choosing scrypt's parameters from its limits as libsodium does. */
function applyPassphrase(key: Buffer, passphrase: string): void {
  const operations = Math.max(32768, Number(key.readBigUInt64LE(AT.operations)));
  const memory = Number(key.readBigUInt64LE(AT.memory));
  const boundByTime = operations < memory / 32;
  const N = 2 ** Math.max(1, Math.floor(Math.log2(boundByTime ? operations / 32 : memory / 1024)));
  const p = boundByTime ? 1 : Math.floor(operations / 32 / N);
  const salt = key.subarray(AT.salt, AT.operations);
  const mask = scryptSync(passphrase, salt, AT.end - AT.id, { N, r: 8, p, maxmem: 2 ** 31 });
  mask.forEach((byte, index) => key[AT.id + index]! ^= byte);
}

function formatSecretKey({ id, secret, publicKey }: SigningKey, passphrase: string | undefined): string {
  const seed = secret.export({ format: "der", type: "pkcs8" }).subarray(-32);
  const body = Buffer.concat([keyIdBytes(id), seed, publicKey.bytes]);
  const checksum = blake2b(Buffer.concat([Buffer.from("Ed"), body]), { dkLen: 32 });
  const key = Buffer.concat([Buffer.from("Ed\0\0B2"), Buffer.alloc(AT.id - AT.salt), body, checksum]);
  if (passphrase) {
    key.write("Sc", AT.kdf);
    key.set(randomBytes(32), AT.salt);
    key.writeBigUInt64LE(COST.operations, AT.operations);
    key.writeBigUInt64LE(COST.memory, AT.memory);
    applyPassphrase(key, passphrase);
  }
  return `untrusted comment: minisign ${passphrase ? "encrypted " : ""}secret key\n${key.toString("base64")}\n`;
}

/** Writes `signing.key`, for its owner alone, and `signing.pub`. It never overwrites a key. */
export async function writeKeyPair(
  dir: string,
  key: SigningKey,
  { passphrase }: { passphrase?: string } = {},
): Promise<{ secretFile: string; publicFile: string }> {
  const [secretFile, publicFile] = [join(dir, "signing.key"), join(dir, "signing.pub")];
  const taken = [secretFile, publicFile].find((file) => existsSync(file));
  if (taken) {
    throw new RedoubtError("key_exists", `"${taken}" already exists and is never overwritten. Choose another folder.`);
  }
  await mkdir(dir, { recursive: true });
  await writeFile(secretFile, formatSecretKey(key, passphrase), { flag: "wx", mode: 0o600, flush: true });
  await writeFile(publicFile, formatPublicKey(key.publicKey), { flag: "wx", flush: true });
  return { secretFile, publicFile };
}

async function readKeyFile(file: string): Promise<string> {
  try {
    return (await text(createReadStream(file, { end: KEY_FILE_LIMIT }))).trim();
  } catch (cause) {
    throw new RedoubtError("unreadable_key", `Cannot read the key "${file}": ${messageOf(cause)}`, { cause });
  }
}

/** Reads a secret key file. `passphrase` is called only if the key has one. */
export async function readSigningKey(file: string, passphrase: () => Promise<string>): Promise<SigningKey> {
  const refuse = (why: string): RedoubtError => new RedoubtError("bad_key", `Cannot sign with "${file}": ${why}`);
  const content = await readKeyFile(file);
  if (parsePublicKey(content)) throw refuse("it is a public key. Give the secret one, signing.key.");
  const bytes = Buffer.from(SECRET_KEY.exec(content)?.[1] ?? "", "base64");
  const kind = bytes.toString("latin1", 0, AT.salt);
  const encrypted = kind === "EdScB2";
  if (!encrypted && kind !== "Ed\0\0B2") {
    throw refuse('it is not a minisign secret key. Make one with "redoubt snapshot keygen".');
  }
  if (encrypted) {
    const { operations, memory } = MOST_COST;
    if (bytes.readBigUInt64LE(AT.operations) > operations || bytes.readBigUInt64LE(AT.memory) > memory) {
      throw refuse("it asks for more time or memory than any minisign key does. Restore it from a backup.");
    }
    applyPassphrase(bytes, await passphrase());
  }
  const key = keyFromSeed(readKeyId(bytes.subarray(AT.id, AT.seed)), bytes.subarray(AT.seed, AT.publicKey));
  if (key.publicKey.bytes.equals(bytes.subarray(AT.publicKey, AT.checksum))) return key;
  throw refuse(encrypted ? "the passphrase is wrong." : "it is damaged. Restore it from a backup.");
}

/** Reads a public key from a file, or from its base64 line given in place of a file's name. */
export async function readPublicKey(fileOrKey: string): Promise<PublicKey> {
  const given = parsePublicKey(fileOrKey);
  if (given) return given;
  const content = await readKeyFile(fileOrKey);
  const key = parsePublicKey(content);
  if (key) return key;
  const what = SECRET_KEY.test(content) ? "a secret key, which must stay on the builder" : "not a minisign public key";
  throw new RedoubtError("bad_key", `"${fileOrKey}" is ${what}. Give the signing.pub that "snapshot keygen" wrote.`);
}
