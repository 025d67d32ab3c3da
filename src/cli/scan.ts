import { Buffer } from "node:buffer";
import { createReadStream } from "node:fs";
import process from "node:process";
import type { Command } from "commander";
import { codeOf, messageOf, paced, RedoubtError } from "../base/mod.ts";
import { DEFAULT_FINGERPRINT, scanOnServer } from "../client/mod.ts";
import { type InventoryOptions, MAX_INVENTORY_BYTES, readInventory } from "../inventory/mod.ts";
import { type Inventory, lackedSignals, type ScanOutcome, warningText } from "../model/mod.ts";
import { answerOf, withReadingNotes } from "../report/mod.ts";
import { scan } from "../scan/mod.ts";
import { openInstalled } from "../store/mod.ts";
import { addDataOrServer, dataOrServer, type DataOrServerOptions } from "./data_or_server.ts";
import { addReportOptions, chooseFormat, printReport, type ReportOptions } from "./scan_report.ts";

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "There is no such file.",
  EISDIR: "It is a folder. Give an inventory file.",
  EACCES: "This user may not read it.",
};

interface ScanOptions extends InventoryOptions, DataOrServerOptions, ReportOptions {
  fingerprint: string;
}

export function addScan(parent: Command): void {
  const command = addDataOrServer(parent.command("scan"))
    .description("find the known vulnerabilities of an SBOM or a package list")
    .argument("<file>", "CycloneDX or SPDX JSON, a dpkg list, CSV or a scan request, gzipped or not; - for stdin")
    .option("--fingerprint <text>", "the name of the system slot to use on --server", DEFAULT_FINGERPRINT)
    .option("--distro <release>", "the release that the system's packages are from, such as debian-12")
    .option("--vendor <name>", "the vendor or ecosystem of components that name none, such as npm");
  addReportOptions(command).action(runScan);
}

async function runScan(file: string, options: ScanOptions, command: Command): Promise<void> {
  const format = chooseFormat(options, command);
  const source = dataOrServer(options, command);
  const inventory = await loadInventory(file, options);
  const outcome = "data" in source
    ? await scanInstalled(source.data, inventory)
    : withReadingNotes(await scanOnServer(await source.connect(), inventory, options), inventory);
  printReport(outcome, { ...options, format, file });
}

async function scanInstalled(dataDir: string, inventory: Inventory): Promise<ScanOutcome> {
  using installed = await openInstalled(dataDir);
  const { id, manifest, stale } = installed;
  const answer = await paced(answerOf(await scan(inventory, installed)));
  return { ...answer, snapshot: { id, built_at: manifest.built_at, stale, lacks: lackedSignals(manifest) } };
}

async function loadInventory(file: string, options: InventoryOptions): Promise<Inventory> {
  try {
    const inventory = readInventory(await readLimited(file), options);
    if (inventory.packages.length > 0) return inventory;
    // An empty report would read as a clean one.
    throw new Error(
      ["It lists no components.", ...inventory.warnings.map(warningText), "Check the tool that made it."].join(" "),
    );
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
