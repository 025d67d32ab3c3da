import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { messageOf, RedoubtError } from "../base/mod.ts";
import { advanceLedger, hasLedger } from "../dataset/mod.ts";
import { lock } from "../io/mod.ts";
import { type ImportEvent, type Manifest, warningText } from "../model/mod.ts";
import { refusalOf, type SnapshotFile, type Verified } from "../snapshot/mod.ts";
import { type Permissions, requireBaseIsLive, requireInOrder } from "./admission.ts";
import { auditImport, logHas } from "./audit.ts";
import { freeBytes, mebibytes, pathOf, writeJson } from "./data_dir.ts";
import { createInstall, indexCondition, type Install, payloadIsWhole, readInstall, spaceNeeded } from "./install.ts";
import { handOver } from "./ownership.ts";
import { readServerNote } from "./server_note.ts";
import { readBaseline, requireNoLoss, requireNoLossInRows } from "./shrink.ts";
import { commitState, ensureStateFile, isSameRelease, readState, type State, tidy, withInstalled } from "./state.ts";
import { warningsAbout } from "./status.ts";
import { includesKey, openTrusted, readTrustedKeys, requireTrusted } from "./trust.ts";

export interface ImportOptions extends Permissions {
  onStep?: (step: string) => void;
}

/** What an import or a rollback did. */
export interface Change {
  event: ImportEvent;
  id: string;
  manifest: Manifest;
  /** The state's revision, for `waitForServer`. */
  revision: number;
  warnings: string[];
}

/**
 * Verifies `file` and makes it the live snapshot. On any failure the live one stays, and the refusal is audited.
 * It blocks for long, so a server runs it in a child process.
 */
export async function importSnapshot(dataDir: string, file: string, options: ImportOptions): Promise<Change> {
  using _lock = await lockForChange(dataDir, options.onStep);
  const attempt = { via: options.via, file: resolve(file), sequence: null as number | null };
  try {
    await tidy(dataDir);
    await using snapshot = await openTrusted(dataDir, file);
    attempt.sequence = snapshot.manifest.sequence;
    return await admit(dataDir, snapshot, { ...options, file: attempt.file });
  } catch (error) {
    const refusal = refusalOf(error, "import", file);
    await tidyOrWarn(dataDir);
    await auditRefusal(dataDir, refusal, attempt);
    throw refusal;
  }
}

/** One change at a time: a second import waits its turn, and is then judged against what the first one left. */
export function lockForChange(dataDir: string, onStep?: (step: string) => void): Promise<Disposable> {
  return lock(pathOf(dataDir, "importLock"), (waitedMs) => {
    if (waitedMs === 1000) onStep?.("Waiting for another import to end");
  });
}

/** Records a refusal. If even that fails, as on a full disk, the refusal is still what the operator must hear. */
export function auditRefusal(
  dataDir: string,
  { code, message }: RedoubtError,
  attempt: Pick<ImportEvent, "via" | "file" | "sequence">,
): Promise<void> {
  const event = { at: new Date().toISOString(), outcome: "refused", ...attempt, code, message } as const;
  return auditImport(dataDir, event).catch(() => {});
}

/** Once the pointer has moved, no later trouble makes the change a failure. The next start or import tries again. */
export function tidyOrWarn(dataDir: string): Promise<string[]> {
  return tidy(dataDir).then(() => [], (error) => [`Cannot tidy the data directory: ${messageOf(error)}`]);
}

async function admit(
  dataDir: string,
  snapshot: SnapshotFile & Verified,
  options: ImportOptions & { file: string },
): Promise<Change> {
  const { manifest } = snapshot;
  const { via, file, allowOlder, allowShrink, onStep } = options;
  const eventOf = (outcome: ImportEvent["outcome"], message: string, code = ""): ImportEvent => (
    { at: new Date().toISOString(), outcome, via, file, sequence: manifest.sequence, code, message }
  );
  const state = await readState(dataDir);
  const live = state.kept[0] && await readInstall(dataDir, state.kept[0].folder);
  const recounts = allowOlder && manifest.sequence < state.highest_sequence;
  requireInOrder(manifest, state, options);

  if (live && !recounts && isSameRelease(manifest, live.manifest) && await needsNoRepair(dataDir, live)) {
    // A damaged file is refused even if its snapshot is live: it may be about to go to the next appliance.
    await snapshot.extract();
    const event = eventOf("unchanged", `Snapshot ${live.id} is already live. Nothing changed.`);
    const note = await readServerNote(dataDir);
    // A server that failed to load it takes a new revision as a call to try again.
    if (typeof note === "object" && note.failure) return await makeLive(dataDir, live, { next: state, event });
    await auditImport(dataDir, event);
    const warnings = (await warningsAbout(dataDir, live, Date.now())).map(warningText);
    return { event, id: live.id, manifest: live.manifest, revision: state.revision, warnings };
  }

  requireBaseIsLive(manifest, state);
  const baseline = allowShrink ? undefined : await readBaseline(dataDir, state, manifest.name);
  if (baseline) requireNoLoss(manifest, baseline.manifest);
  const base = manifest.base && await wholePayload(live);
  await requireSpace(dataDir, spaceNeeded(manifest, manifest.payloads[0]!.size + (base ? (await stat(base)).size : 0)));
  await ensureStateFile(dataDir);
  const install = await createInstall(dataDir, snapshot, { base, onStep });
  if (baseline) requireNoLossInRows(install, baseline);
  const ledgerWarnings = await seedLedger(dataDir, { install, live, state });
  // Indexing takes a while, in which the key may have been removed.
  await requireTrusted(dataDir, snapshot.signer);

  const waived = [...allowOlder ? ["--allow-older"] : [], ...allowShrink ? ["--allow-shrink"] : []];
  const message = `Imported snapshot ${install.id}${waived.length > 0 ? `, with ${waived.join(" and ")}` : ""}.`;
  const event = eventOf("imported", message, allowOlder ? "allow_older" : allowShrink ? "allow_shrink" : "");
  const next = withInstalled(recounts ? { ...state, highest_sequence: 0 } : state, install);
  const change = await makeLive(dataDir, install, { next, event });
  return { ...change, warnings: [...ledgerWarnings, ...change.warnings] };
}

/** Switches the pointer to a state in which `install` is live, and tidies up. The caller holds the import lock. */
export async function makeLive(
  dataDir: string,
  install: Install,
  { next, event }: { next: State; event: ImportEvent },
): Promise<Change> {
  const revision = await commitState(dataDir, next, event);
  // Only a fall-back of the shrink guard, so a full disk must not make the change look failed.
  await writeJson(dataDir, pathOf(dataDir, "manifestCopy"), install.manifest).catch(() => {});
  const warnings = [
    ...await tidyOrWarn(dataDir),
    ...(await warningsAbout(dataDir, install, Date.now())).map(warningText),
  ];
  return { event, id: install.id, manifest: install.manifest, revision, warnings };
}

/** The live snapshot is installed anew if its files are damaged, or to take the signature of a key still trusted. */
async function needsNoRepair(dataDir: string, live: Install): Promise<boolean> {
  return includesKey(await readTrustedKeys(dataDir), live.signer) && await payloadIsWhole(live) &&
    await indexCondition(live) === "whole";
}

async function wholePayload(live: Install | undefined): Promise<string> {
  if (live && await payloadIsWhole(live)) return live.payload;
  throw new RedoubtError("wrong_base", "it is a delta, and its base's files here are damaged. Import a full snapshot.");
}

async function requireSpace(dataDir: string, needed: number): Promise<void> {
  const free = await freeBytes(dataDir);
  if (free >= needed) return;
  const why = `too little disk space: it needs about ${mebibytes(needed)}, and "${dataDir}" has ${mebibytes(free)}.`;
  throw new RedoubtError("no_space", `${why} Free some and try again.`);
}

/** A directory's first snapshot is what later ones are compared with, even if no server ever serves it. */
async function seedLedger(
  dataDir: string,
  { install, live, state }: { install: Install; live: Install | undefined; state: State },
): Promise<string[]> {
  if (hasLedger(pathOf(dataDir, "ledger"))) return [];
  const isFirst = state.seen.length === 0 && !await logHas(dataDir, '"event":"snapshot_imported"');
  // Starting a lost ledger from the live snapshot lets clients hear of the records that the new one drops.
  const base = live && await indexCondition(live) === "whole" ? live : install;
  return await recordInLedger(dataDir, base, { isFirst });
}

/** Brings the change ledger to `install`, and returns the ledger's warning, if it has one. */
export async function recordInLedger(
  dataDir: string,
  { id, indexDir, manifest }: Install,
  { isFirst = false } = {},
): Promise<string[]> {
  using _lock = await lock(pathOf(dataDir, "ledgerLock"));
  const ledgerDir = pathOf(dataDir, "ledger");
  const { warning } = await advanceLedger(ledgerDir, { id, dir: indexDir, builtAt: manifest.built_at, isFirst });
  handOver(dataDir, ledgerDir);
  return warning ? [warning] : [];
}
