/** Returns to an earlier snapshot: on a rollback, or because the live files are damaged. */
import { messageOf, RedoubtError } from "../base/mod.ts";
import type { ImportEvent } from "../model/mod.ts";
import { audit } from "./audit.ts";
import { type Change, lockForChange, makeLive, tidyOrWarn } from "./import.ts";
import { buildIndexes, indexCondition, type Install, payloadIsWhole, readInstall } from "./install.ts";
import { commitState, isSameRelease, type Kept, readState, type State, withRestored } from "./state.ts";

export interface Usable {
  install: Install;
  warnings: string[];
}

/** Reads a kept snapshot; undefined if its manifest is damaged, or is not the one that the state names. */
export async function readKept(dataDir: string, kept: Kept): Promise<Install | undefined> {
  const install = await readInstall(dataDir, kept.folder);
  return isSameRelease(kept, install?.manifest) ? install : undefined;
}

/** The live snapshot, if its manifest and database are whole. It repairs nothing. */
export async function readWholeLive(dataDir: string): Promise<Install | undefined> {
  const [kept] = (await readState(dataDir)).kept;
  const install = kept && await readKept(dataDir, kept);
  return install && await payloadIsWhole(install) ? install : undefined;
}

/** Checks a kept snapshot, and derives its indexes again if need be; or says what is wrong. Needs the import lock. */
async function makeUsable(dataDir: string, kept: Kept): Promise<Usable | { fault: string }> {
  const install = await readKept(dataDir, kept);
  if (!install) return { fault: "its manifest, signature or receipt is damaged" };
  if (!await payloadIsWhole(install)) return { fault: "its database is damaged" };
  const condition = await indexCondition(install);
  if (condition === "whole") return { install, warnings: [] };
  try {
    install.receipt = await buildIndexes(dataDir, install, install.receipt);
  } catch (error) {
    return { fault: `its indexes are ${condition} and cannot be built again (${messageOf(error)})` };
  }
  const warnings = condition === "outdated" ? [] : [
    `The indexes of snapshot ${install.id} were damaged, and were built again from its signed data. Check the disk.`,
  ];
  await audit(dataDir, "indexes_rebuilt", { snapshot: install.id, reason: condition })
    .catch((error) => warnings.push(messageOf(error)));
  return { install, warnings };
}

/**
 * The live snapshot, verified; undefined if none was ever imported. If it is damaged, the one before it becomes live,
 * loudly. `indexesOnly` spares a short command the hashing of a database that it does not open.
 */
export async function verifyLive(dataDir: string, { indexesOnly = false } = {}): Promise<Usable | undefined> {
  const [live] = (await readState(dataDir)).kept;
  if (!live) return undefined;
  const install = await readKept(dataDir, live);
  if (install) {
    const [whole, indexes] = await Promise.all([indexesOnly || payloadIsWhole(install), indexCondition(install)]);
    if (whole && indexes === "whole") return { install, warnings: [] };
  }
  // What looked like damage may have been another process at work, so all is judged again under the lock.
  using _lock = await lockForChange(dataDir);
  return await repairOrFallBack(dataDir, await readState(dataDir));
}

async function repairOrFallBack(dataDir: string, state: State): Promise<Usable> {
  const faults: string[] = [];
  for (const kept of state.kept.filter(({ set_aside }) => !set_aside)) {
    const usable = await makeUsable(dataDir, kept);
    if ("fault" in usable) {
      faults.push(`Sequence ${kept.sequence} cannot be served: ${usable.fault}.`);
      continue;
    }
    if (faults.length === 0) return usable;
    const notice = `${faults.join(" ")} Fell back to the older snapshot ${usable.install.id}. ` +
      'Check the disk, then run "redoubt snapshot import" on the newest file.';
    const event = eventOf("fell_back", kept, { via: "start", code: "damaged", message: notice });
    // On a full or read-only disk the older snapshot is served all the same.
    const warnings = await commitState(dataDir, { ...withRestored(state, kept, "damaged"), notice }, event)
      .then(() => tidyOrWarn(dataDir), () => [notice]);
    return { install: usable.install, warnings: [...usable.warnings, ...warnings] };
  }
  const advice = 'There is no earlier snapshot to fall back to: run "redoubt snapshot import" on a full one.';
  throw new RedoubtError("damaged", `${faults.join(" ")} ${advice}`);
}

function eventOf(
  outcome: ImportEvent["outcome"],
  { sequence }: Kept,
  rest: Pick<ImportEvent, "via" | "code" | "message">,
): ImportEvent {
  return { at: new Date().toISOString(), outcome, file: "", sequence, ...rest };
}

/** Makes live the snapshot that was live before this one, or the kept one with the sequence `to`. */
export async function rollBack(
  dataDir: string,
  { to, onStep }: { to?: number; onStep?: (step: string) => void } = {},
): Promise<Change> {
  const refuse = (why: string): RedoubtError => new RedoubtError("no_rollback", `Cannot roll back: ${why}`);
  using _lock = await lockForChange(dataDir, onStep);
  await tidyOrWarn(dataDir);
  const state = await readState(dataDir);
  const [live, ...others] = state.kept;
  if (!live) throw refuse("no snapshot has been imported.");
  const target = others.find((kept) => to === undefined ? !kept.set_aside : kept.sequence === to);
  if (!target && to === live.sequence) throw refuse(`sequence ${to} is already live.`);
  if (!target) {
    const missing = to === undefined
      ? `no snapshot earlier than the live ${live.sequence} is`
      : `sequence ${to} is not`;
    throw refuse(`${missing} kept. See "redoubt snapshot list", or import an older file with --allow-older.`);
  }
  const usable = await makeUsable(dataDir, target);
  if ("fault" in usable) {
    throw refuse(`sequence ${target.sequence} cannot be served: ${usable.fault}. Choose another with --to.`);
  }
  const message = `Rolled back from sequence ${live.sequence} to snapshot ${usable.install.id}.`;
  const event = eventOf("rolled_back", target, { via: "command", code: "", message });
  const change = await makeLive(dataDir, usable.install, { next: withRestored(state, target, "rolled_back"), event });
  return { ...change, warnings: [...usable.warnings, ...change.warnings] };
}
