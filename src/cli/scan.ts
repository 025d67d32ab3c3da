import type { Command } from "commander";
import { paced, RedoubtError } from "../base/mod.ts";
import { DEFAULT_FINGERPRINT, scanOnServer } from "../client/mod.ts";
import { type Inventory, lackedSignals, type ScanOutcome, slotOfSystem, type SystemDetail } from "../model/mod.ts";
import { answerOf, withReadingNotes } from "../report/mod.ts";
import { scan } from "../scan/mod.ts";
import { openInstalled } from "../store/mod.ts";
import { collect } from "./common.ts";
import { addDataOrServer, dataOrServer, type DataOrServerOptions } from "./data_or_server.ts";
import { readVexFiles, withDecisions } from "./scan_decisions.ts";
import { addReportOptions, chooseFormat, printReport, type ReportOptions } from "./scan_report.ts";
import { siteAt } from "./site/service.ts";
import { addUploadOptions, systemName, uploadOptionsOf } from "./site/systems.ts";
import { addTarget, loadTarget, type TargetFlags } from "./target.ts";

interface ScanOptions extends TargetFlags, DataOrServerOptions, ReportOptions {
  fingerprint: string;
  system?: string;
  part?: string;
  tag?: string[];
  vex?: string[];
}

export function addScan(parent: Command): void {
  const command = addDataOrServer(addTarget(parent.command("scan")))
    .description("find the known vulnerabilities of a folder, an image, an SBOM, a list or this host")
    .option("--fingerprint <text>", "the name of the system slot to use on --server", DEFAULT_FINGERPRINT)
    .option("--system <name>", "also keep the inventory, as this system's")
    .option("--vex <file>", "apply a VEX document without keeping it; may be repeated", collect);
  addReportOptions(addUploadOptions(command)).action(runScan);
}

async function runScan(target: string | undefined, options: ScanOptions, command: Command): Promise<void> {
  const format = chooseFormat(options, command);
  const source = dataOrServer(options, command);
  const kept = systemOf(options);
  const files = await readVexFiles(options.vex);
  const { inventory, file, isFolder } = await loadTarget("scan", target, options);
  let system: SystemDetail | undefined;
  if (kept) {
    await using site = await siteAt(source);
    system = await site.upload({ ...kept, inventory });
  }
  // A kept system's scan uses the slot that it already has.
  const fingerprint = kept ? slotOfSystem(kept.name) : options.fingerprint;
  const outcome = "data" in source
    ? await scanInstalled(source.data, inventory)
    : withReadingNotes(await scanOnServer(await source.connect(), inventory, { fingerprint }), inventory);
  printReport(await withDecisions(outcome, { source, inventory, files, system }), {
    ...options,
    format,
    file,
    isFolder,
  });
}

function systemOf(options: ScanOptions): { name: string; part: string; tags?: string[] } | undefined {
  if (options.system !== undefined) return { name: systemName(options.system), ...uploadOptionsOf(options) };
  if (options.part === undefined && options.tag === undefined) return undefined;
  throw new RedoubtError("usage", "--part and --tag are for a system that is kept. Give --system too.");
}

async function scanInstalled(dataDir: string, inventory: Inventory): Promise<ScanOutcome> {
  using installed = await openInstalled(dataDir);
  const { id, manifest, stale } = installed;
  const answer = await paced(answerOf(await scan(inventory, installed)));
  return { ...answer, snapshot: { id, built_at: manifest.built_at, stale, lacks: lackedSignals(manifest) } };
}
