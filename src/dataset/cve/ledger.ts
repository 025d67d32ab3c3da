import { randomUUID } from "node:crypto";
import { RedoubtError } from "../../base/mod.ts";
import { AT_ACTIVATION, Changes } from "./changes.ts";
import type { Fingerprints } from "./columns.ts";
import { readFingerprints } from "./files.ts";
import { type Ledger, readLedgerIfWhole, readStamp, writeLedger, writeStamp } from "./ledger_files.ts";
import { buildRangeIndex } from "./range_index.ts";

type Entries = Pick<Ledger, "ranks" | "hashes" | "changedAt" | "removedRanks" | "removedAt">;

/**
 * Compares the dataset derived in `dir` with the one that the ledger in `ledgerDir` last recorded, and rewrites the
 * ledger, atomically and durably. Run it off the serving thread, and only for the snapshot that is about to be served.
 * If `isFirst`, no snapshot was ever here, and records take their upstream's dates. Otherwise a missing or damaged ledger
 * counts every record as changed, and says so in `warning`.
 * `id` names the snapshot: the same one again, as after a restart, changes nothing.
 */
export async function advanceLedger(
  ledgerDir: string,
  snapshot: { id: string; dir: string; builtAt: string; isFirst?: boolean },
): Promise<{ warning?: string }> {
  const old = await readLedgerIfWhole(ledgerDir);
  if (typeof old === "object" && old.id === snapshot.id) return {};
  const served = readStamp(ledgerDir);
  const next = await readFingerprints(snapshot.dir);
  const isFirst = snapshot.isFirst && old === "missing" && !served;
  let floor = Math.max(served?.stamp ?? 0, typeof old === "object" ? old.floor : 0);
  let entries: Entries;
  if (typeof old === "object") {
    entries = compare(old, next, served?.generation === old.generation ? served.stamp : AT_ACTIVATION);
  } else {
    const builtAt = Date.parse(snapshot.builtAt);
    const dates = next.upstreamDates.map((date) => isFirst && date > 0 ? Math.min(date, builtAt) : AT_ACTIVATION);
    // The stamp must not precede these dates even on a slow clock, or sending back `as_of` would never end.
    floor = dates.reduce((latest, date) => date > latest && date !== AT_ACTIVATION ? date : latest, floor);
    const none = new Float64Array();
    entries = {
      ranks: next.ranks,
      hashes: next.hashes,
      changedAt: buildRangeIndex(dates),
      removedRanks: none,
      removedAt: none,
    };
  }
  await writeLedger(ledgerDir, { id: snapshot.id, generation: randomUUID(), floor, ...entries });
  if (typeof old === "object" || isFirst) return {};
  return { warning: `The record of changes was ${old}, so every CVE counts as changed now.` };
}

/**
 * After a restore nothing tells what clients were last served, so every record counts as changed. The ledger that is
 * here, or else the backup's, still knows which records were removed.
 */
export async function restoreLedger(ledgerDir: string, backupDir: string): Promise<void> {
  for (const dir of [ledgerDir, backupDir]) {
    const ledger = await readLedgerIfWhole(dir);
    if (typeof ledger === "string") continue;
    const { id, ranks, hashes, removedRanks } = ledger;
    return await writeLedger(ledgerDir, {
      id,
      generation: randomUUID(),
      floor: Math.max(ledger.floor, readStamp(dir)?.stamp ?? 0),
      ranks,
      hashes,
      changedAt: buildRangeIndex(ranks.map(() => AT_ACTIVATION)),
      removedRanks,
      removedAt: removedRanks.map(() => AT_ACTIVATION),
    });
  }
}

/** Walks both lists in id order. `oldStamp` is when the old snapshot went live, if it ever did. */
function compare(old: Ledger, next: Fingerprints, oldStamp: number): Entries {
  const settled = (time: number): number => time === AT_ACTIVATION ? oldStamp : time;
  const removals = new Map(Array.from(old.removedRanks, (rank, at) => [rank, settled(old.removedAt[at]!)]));
  const changedAt = new Float64Array(next.ranks.length).fill(AT_ACTIVATION);
  let at = 0;
  for (const [row, rank] of next.ranks.entries()) {
    while (at < old.ranks.length && old.ranks[at]! > rank) removals.set(old.ranks[at++]!, AT_ACTIVATION);
    if (old.ranks[at] !== rank) {
      removals.delete(rank);
      continue;
    }
    if (old.hashes[at] === next.hashes[row]) changedAt[row] = settled(old.changedAt.values[at]!);
    at++;
  }
  while (at < old.ranks.length) removals.set(old.ranks[at++]!, AT_ACTIVATION);
  const removedRanks = Float64Array.from(removals.keys()).sort().reverse();
  const removedAt = removedRanks.map((rank) => removals.get(rank)!);
  return { ranks: next.ranks, hashes: next.hashes, changedAt: buildRangeIndex(changedAt), removedRanks, removedAt };
}

/** Loads what {@link advanceLedger} wrote. Call the result in the very turn of the event loop that makes it live. */
export async function loadLedger(ledgerDir: string): Promise<(now: number) => Changes> {
  const ledger = await readLedgerIfWhole(ledgerDir);
  if (typeof ledger === "string") throw new RedoubtError("ledger_failed", `The record of changes is ${ledger}.`);
  return (now) => {
    const served = readStamp(ledgerDir);
    if (served?.generation === ledger.generation) return new Changes(ledger, served.stamp);
    // One past the clock, since a client may have polled the old snapshot in this same millisecond.
    const stamp = Math.max(now, ledger.floor) + 1;
    writeStamp(ledgerDir, { id: ledger.id, generation: ledger.generation, stamp });
    return new Changes(ledger, stamp);
  };
}

/** The stamp of the snapshot `id`, if it is the one last served; else `""`. */
export function servedSince(ledgerDir: string, id: string): string {
  const served = readStamp(ledgerDir);
  return served?.id === id ? new Date(served.stamp).toISOString() : "";
}
