import process from "node:process";
import { type Command, InvalidArgumentError, Option } from "commander";
import { RedoubtError } from "../base/mod.ts";
import {
  BLOCKLIST_FORMATS,
  type BlocklistOptions,
  DEFAULT_BLOCKLIST_CONFIDENCE,
  THREAT_TYPES,
  warningText,
} from "../model/mod.ts";
import { openInstalled } from "../store/mod.ts";
import { dataOption, jsonOption, parsePositiveInteger, report, warn } from "./common.ts";
import { writeOutputFile } from "./output.ts";

interface Flags extends Omit<BlocklistOptions, "family" | "includeRanges"> {
  data: string;
  family?: "4" | "6";
  ranges: boolean;
  out?: string;
  json?: boolean;
}

export function addBlocklist(parent: Command): void {
  parent.command("blocklist")
    .description("write the addresses to block as a file for a firewall")
    .addOption(dataOption())
    .addOption(choice("--format <format>", "the kind of file", BLOCKLIST_FORMATS).default("plain"))
    .addOption(choice("--threat-type <type>", "only addresses of this type", THREAT_TYPES))
    .option(
      "--min-confidence <0-100>",
      "only addresses with at least this confidence",
      parseConfidence,
      DEFAULT_BLOCKLIST_CONFIDENCE,
    )
    .addOption(choice("--family <family>", "only IPv4 or only IPv6", ["4", "6"]))
    .option("--no-ranges", "only single addresses")
    .option("--merge", "join neighbouring and nested entries into ranges")
    .option("--max <count>", "keep at most this many entries, the most confident", parsePositiveInteger)
    .option("--set-name <name>", "the stem of the firewall sets' names (default: redoubt)")
    .option("--allow-empty", "write the list even if it has no entries")
    .option("--out <file>", "replace this file, atomically, and print only a summary")
    .addOption(jsonOption())
    .action(blocklist);
}

/** An option that takes one of `values`, in any letter case. */
function choice(flags: string, description: string, values: readonly string[]): Option {
  return new Option(flags, description).choices(values).argParser((text) => {
    if (!values.includes(text.toLowerCase())) throw new InvalidArgumentError(`Give one of ${values.join(", ")}.`);
    return text.toLowerCase();
  });
}

function parseConfidence(text: string): number {
  if (!/^\d{1,3}$/.test(text) || Number(text) > 100) throw new InvalidArgumentError("Give a number from 0 to 100.");
  return Number(text);
}

async function blocklist({ data, family, ranges, out, json, ...options }: Flags): Promise<void> {
  if (json && !out) throw new RedoubtError("bad_option", "--json prints only a summary. Add --out FILE for the list.");
  using installed = await openInstalled(data);
  installed.warnings.map(warningText).forEach(warn);
  const ips = await installed.ips(warn);
  if (!ips) {
    throw new RedoubtError("no_ip_data", "The live snapshot holds no addresses. Import one built with address lists.");
  }
  const { body, entries, omitted } = await ips.blocklist({
    ...options,
    family: family && (family === "4" ? 4 : 6),
    includeRanges: ranges,
  });
  if (omitted > 0) warn(`--max left out the ${omitted} least confident entries.`);
  if (!out) return void process.stdout.write(body);
  await writeOutputFile(out, body);
  report({ json }, { file: out, entries, omitted }, () => [`Wrote ${entries} entries to "${out}".`]);
}
