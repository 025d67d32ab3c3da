import type { Command } from "commander";
import { RedoubtError, table } from "../base/mod.ts";
import { fingerprint, generateKeyPair, writeKeyPair } from "../snapshot/mod.ts";
import { jsonOption, report } from "./common.ts";
import { askSecrets, givenPassphrase, passphraseOption, type PassphraseOptions } from "./signing_key.ts";

interface KeygenOptions extends PassphraseOptions {
  out: string;
  askPassphrase?: boolean;
  json?: boolean;
}

export function addKeygen(parent: Command): void {
  parent.command("keygen")
    .description("make a key pair for signing snapshots")
    .requiredOption("--out <dir>", "the folder for signing.key and signing.pub")
    .option("--ask-passphrase", "protect the secret key with a passphrase typed at the terminal")
    .addOption(passphraseOption())
    .addOption(jsonOption())
    .action(keygen);
}

async function keygen(options: KeygenOptions): Promise<void> {
  const passphrase = options.askPassphrase ? await askNewPassphrase() : await givenPassphrase(options);
  const key = generateKeyPair();
  const { secretFile, publicFile } = await writeKeyPair(options.out, key, { passphrase });
  const result = {
    id: key.id,
    fingerprint: fingerprint(key.publicKey),
    secret_key: secretFile,
    public_key: publicFile,
    encrypted: passphrase !== undefined,
  };
  report(options, result, () => [
    ...table([
      ["Secret key", `${secretFile} (${passphrase ? "with a" : "no"} passphrase)`],
      ["Public key", publicFile],
      ["Key id", result.id],
      ["Fingerprint", result.fingerprint],
    ]),
    "",
    'Keep the secret key on this machine. Take the public key to each appliance, for "redoubt trust add".',
  ]);
}

async function askNewPassphrase(): Promise<string> {
  const [first, second] = await askSecrets(["Passphrase: ", "The same again: "]);
  if (first === second) return first!;
  throw new RedoubtError("no_passphrase", "The two passphrases differ. No key was written.");
}
