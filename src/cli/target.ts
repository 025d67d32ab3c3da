/** What `scan` and `collect` read: a target, or this host. */
import { statSync } from "node:fs";
import process from "node:process";
import { type Command, InvalidArgumentError, Option } from "commander";
import { RedoubtError } from "../base/mod.ts";
import {
  type InventoryOptions,
  problemOf,
  readHost,
  readTarget,
  requireComponents,
  type TargetOptions,
} from "../inventory/mod.ts";
import { COLUMN_CHOICE, type Inventory, MULTILINE_MODES, parseColumnChoice } from "../model/mod.ts";
import { showProgress } from "./progress.ts";

/** Work that ends sooner shows no progress. */
const QUIET_MS = 1000;

export interface TargetFlags extends InventoryOptions {
  host?: boolean;
}

export interface LoadedTarget {
  inventory: Inventory;
  /** What a report calls it. */
  file: string;
  isFolder: boolean;
}

export function addTarget(command: Command): Command {
  return addReadingOptions(command)
    .argument("[target]", "a folder, an image, an archive, a program, a lockfile, an SBOM or a list; - for stdin")
    .option("--host", "read this machine: its packages, its programs and its running kernel");
}

/** What a user knows of a file, and the file may not say. */
export function addReadingOptions(command: Command): Command {
  return command
    .option("--distro <release>", "the release that the system's packages are from, such as debian-12")
    .option("--vendor <name>", "the vendor or ecosystem of components that name none, such as npm")
    .option("--column <column=heading>", 'where a table has a column, as in version="Current Version"', addColumn)
    .addOption(
      new Option("--multiline <mode>", "keep a quoted CSV cell of several lines, or split it into rows").choices(
        MULTILINE_MODES,
      ),
    );
}

function addColumn(choice: string, earlier: string[] = []): string[] {
  if (!parseColumnChoice(choice)) throw new InvalidArgumentError(`Write ${COLUMN_CHOICE}.`);
  return [...earlier, choice];
}

/** `verb` is the command's name, for its errors. */
export async function loadTarget(verb: string, target: string | undefined, flags: TargetFlags): Promise<LoadedTarget> {
  if ((target === undefined) === !flags.host) {
    throw new RedoubtError("usage", `Give one thing to ${verb}: a target, or --host.`);
  }
  using progress = progressOnTerminal();
  const options = { ...flags, progress: progress.update };
  try {
    const inventory =
      await (target === undefined ? readHost(options) : readTarget(target === "-" ? process.stdin : target, options));
    requireComponents(inventory);
    const isFolder = target !== undefined && inventory.subject?.type !== "container" &&
      statSync(target, { throwIfNoEntry: false })?.isDirectory() === true;
    return { inventory, file: target ?? inventory.subject!.name, isFolder };
  } catch (cause) {
    const name = target === undefined ? "this host" : target === "-" ? "standard input" : `"${target}"`;
    throw new RedoubtError("invalid_inventory", `Cannot ${verb} ${name}: ${problemOf(cause)}`, { cause });
  }
}

function progressOnTerminal(): { update: TargetOptions["progress"] } & Disposable {
  const start = performance.now();
  let bar: ReturnType<typeof showProgress> | undefined;
  return {
    update(...state): void {
      if (process.stderr.isTTY && performance.now() - start > QUIET_MS) (bar ??= showProgress()).update(...state);
    },
    [Symbol.dispose]: () => bar?.[Symbol.dispose](),
  };
}
