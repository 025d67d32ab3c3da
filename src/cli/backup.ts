import { resolve } from "node:path";
import type { Command } from "commander";
import { type KeyInfo, listKeys, restoreKeys } from "../access/mod.ts";
import { table } from "../base/mod.ts";
import * as store from "../store/mod.ts";
import { restoreSite } from "../systems/mod.ts";
import { dataOption, jsonOption, report, warn } from "./common.ts";
import { writeOutputFile } from "./output.ts";

/** The libSQL files that the site fills. */
const DATABASES: store.SiteDatabase[] = [
  { name: "access.db", merge: (dataDir, file, events) => restoreKeys(dataDir, file, store.revokedApiKeys(events)) },
  { name: "systems.db", merge: restoreSite },
];

interface Flags {
  data: string;
  json?: boolean;
}

export function addBackup(parent: Command): void {
  const command = (name: string, description: string): Command =>
    parent.command(name).description(description).addOption(dataOption()).addOption(jsonOption());
  command("backup", "save all that this site made, and the live snapshot; a running server goes on")
    .argument("<file>", "the file to write")
    .action(backUp);
  command("restore", "put a backup into a data directory, keeping later revocations; stop the server first")
    .argument("<file>", 'a file from "redoubt backup"')
    .action(restore);
}

async function backUp(file: string, flags: Flags): Promise<void> {
  await store.requireDataDir(flags.data);
  // This first repairs a key database that is damaged, or lacks a revocation.
  await listKeys(flags.data);
  const { snapshot, warnings } = await store.backUp(flags.data, {
    databases: DATABASES,
    file: resolve(file),
    write: (chunks) => writeOutputFile(file, chunks, { mode: 0o600 }),
  });
  report(
    flags,
    { file, snapshot, warnings },
    () => [`Wrote "${file}"${snapshot ? `, with snapshot ${snapshot}` : ""}.`],
  );
  warnings.forEach(warn);
}

async function activeKeys(dataDir: string): Promise<KeyInfo[]> {
  return (await listKeys(dataDir)).filter(({ status }) => status === "active");
}

async function restore(file: string, flags: Flags): Promise<void> {
  const { data } = flags;
  await store.prepareDataDir(data);
  const before = new Set((await activeKeys(data).catch(() => [])).map(({ id }) => id));
  const { createdAt, snapshot, signingKeys, allowed, warnings } = await store.restore(data, file, DATABASES);
  const apiKeys = (await activeKeys(data)).filter(({ id }) => !before.has(id));
  const trusted_again = { api_keys: apiKeys.map(({ id }) => id), signing_keys: signingKeys, allow_list: allowed };
  await store.audit(data, "backup_restored", { file: resolve(file), created_at: createdAt, trusted_again });
  const rows = [
    ...apiKeys.map(({ id, name }) => ["  API key", id, name]),
    ...signingKeys.map((id) => ["  Signing key", id]),
    ...allowed.map((entry) => ["  Allow list", entry]),
  ];
  report(flags, { file, created_at: createdAt, snapshot, trusted_again, warnings }, () => [
    `Restored the backup of ${createdAt}. ${snapshot ? `Snapshot ${snapshot}` : "No snapshot"} is live.`,
    ...rows.length === 0 ? ["Nothing that was revoked or removed here is trusted again."] : [
      "",
      "These are trusted again. If you revoked, rotated or removed any of them after the backup, do so once more:",
      ...table(rows),
    ],
  ]);
  warnings.forEach(warn);
}
