import { existsSync } from "node:fs";
import type { Command } from "commander";
import * as store from "../store/mod.ts";
import { RedoubtError, table } from "../base/mod.ts";
import { fingerprint, parsePublicKey, type PublicKey, readPublicKey } from "../snapshot/mod.ts";
import { dataOption, jsonOption, report, warn } from "./common.ts";

interface Flags {
  data: string;
  json?: boolean;
}

export const COMPARE_FINGERPRINT = 'Compare it with what "snapshot keygen" printed on the builder, by another route.';

export function addTrust(parent: Command): void {
  const trust = parent.command("trust").description("manage the keys whose snapshots are accepted");
  const command = (name: string, description: string): Command =>
    trust.command(name).description(description).addOption(dataOption()).addOption(jsonOption());
  command("add", "trust a builder's public key, and print its fingerprint")
    .argument("<pubkey>", "a signing.pub file, or the base64 line in it")
    .option("--fingerprint <sha256>", "refuse the key unless it has this fingerprint")
    .action(add);
  command("list", "show the trusted keys").action(list);
  command("remove", "stop trusting a key; snapshots that it signed are flagged")
    .argument("<key>", "its id, its fingerprint or its signing.pub file")
    .action(remove);
}

export function describeKey(key: PublicKey): { id: string; fingerprint: string } {
  return { id: key.id, fingerprint: fingerprint(key) };
}

async function add(source: string, flags: Flags & { fingerprint?: string }): Promise<void> {
  const key = await readPublicKey(source);
  if (flags.fingerprint !== undefined && flags.fingerprint.toLowerCase() !== fingerprint(key)) {
    const found = `its fingerprint is ${fingerprint(key)}, not ${flags.fingerprint}`;
    throw new RedoubtError("wrong_fingerprint", `Cannot trust "${source}": ${found}. Get the key again.`);
  }
  await store.prepareDataDir(flags.data);
  const added = await store.trustKey(flags.data, key);
  report(flags, { ...describeKey(key), added }, () => [
    added ? `Trusted key ${key.id}.` : `Key ${key.id} was already trusted.`,
    `Fingerprint: ${fingerprint(key)}`,
    ...flags.fingerprint === undefined ? [COMPARE_FINGERPRINT] : [],
  ]);
}

async function list(flags: Flags): Promise<void> {
  await store.requireDataDir(flags.data);
  const keys = (await store.readTrustedKeys(flags.data)).map(describeKey);
  report(
    flags,
    keys,
    () =>
      keys.length === 0
        ? ['No key is trusted. Add one with "redoubt trust add".']
        : table([["ID", "FINGERPRINT"], ...keys.map(({ id, fingerprint }) => [id, fingerprint])]),
  );
}

async function remove(name: string, flags: Flags): Promise<void> {
  await store.requireDataDir(flags.data);
  const isKey = existsSync(name) || parsePublicKey(name) !== undefined;
  const key = await store.untrustKey(flags.data, isKey ? fingerprint(await readPublicKey(name)) : name);
  const signed = (await store.listSnapshots(flags.data)).filter(({ signed_by }) => signed_by === key.id);
  report(flags, { ...describeKey(key), flagged: signed.map(({ id }) => id) }, () => [`Removed key ${key.id}.`]);
  for (const { id, live } of signed) {
    const effect = live ? "It is still served, flagged, until you import one signed by a current key" : "It is flagged";
    warn(`Snapshot ${id} was signed by this key. ${effect}.`);
  }
}
