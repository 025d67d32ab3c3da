import process from "node:process";
import { type Command, CommanderError } from "commander";
import { messageOf, printable } from "../base/mod.ts";
import { VERSION } from "../platform/mod.ts";
import { addAllow } from "./allow.ts";
import { addBackup } from "./backup.ts";
import { addBlocklist } from "./blocklist.ts";
import { addCollect } from "./collect.ts";
import { addCve } from "./cve.ts";
import { addDemo } from "./demo.ts";
import { addDoctor } from "./doctor.ts";
import { CommandWithVariables } from "./environment.ts";
import { addHealth } from "./health.ts";
import { addInit } from "./init.ts";
import { addIp } from "./ip.ts";
import { addKey } from "./key.ts";
import { watchStandardStreams } from "./output.ts";
import { addScan } from "./scan.ts";
import { addServe } from "./serve.ts";
import { addDecision } from "./site/decision.ts";
import { addFindings } from "./site/findings.ts";
import { addReport } from "./site/report.ts";
import { addSystems } from "./site/systems.ts";
import { addBuild } from "./snapshot_build.ts";
import { addDiff } from "./snapshot_diff.ts";
import { addFetch } from "./snapshot_fetch.ts";
import { addKeygen } from "./snapshot_keygen.ts";
import { addPublish } from "./snapshot_publish.ts";
import { addStoreCommands } from "./snapshot_store.ts";
import { addVerify } from "./snapshot_verify.ts";
import { addStatus } from "./status.ts";
import { addTrust } from "./trust.ts";
import { addWorker } from "./worker.ts";

function createProgram(): Command {
  const program = new CommandWithVariables("redoubt")
    .description("A vulnerability and threat-IP API for sites with no internet.")
    .version(VERSION)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(`${printable(text).trim()}\n`) })
    .exitOverride();
  for (const add of [addDemo, addInit, addServe, addStatus, addDoctor, addHealth, addCollect, addScan, addCve, addIp]) {
    add(program);
  }
  for (const add of [addSystems, addFindings, addDecision, addReport]) add(program);
  const snapshot = program.command("snapshot").description("make, check and install snapshots");
  for (const add of [addKeygen, addFetch, addBuild, addVerify, addDiff, addPublish, addStoreCommands]) add(snapshot);
  for (const add of [addTrust, addKey, addBlocklist, addAllow, addBackup, addWorker]) add(program);
  return program;
}

/**
 * Runs a command, given the arguments after the program's name, and returns its exit status. A command fails by
 * throwing, or sets `process.exitCode` for a status with a meaning of its own.
 */
export async function runCli(argv: string[]): Promise<number> {
  const drain = watchStandardStreams();
  const status = await runCommand(argv);
  return await drain() ? 1 : status;
}

async function runCommand(argv: string[]): Promise<number> {
  try {
    await createProgram().parseAsync(argv, { from: "user" });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    process.stderr.write(`${printable(messageOf(error))}\n`);
    if (process.env.REDOUBT_DEBUG) console.error(error);
    return 1;
  }
}
