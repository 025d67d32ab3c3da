/**
 * Loads libSQL's native addon in a packed executable. The system's loader wants a real file on a mount that allows
 * execution, so the addon is written to a private folder, loaded, and removed at once.
 */
import { lstatSync, mkdtempSync, readlinkSync, rmSync, statSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import process from "node:process";
import { readAsset } from "./asset_files.ts";

type Addon = Record<string, (...args: unknown[]) => unknown>;

export const ADDON_ASSET = "libsql.addon";

const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;

let addon: Addon | undefined;

/** The addon's functions, loaded at the first call, so that a command that opens no database needs no folder. */
export const lazyAddon: Addon = new Proxy({}, {
  get: (_, name: string) =>
    function (this: unknown, ...args: unknown[]): unknown {
      // The first call is always the one that opens a database, and starts with its path.
      addon ??= loadAddon(candidateFolders(String(args[0])));
      return addon[name]!.apply(this, args);
    },
});

function candidateFolders(database: string): string[] {
  const { REDOUBT_UNPACK_DIR, RUNTIME_DIRECTORY, XDG_RUNTIME_DIR } = process.env;
  if (REDOUBT_UNPACK_DIR) return [REDOUBT_UNPACK_DIR];
  const databaseFolder = dirname(database.replace(/^file:(\/\/)?/, ""));
  const folders = [RUNTIME_DIRECTORY, tmpdir(), XDG_RUNTIME_DIR, databaseFolder, "/var/tmp", dirname(process.execPath)];
  return [...new Set(folders.filter((folder): folder is string => Boolean(folder)))];
}

function loadAddon(folders: string[]): Addon {
  const refusals: string[] = [];
  for (const folder of folders) {
    try {
      if (!statSync(folder).isDirectory()) throw new Error("not a folder");
      // The operator's choice is taken on trust: a container's private volume often looks writable by all.
      return loadFrom(process.env.REDOUBT_UNPACK_DIR ? resolve(folder) : tamperProofPath(resolve(folder)));
    } catch (error) {
      refusals.push(`${JSON.stringify(folder)}: ${reasonFor(error as Error)}`);
    }
  }
  // Thrown, this would reach the caller as a database that fails to open, and a sound snapshot would be called damaged.
  writeSync(
    process.stderr.fd,
    `Cannot load libSQL from any folder (${refusals.join("; ")}). ` +
      "Set REDOUBT_UNPACK_DIR to a folder that only this user can write, on a mount without noexec.\n",
  );
  process.exit(1);
}

function loadFrom(folder: string): Addon {
  const own = mkdtempSync(join(folder, ".redoubt-"));
  try {
    const file = join(own, "libsql.node");
    writeFileSync(file, readAsset(ADDON_ASSET), { flag: "wx", mode: 0o500 });
    const module = { exports: {} };
    process.dlopen(module, file);
    return module.exports;
  } finally {
    rmSync(own, { recursive: true, force: true });
  }
}

/**
 * Resolves `path`, and throws if another user could rename any step of it, and so swap the addon between its writing
 * and its loading. It follows links itself because Bun's `realpath` needs `/proc`, which a chroot may lack.
 */
function tamperProofPath(path: string): string {
  const step = dirname(path) === path ? path : join(tamperProofPath(dirname(path)), basename(path));
  const stats = lstatSync(step);
  const trustedOwner = stats.uid === 0 || stats.uid === process.geteuid?.();
  const open = stats.isDirectory() && stats.mode & WRITABLE_BY_OTHERS && !(stats.mode & STICKY);
  if (!trustedOwner || open) throw new Error(`another user can change ${JSON.stringify(step)}`);
  return stats.isSymbolicLink() ? tamperProofPath(resolve(dirname(step), readlinkSync(step))) : step;
}

function reasonFor({ code, message }: Error & { code?: string }): string {
  if (message.includes("failed to map segment")) return "mounted noexec";
  if (code === "ENOENT") return "no such folder";
  if (code === "EROFS" || code === "EACCES") return "not writable";
  return message.replace(/\s+/g, " ");
}
