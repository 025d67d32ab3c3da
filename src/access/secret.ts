import { createHash, randomInt } from "node:crypto";
import { RedoubtError } from "../base/mod.ts";
import { SANDBOX_KEY } from "../model/mod.ts";

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/** What can travel in a header unchanged, and is too long to guess. */
const USABLE = /^[!-~]{16,256}$/;

export function generateSecret(): string {
  return "rdt_v1_" + Array.from({ length: 24 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
}

/** A key is random, not a password, so a slow hash would add nothing. */
export function hashSecret(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

/** Taken from the first secret, so that a key registered on two replicas is one key when they meet. */
export function keyIdOf(hash: string): string {
  return `key_${hashSecret(hash).slice(0, 12)}`;
}

/** Refuses a key that clients hold but the appliance can't take. The message never repeats it. */
export function requireUsableSecret(secret: string): void {
  if (secret === SANDBOX_KEY) {
    throw new RedoubtError("invalid_key", "Cannot register the sandbox key: it is public. Give a secret one.");
  }
  if (!USABLE.test(secret)) {
    throw new RedoubtError(
      "invalid_key",
      "Cannot register that key: it must be one line of 16 to 256 ASCII characters, with no spaces.",
    );
  }
}
