import type { Command } from "commander";
import { REPORT_FORMATS, reportQuerySchema } from "../../model/mod.ts";
import { writeOutputFile } from "../output.ts";
import { writeAll } from "./findings.ts";
import { type Flags, optionsAs, siteCommand, siteFor } from "./service.ts";

export function addReport(parent: Command): void {
  siteCommand(parent, "report", "write one file on the site: what is new, what is urgent and what to upgrade")
    .option("--since <time>", "what was first seen after this date or time is new (default: the last 7 days)")
    .option("--system <name>", "only this system")
    .option("--tag <tag>", "only systems with this tag")
    .option("--format <format>", `${REPORT_FORMATS.join(", ")} (default: html)`)
    .option("--out <file>", "write to this file, not to standard output")
    .action(async (flags: Flags & { out?: string; format?: string }, command: Command) => {
      const query = optionsAs(reportQuerySchema, {
        ...flags,
        format: flags.format ?? (flags.json ? "json" : undefined),
      });
      await using site = await siteFor(command);
      const pieces = await site.report(query);
      if (flags.out && flags.out !== "-") await writeOutputFile(flags.out, pieces);
      else writeAll(pieces);
    });
}
