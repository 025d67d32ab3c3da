import { readFile } from "node:fs/promises";
import process from "node:process";
import type { Command } from "commander";
import { createKey, type IssuedKey, listKeys } from "../access/mod.ts";
import { RedoubtError } from "../base/mod.ts";
import { fingerprint, type PublicKey, readPublicKey } from "../snapshot/mod.ts";
import { giveDataDirTo, prepareDataDir, readTrustedKeys, trustKey } from "../store/mod.ts";
import { collect, dataOption, jsonOption, report } from "./common.ts";
import { auditKey } from "./key.ts";
import { COMPARE_FINGERPRINT, describeKey } from "./trust.ts";

interface Flags {
  data: string;
  trust?: string[];
  owner?: string;
  json?: boolean;
}

export function addInit(parent: Command): void {
  parent.command("init")
    .description("set up a data directory, trust a builder's key and make a first API key")
    .addOption(dataOption())
    .option("--trust <pubkey>", "the builder's signing.pub; may be repeated", collect)
    .option("--owner <user|uid:gid>", "as root: give the directory to the user that the service runs as")
    .addOption(jsonOption())
    .action(init);
}

/** Safe to run again: it adds only what is missing. */
async function init(flags: Flags): Promise<void> {
  const { data } = flags;
  const keys = await Promise.all((flags.trust ?? []).map(readPublicKey));
  const owner = flags.owner === undefined ? undefined : await findUser(flags.owner);
  await prepareDataDir(data);
  if (owner) giveDataDirTo(data, owner);
  for (const key of keys) await trustKey(data, key);
  const trusted = await readTrustedKeys(data);
  const show = (apiKey?: IssuedKey): void => reportReady(flags, trusted, apiKey);
  if ((await listKeys(data)).length > 0) return show();
  await auditKey(
    data,
    "key_created",
    await createKey(data, { plan: "pro", slots: "unlimited", name: "first", role: "admin", show }),
  );
}

function reportReady(flags: Flags, trusted: PublicKey[], apiKey: IssuedKey | undefined): void {
  const { data } = flags;
  const result = { data, trusted: trusted.map(describeKey), id: apiKey?.id ?? null, key: apiKey?.key ?? null };
  report(flags, result, () => [
    `The data directory "${data}" is ready.`,
    "",
    ...trusted.map((key) => `Trusted key ${key.id}, fingerprint ${fingerprint(key)}`),
    trusted.length > 0 ? COMPARE_FINGERPRINT : "No builder's key is trusted yet.",
    "",
    ...apiKey
      ? [
        "Your first API key (Pro, admin, unlimited slots). Keep it now: only its hash is stored.",
        "",
        `  ${apiKey.key}`,
      ]
      : ['API keys already exist, so none was made. See "redoubt key list".'],
    "",
    "Next:",
    ...nextSteps(data, trusted.length > 0).map((step) => `  ${step}`),
  ]);
}

function nextSteps(dataDir: string, trustsAKey: boolean): string[] {
  const word = /^[\w@%+=:,./-]+$/.test(dataDir) ? dataDir : `'${dataDir.replaceAll("'", `'\\''`)}'`;
  return [...trustsAKey ? [] : ["trust add signing.pub"], "snapshot import main-1.snapshot.zip", "doctor", "serve"]
    .map((command) => `redoubt ${command} --data ${word}`);
}

async function findUser(name: string): Promise<{ uid: number; gid: number }> {
  const refuse = (why: string): RedoubtError =>
    new RedoubtError("bad_owner", `Cannot give the data directory to "${name}": ${why}`);
  if (process.geteuid?.() !== 0) throw refuse("only root can. Run as root, or as that user without --owner.");
  const numbers = /^(\d{1,9})(?::(\d{1,9}))?$/.exec(name);
  if (numbers) return { uid: Number(numbers[1]), gid: Number(numbers[2] ?? numbers[1]) };
  const users = (await readFile("/etc/passwd", "utf8").catch(() => "")).split("\n").map((line) => line.split(":"));
  const user = users.find((fields) => fields.length > 3 && fields[0] === name);
  if (user) return { uid: Number(user[2]), gid: Number(user[3]) };
  throw refuse("/etc/passwd has no such user. Create it, or give the numbers as UID:GID.");
}
