import process from "node:process";
import { createInterface } from "node:readline";
import type { Command } from "commander";
import { runBuildWorker } from "../builder/mod.ts";
import { answerUpload } from "../inventory/mod.ts";
import { answerJob, lowerPriority } from "../store/mod.ts";

export function addWorker(parent: Command): void {
  parent.command("worker", { hidden: true })
    .description("do one job for a running server")
    .argument("<request>")
    .action(async (request: string) => {
      // The server holds this pipe open. If it dies, its job must not go on beside the next server's.
      process.stdin.on("end", () => process.exit(1)).resume();
      const answer = await answerJob(request);
      process.stdout.write(answer, () => process.exit(0));
    });
  parent.command("upload-worker", { hidden: true })
    .description("read one uploaded file for a running server")
    .argument("<version>")
    .action(async (version: string) => {
      lowerPriority(process.pid);
      for await (const line of answerUpload(version, createInterface({ input: process.stdin }))) {
        process.stdout.write(line);
      }
    });
  parent.command("build-worker", { hidden: true })
    .description("do jobs for a running build")
    .argument("<version>")
    .argument("<dir>")
    .action((version: string, dir: string) => runBuildWorker(version, dir));
}
