import process from "node:process";
import type { Command } from "commander";
import { messageOf, table } from "../base/mod.ts";
import { siteSummary, swapLines } from "../report/mod.ts";
import * as store from "../store/mod.ts";
import { dataOption, jsonOption, parsePositiveInteger, report, warn } from "./common.ts";
import { newsOfSwap } from "./site/after_swap.ts";

interface Flags {
  data: string;
  json?: boolean;
}

export function addStoreCommands(parent: Command): void {
  const command = (name: string, description: string): Command =>
    parent.command(name).description(description).addOption(dataOption()).addOption(jsonOption());
  command("import", "verify a snapshot or a delta and make it live, beside a running server or not")
    .argument("<file>", "the snapshot or delta")
    .option("--allow-older", "take an older or reused sequence and count on from it, as after a mistyped one")
    .option("--allow-shrink", "take a snapshot that lost a whole source, or over 10% of its records")
    .action(importFile);
  command("list", "show the live snapshot and those kept for rollback").action(list);
  command("rollback", "go back to the snapshot that was live before")
    .option("--to <sequence>", "go to this kept snapshot instead", parsePositiveInteger)
    .action(rollBack);
}

/** Scripts get nothing on standard error but warnings and a failure's one line. */
function onStep(step: string): void {
  if (process.stderr.isTTY) process.stderr.write(`${step}...\n`);
}

async function importFile(file: string, flags: Flags & { allowOlder?: boolean; allowShrink?: boolean }): Promise<void> {
  const { data, allowOlder, allowShrink } = flags;
  await store.prepareDataDir(data);
  store.lowerPriority(process.pid);
  await finish(flags, await store.importSnapshot(data, file, { via: "command", allowOlder, allowShrink, onStep }));
}

async function rollBack(flags: Flags & { to?: number }): Promise<void> {
  await store.requireDataDir(flags.data);
  await finish(flags, await store.rollBack(flags.data, { to: flags.to, onStep }));
}

async function finish(flags: Flags, change: store.Change): Promise<void> {
  const { id, manifest: { name, sequence, content_digest }, event: { outcome, message }, warnings } = change;
  const served = await store.waitForServer(flags.data, change);
  // The snapshot is live by now, so trouble with the kept systems does not fail the command.
  const news = await newsOfSwap(flags.data).catch((error) => void warnings.push(messageOf(error)));
  const site = news && { ...news.overview, digest: outcome === "unchanged" ? undefined : news.events[0] };
  report(
    flags,
    { outcome, id, name, sequence, content_digest, served, warnings, site },
    () => [
      served && outcome !== "unchanged" ? `${message} The running server is serving it.` : message,
      ...news ? ["", ...site?.digest ? swapLines(news.events) : [], siteSummary(news.overview)] : [],
    ],
  );
  warnings.forEach(warn);
}

async function list(flags: Flags): Promise<void> {
  await store.requireDataDir(flags.data);
  const snapshots = await store.listSnapshots(flags.data);
  report(
    flags,
    snapshots,
    () =>
      snapshots.length === 0 ? ['No snapshot is installed. Run "redoubt snapshot import".'] : table([
        ["SEQUENCE", "STATE", "ID", "BUILT", "IMPORTED", "SIGNED BY"],
        ...snapshots.map(({ sequence, state, id, built_at, imported_at, signed_by, signer_trusted }) => [
          sequence,
          state.replace("_", " "),
          id ?? "-",
          built_at ?? "-",
          imported_at ?? "-",
          signed_by ? `${signed_by}${signer_trusted ? "" : " (removed: no longer trusted)"}` : "-",
        ]),
      ]),
  );
}
