/** `state.json`, the one pointer: replacing it is the only step that changes which snapshot is live. */
import { existsSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { PARTIAL_FILE } from "../io/mod.ts";
import { importEventSchema, type Manifest } from "../model/mod.ts";
import { auditImport, isAudited, readAuditEvents } from "./audit.ts";
import { pathOf, readJson, writeJson } from "./data_dir.ts";
import { type Install, INSTALL_FOLDER, readInstall } from "./install.ts";

const KEEP = 3;
const REMEMBER = 1000;
const ABANDONED_AFTER_MS = 60_000;

const releaseSchema = z.object({ sequence: z.number().int(), content_digest: z.string() });
export type Release = z.infer<typeof releaseSchema>;

const keptSchema = releaseSchema.extend({
  folder: z.string().regex(INSTALL_FOLDER),
  /** Why it stopped being live, unless a newer one replaced it. Only an explicit rollback returns to it. */
  set_aside: z.enum(["rolled_back", "damaged"]).optional(),
});
export type Kept = z.infer<typeof keptSchema>;

const stateSchema = z.object({
  /** Grows with each change, so that a server can say which change it has followed. */
  revision: z.number(),
  name: z.string().optional(),
  highest_sequence: z.number().int(),
  /** The live snapshot, then those that were live before it, latest first, then those set aside. */
  kept: z.array(keptSchema),
  seen: z.array(releaseSchema),
  /** A warning that stands until the next import or rollback. */
  notice: z.string().optional(),
  event: importEventSchema.optional(),
});
export type State = z.infer<typeof stateSchema>;

const EMPTY: State = { revision: 0, highest_sequence: 0, kept: [], seen: [] };

export function isSameRelease(a: Release, b: Release | undefined): boolean {
  return a.sequence === b?.sequence && a.content_digest === b.content_digest;
}

/** The state. If its file is lost, it is worked out from the installed snapshots and the audit log, with a notice. */
export async function readState(dataDir: string): Promise<State> {
  const state = await readJson(pathOf(dataDir, "state"), stateSchema);
  if (typeof state !== "string") return state;
  const folders = (await readdir(pathOf(dataDir, "installed"))).filter((name) => INSTALL_FOLDER.test(name));
  const installs = (await Promise.all(folders.map((folder) => readInstall(dataDir, folder))))
    .filter((install) => install !== undefined)
    .sort((a, b) => a.manifest.sequence - b.manifest.sequence);
  if (installs.length === 0) return EMPTY;
  const rebuilt = installs.reduce(withInstalled, EMPTY);
  const last = (await readAuditEvents(dataDir)).findLast(({ event }) => /^snapshot_(imported|\w+_back)$/.test(event));
  const live = rebuilt.kept.find(({ sequence }) => sequence === last?.sequence);
  const notice = `The data directory's state.json was ${state}, so the ` +
    `${live ? "sequence that the audit log names last" : "highest installed sequence"} was made live. ` +
    'Check "redoubt snapshot list".';
  return { ...live ? withRestored(rebuilt, live, "rolled_back") : rebuilt, notice };
}

/** The state with `install` live. */
export function withInstalled(state: State, { folder, manifest }: Install): State {
  const release = { sequence: manifest.sequence, content_digest: manifest.content_digest };
  const others = <T extends Release>(list: T[]): T[] => list.filter((other) => !isSameRelease(other, release));
  return {
    revision: state.revision,
    name: manifest.name,
    highest_sequence: Math.max(state.highest_sequence, manifest.sequence),
    kept: [{ folder, ...release }, ...others(state.kept)].slice(0, KEEP),
    seen: [release, ...others(state.seen)].slice(0, REMEMBER),
  };
}

/** The state with all the sequences that `other` has seen, so that none of them can be replayed. */
export function withHistoryOf(state: State, other: State): State {
  const unseen = other.seen.filter((release) => !state.seen.some((each) => isSameRelease(each, release)));
  return {
    ...state,
    name: state.name ?? other.name,
    highest_sequence: Math.max(state.highest_sequence, other.highest_sequence),
    seen: [...state.seen, ...unseen].slice(0, REMEMBER),
  };
}

/** The state with a kept snapshot live again. Those that were ahead of it are set aside for `reason`. */
export function withRestored(state: State, target: Kept, reason: NonNullable<Kept["set_aside"]>): State {
  const at = state.kept.indexOf(target);
  const passed = state.kept.slice(0, at);
  // Rolling forward sets no snapshot aside: the one that was live becomes the previous one.
  const others = target.set_aside
    ? [...passed, ...state.kept.slice(at + 1)]
    : [...state.kept.slice(at + 1), ...passed.map((kept) => ({ ...kept, set_aside: reason }))];
  return { ...state, kept: [{ ...target, set_aside: undefined }, ...others], notice: undefined };
}

/**
 * Switches the pointer, and returns the new revision. The caller holds the import lock, and calls {@link tidy} next.
 */
export async function commitState(dataDir: string, state: State, event = state.event): Promise<number> {
  // The clock keeps revisions growing even after the file was lost.
  const revision = Math.max(state.revision + 1, Date.now());
  await writeJson(dataDir, pathOf(dataDir, "state"), { ...state, revision, event });
  return revision;
}

/** Before a first import, so that a folder without a state file always means a lost file and never a crash. */
export async function ensureStateFile(dataDir: string): Promise<void> {
  const file = pathOf(dataDir, "state");
  if (!existsSync(file)) await writeJson(dataDir, file, await readState(dataDir));
}

/**
 * Finishes what follows a change of state, or a crash at any step: removes all that the state does not name, and
 * audits the last change if the log lacks it. The caller holds the import lock.
 */
export async function tidy(dataDir: string): Promise<void> {
  const { kept, event } = await readState(dataDir);
  for (const name of await readdir(pathOf(dataDir, "installed"))) {
    if (!INSTALL_FOLDER.test(name) || kept.some(({ folder }) => folder === name)) continue;
    await rm(join(pathOf(dataDir, "installed"), name), { recursive: true, force: true });
  }
  for (const name of (await readdir(dataDir)).filter((name) => PARTIAL_FILE.test(name))) {
    // Other files are written without the import lock, and may be in the making.
    const written = (await stat(join(dataDir, name)).catch(() => undefined))?.mtimeMs ?? 0;
    if (/^\.(?:state|manifest)\./.test(name) || Date.now() - written > ABANDONED_AFTER_MS) {
      await rm(join(dataDir, name), { recursive: true, force: true });
    }
  }
  if (event && !await isAudited(dataDir, event)) await auditImport(dataDir, event);
}

/** The live snapshot, and the sequence that the next one must be above. */
export async function readPosition(dataDir: string): Promise<{ live: Manifest | undefined; highestSequence: number }> {
  const { kept: [live], highest_sequence } = await readState(dataDir);
  return { live: live && (await readInstall(dataDir, live.folder))?.manifest, highestSequence: highest_sequence };
}
