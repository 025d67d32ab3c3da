import type { Command } from "commander";
import { table } from "../base/mod.ts";
import { allow, disallow, listAllowed, requireDataDir } from "../store/mod.ts";
import { dataOption, jsonOption, report, warn } from "./common.ts";

interface Flags {
  data: string;
  json?: boolean;
}

export function addAllow(parent: Command): void {
  const group = parent.command("allow").description("manage the addresses that this site never blocks");
  const command = (name: string, description: string): Command =>
    group.command(name).description(description).addOption(dataOption()).addOption(jsonOption());
  command("add", "keep addresses out of every feed and blocklist; a running server follows")
    .argument("<address...>", "addresses or CIDR ranges")
    .option("--note <text>", "why, for whoever reads the list later")
    .option("--allow-wide", "take a range wider than a /16 of IPv4 or a /32 of IPv6")
    .action(add);
  command("list", "show the allow list").action(list);
  command("remove", "take entries off the allow list")
    .argument("<address...>", "entries, as the list shows them")
    .action(remove);
}

async function add(addresses: string[], flags: Flags & { note?: string; allowWide?: boolean }): Promise<void> {
  await requireDataDir(flags.data);
  const { added, present } = await allow(flags.data, addresses, flags);
  report(flags, { added, present }, () => [
    ...added.map((entry) => `Allowed ${entry}.`),
    ...present.map((entry) => `${entry} was already allowed.`),
  ]);
}

async function list(flags: Flags): Promise<void> {
  await requireDataDir(flags.data);
  const allowed = await listAllowed(flags.data, warn);
  report(
    flags,
    allowed,
    () =>
      allowed.length === 0
        ? ['The allow list is empty. Add to it with "redoubt allow add".']
        : table([["ENTRY", "NOTE"], ...allowed.map(({ entry, note }) => [entry, note])]),
  );
}

async function remove(addresses: string[], flags: Flags): Promise<void> {
  await requireDataDir(flags.data);
  const removed = await disallow(flags.data, addresses);
  report(flags, { removed }, () => removed.map((entry) => `Removed ${entry}.`));
}
