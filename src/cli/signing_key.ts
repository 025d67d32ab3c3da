import { readFile, stat } from "node:fs/promises";
import process from "node:process";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { Option } from "commander";
import { messageOf, RedoubtError } from "../base/mod.ts";
import { readSigningKey, type SigningKey } from "../snapshot/mod.ts";
import { warn } from "./common.ts";

export interface PassphraseOptions {
  passphraseFile?: string;
}

/** No option takes the passphrase itself: other users can read a command line. */
export function passphraseOption(): Option {
  return new Option(
    "--passphrase-file <file>",
    "read the key's passphrase from this file's first line; REDOUBT_PASSPHRASE may hold it instead",
  );
}

/** The passphrase from `--passphrase-file` or `REDOUBT_PASSPHRASE`, if either is set. */
export async function givenPassphrase({ passphraseFile: file }: PassphraseOptions): Promise<string | undefined> {
  if (file === undefined) return process.env.REDOUBT_PASSPHRASE || undefined;
  const text = await readFile(file, "utf8").catch((cause) => {
    throw new RedoubtError("no_passphrase", `Cannot read the passphrase file "${file}": ${messageOf(cause)}`);
  });
  const [line] = text.split(/\r?\n/);
  if (line) return line;
  throw new RedoubtError(
    "no_passphrase",
    `The passphrase file "${file}" is empty. Put the passphrase on its first line.`,
  );
}

/** Asks each question at the terminal, without showing what is typed. */
export async function askSecrets(questions: string[]): Promise<string[]> {
  if (!process.stdin.isTTY) {
    throw new RedoubtError(
      "no_passphrase",
      "The key needs a passphrase, and there is no terminal to ask at. Give --passphrase-file, or set REDOUBT_PASSPHRASE.",
    );
  }
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  const lines = terminal[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(question);
      const { value } = await lines.next();
      process.stderr.write("\n");
      if (!value) throw new RedoubtError("no_passphrase", "No passphrase was given.");
      answers.push(value);
    }
    return answers;
  } finally {
    terminal.close();
  }
}

/** Loads the file that `--key` names. A passphrase comes from the file, the variable or the terminal, in that order. */
export async function loadSigningKey(file: string, options: PassphraseOptions = {}): Promise<SigningKey> {
  const key = await readSigningKey(
    file,
    async () => await givenPassphrase(options) ?? (await askSecrets([`Passphrase for ${file}: `]))[0]!,
  );
  const stats = await stat(file);
  if (stats.isFile() && stats.mode & 0o077) {
    warn(`Other users can read the signing key "${file}". Run chmod 600 on it.`);
  }
  return key;
}
