import type { Command } from "commander";
import { paced } from "../base/mod.ts";
import { DEFAULT_FINGERPRINT, scanOnServer } from "../client/mod.ts";
import { type Inventory, lackedSignals, type ScanOutcome } from "../model/mod.ts";
import { answerOf, withReadingNotes } from "../report/mod.ts";
import { scan } from "../scan/mod.ts";
import { openInstalled } from "../store/mod.ts";
import { addDataOrServer, dataOrServer, type DataOrServerOptions } from "./data_or_server.ts";
import { addReportOptions, chooseFormat, printReport, type ReportOptions } from "./scan_report.ts";
import { addTarget, loadTarget, type TargetFlags } from "./target.ts";

interface ScanOptions extends TargetFlags, DataOrServerOptions, ReportOptions {
  fingerprint: string;
}

export function addScan(parent: Command): void {
  const command = addDataOrServer(addTarget(parent.command("scan")))
    .description("find the known vulnerabilities of a folder, an image, an SBOM, a list or this host")
    .option("--fingerprint <text>", "the name of the system slot to use on --server", DEFAULT_FINGERPRINT);
  addReportOptions(command).action(runScan);
}

async function runScan(target: string | undefined, options: ScanOptions, command: Command): Promise<void> {
  const format = chooseFormat(options, command);
  const source = dataOrServer(options, command);
  const { inventory, file, isFolder } = await loadTarget("scan", target, options);
  const outcome = "data" in source
    ? await scanInstalled(source.data, inventory)
    : withReadingNotes(await scanOnServer(await source.connect(), inventory, options), inventory);
  printReport(outcome, { ...options, format, file, isFolder });
}

async function scanInstalled(dataDir: string, inventory: Inventory): Promise<ScanOutcome> {
  using installed = await openInstalled(dataDir);
  const { id, manifest, stale } = installed;
  const answer = await paced(answerOf(await scan(inventory, installed)));
  return { ...answer, snapshot: { id, built_at: manifest.built_at, stale, lacks: lackedSignals(manifest) } };
}
