import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import process from "node:process";
import { type Command, Option } from "commander";
import { codeOf, messageOf, RedoubtError } from "../base/mod.ts";
import { type Inventory, type InventoryOptions, MAX_INVENTORY_BYTES, readInventory } from "../inventory/mod.ts";
import type { Component } from "../model/mod.ts";
import {
  type Condition,
  CONDITIONS,
  failures,
  type Format,
  FORMATS,
  parseConditions,
  summaryLine,
} from "../report/mod.ts";
import { dataOption, jsonOption, warn } from "./common.ts";
import {
  DEFAULT_FINGERPRINT,
  type Outcome,
  scanInstalled,
  scanOnServer,
  type ServerOptions,
} from "./scan_source/mod.ts";

/** Apart from 1, which says that the scan did not happen. */
const CONDITION_MET = 2;

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "There is no such file.",
  EISDIR: "It is a folder. Give an inventory file.",
  EACCES: "This user may not read it.",
};

interface ScanOptions extends InventoryOptions, ServerOptions {
  data?: string;
  server?: string;
  format: Format;
  json?: boolean;
  failOn?: Condition[];
  showUnchecked?: boolean;
}

export function addScan(parent: Command): void {
  parent.command("scan")
    .description("find the known vulnerabilities of an SBOM or a package list")
    .argument("<file>", "CycloneDX or SPDX JSON, a dpkg list, CSV or a scan request, gzipped or not; - for stdin")
    .addOption(dataOption().makeOptionMandatory(false))
    .option("--server <url>", "ask this server instead, with the key in REDOUBT_API_KEY or --api-key-file")
    .option("--api-key-file <file>", "a file that holds the key for --server")
    .option("--ca-file <file>", "a PEM file of further certificates to trust for --server")
    .option("--fingerprint <text>", "the name of the system slot to use on --server", DEFAULT_FINGERPRINT)
    .option("--distro <release>", "the release that the system's packages are from, such as debian-12")
    .option("--vendor <name>", "the vendor or ecosystem of components that name none, such as npm")
    .addOption(
      new Option("--format <format>", "how to print the result").choices(Object.keys(FORMATS)).default("table"),
    )
    .addOption(jsonOption())
    .option("--show-unchecked", "list every unchecked component in the table")
    .option("--fail-on <conditions>", `exit with status 2 on any of: ${CONDITIONS.join(", ")}`, parseConditions)
    .addHelpText("after", "\nExit status: 0 scanned, 1 could not scan, 2 scanned and --fail-on was met.")
    .action(runScan);
}

async function runScan(file: string, options: ScanOptions, command: Command): Promise<void> {
  const format = chooseFormat(options, command);
  const scan = chooseSource(options, command);
  const inventory = await loadInventory(file, options);
  const outcome = await scan(inventory.components);
  outcome.warnings.unshift(...inventory.warnings);
  const failed = failures(outcome, options.failOn ?? []);

  process.stdout.write(FORMATS[format]({ file, outcome, failed, showUnchecked: options.showUnchecked ?? false }));
  for (const warning of outcome.warnings) warn(warning);
  if (format !== "table") process.stderr.write(`${summaryLine(outcome)}\n`);
  if (failed.length > 0) {
    process.stderr.write(`--fail-on was met: ${failed.join("; ")}.\n`);
    process.exitCode = CONDITION_MET;
  }
}

function chooseFormat({ format, json }: ScanOptions, command: Command): Format {
  if (!isTyped("format", command)) return json ? "json" : format;
  if (isTyped("json", command) && format !== "json") {
    throw new RedoubtError("usage", `--json and --format ${format} disagree. Give one of them.`);
  }
  return format;
}

/** An option on the command line outranks the other's variable. */
function chooseSource(options: ScanOptions, command: Command): (components: Component[]) => Promise<Outcome> {
  const [typedData, typedServer] = [isTyped("data", command), isTyped("server", command)];
  const data = typedServer && !typedData ? undefined : options.data;
  const server = typedData && !typedServer ? undefined : options.server;
  if (data && !server) return (components) => scanInstalled(data, components);
  if (server && !data) return (components) => scanOnServer(server, components, options);
  throw new RedoubtError("usage", "Say what to scan against: give one of --data DIR and --server URL.");
}

function isTyped(option: string, command: Command): boolean {
  return command.getOptionValueSource(option) === "cli";
}

async function loadInventory(file: string, options: InventoryOptions): Promise<Inventory> {
  try {
    const inventory = readInventory(await readLimited(file), options);
    if (inventory.components.length > 0) return inventory;
    // An empty report would read as a clean one.
    throw new Error(["It lists no components.", ...inventory.warnings, "Check the tool that made it."].join(" "));
  } catch (cause) {
    const problem = FILE_PROBLEMS[codeOf(cause) ?? ""] ?? messageOf(cause);
    const name = file === "-" ? "standard input" : `"${file}"`;
    throw new RedoubtError("invalid_inventory", `Cannot scan ${name}: ${problem}`, { cause });
  }
}

async function readLimited(file: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    if (size > MAX_INVENTORY_BYTES) throw new Error(`It is larger than ${MAX_INVENTORY_BYTES >> 20} MiB. Split it.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
