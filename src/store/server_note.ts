/** `server.json`: what a running server tells the commands that run beside it. */
import { readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { RedoubtError } from "../base/mod.ts";
import { isLocked, PARTIAL_FILE } from "../io/mod.ts";
import { pathOf, readJson, writeJson } from "./data_dir.ts";

const POLL_MS = 20;
const PATIENCE_MS = 600_000;

const noteSchema = z.object({
  pid: z.number(),
  /** The revision of the state that it last tried to follow, and why that failed, if it did. */
  revision: z.number(),
  failure: z.string().optional(),
  warnings: z.array(z.string()),
});
export type ServerNote = z.infer<typeof noteSchema>;

export function writeServerNote(dataDir: string, note: ServerNote): Promise<void> {
  return writeJson(dataDir, pathOf(dataDir, "server"), note);
}

/** Removes the note, and any that a killed server was writing. The caller holds the server lock. */
export async function clearServerNote(dataDir: string): Promise<void> {
  const note = basename(pathOf(dataDir, "server"));
  for (const name of await readdir(dataDir)) {
    if (name === note || (name.startsWith(`.${note}.`) && PARTIAL_FILE.test(name))) {
      await rm(join(dataDir, name), { force: true });
    }
  }
}

/** Undefined unless a server is running; `"starting"` until it has written its note. */
export async function readServerNote(dataDir: string): Promise<ServerNote | "starting" | undefined> {
  if (!isLocked(pathOf(dataDir, "serverLock"))) return undefined;
  const note = await readJson(pathOf(dataDir, "server"), noteSchema);
  return typeof note === "string" ? "starting" : note;
}

/** Returns true once a running server serves this change or a later one, and false if no server is running. */
export async function waitForServer(dataDir: string, change: { id: string; revision: number }): Promise<boolean> {
  const refuse = (why: string): RedoubtError =>
    new RedoubtError("not_served", `Snapshot ${change.id} is installed, but the running server ${why}`);
  for (let waited = 0; waited < PATIENCE_MS; waited += POLL_MS) {
    const note = await readServerNote(dataDir);
    if (!note) return false;
    if (note !== "starting" && note.revision >= change.revision) {
      if (note.failure) throw refuse(`could not load it: ${note.failure}`);
      return true;
    }
    await sleep(POLL_MS);
  }
  throw refuse("has not loaded it in ten minutes. See the server's log.");
}
