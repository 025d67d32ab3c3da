import process from "node:process";
import { type Command, Option } from "commander";
import { RedoubtError } from "../base/mod.ts";
import { cycloneDxOf, WINDOWS_SCRIPT } from "../inventory/mod.ts";
import { warningText } from "../model/mod.ts";
import { warn } from "./common.ts";
import { writeOutputFile } from "./output.ts";
import { addTarget, loadTarget, type TargetFlags } from "./target.ts";

const SCRIPTS = { windows: WINDOWS_SCRIPT };

interface CollectOptions extends TargetFlags {
  out?: string;
  script?: keyof typeof SCRIPTS;
}

export function addCollect(parent: Command): void {
  addTarget(parent.command("collect"))
    .description("list the packages of a folder, an image or this host as CycloneDX; needs no snapshot")
    .addOption(
      new Option("--script <system>", "print a script that collects on another system").choices(Object.keys(SCRIPTS)),
    )
    .option("--out <file>", "write to this file, not to standard output")
    .option("--json", "has no effect: the inventory is always JSON")
    .action(async (target: string | undefined, options: CollectOptions) => {
      const text = options.script ? script(options.script, target, options) : await collect(target, options);
      if (options.out && options.out !== "-") await writeOutputFile(options.out, text);
      else process.stdout.write(text);
    });
}

function script(system: keyof typeof SCRIPTS, target: string | undefined, { host }: CollectOptions): string {
  if (target === undefined && !host) return SCRIPTS[system];
  throw new RedoubtError("usage", "--script prints a script, and takes neither a target nor --host.");
}

async function collect(target: string | undefined, options: CollectOptions): Promise<string> {
  const { inventory } = await loadTarget("collect", target, options);
  for (const warning of inventory.warnings) if (warning.code !== "repeats") warn(warningText(warning));
  for (const { location, problem } of inventory.unread) warn(`Cannot read "${location}": ${problem}`);
  return `${JSON.stringify(cycloneDxOf(inventory, new Date()), null, 2)}\n`;
}
