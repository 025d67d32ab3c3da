import type { Command } from "commander";
import { RedoubtError } from "../base/mod.ts";
import { readPublicKey } from "../snapshot/mod.ts";
import { publish } from "../store/mod.ts";
import { collect, jsonOption, parsePositiveInteger, report, warn } from "./common.ts";

interface PublishFlags {
  out: string;
  keep?: number;
  trust?: string[];
  json?: boolean;
}

export function addPublish(parent: Command): void {
  parent.command("publish")
    .description('add snapshots and deltas to a static folder that "serve --sync" follows')
    .argument("[files...]", "snapshot and delta files")
    .requiredOption("--out <dir>", "the folder that your web server serves")
    .option("--keep <n>", "delete all but the newest n sequences", parsePositiveInteger)
    .option("--trust <pubkey>", "refuse a file that this key did not sign; may be repeated", collect)
    .addOption(jsonOption())
    .action(async (files: string[], flags: PublishFlags) => {
      if (files.length === 0 && flags.keep === undefined) {
        throw new RedoubtError("usage", "Give the snapshot files to publish, or --keep to only prune the folder.");
      }
      const trusted = flags.trust && await Promise.all(flags.trust.map(readPublicKey));
      const published = await publish(files, { dir: flags.out, keep: flags.keep, trusted });
      const newest = published.files.at(-1);
      report(flags, published, () => [
        ...published.added.map((file) => `Published ${file}`),
        ...published.removed.map((file) => `Removed ${file}`),
        ...newest ? [`The newest in "${flags.out}" is ${newest.name}-${newest.sequence}.`] : [],
      ]);
      published.warnings.forEach(warn);
    });
}
