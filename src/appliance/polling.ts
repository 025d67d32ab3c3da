import { stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../base/mod.ts";

/** A text that changes whenever the file is replaced, written, or given other permissions. */
export function fileVersion(file: string): Promise<string> {
  return stat(file).then(
    ({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
    (error) => codeOf(error) ?? "unreadable",
  );
}

/**
 * Calls `look` now and after each pause, until `signal` aborts. Polling works where change notices do not: on network
 * mounts, and on folders that come and go.
 */
export async function poll(
  look: () => Promise<void>,
  { everyMs, signal, onError }: { everyMs: number; signal: AbortSignal; onError: (error: unknown) => void },
): Promise<void> {
  while (!signal.aborted) {
    await look().catch((error) => signal.aborted || onError(error));
    await sleep(everyMs, undefined, { signal }).catch(() => {});
  }
}

/** Returns a function that runs the tasks given to it one after another. */
export function serial(): <T>(task: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.then(() => {}, () => {});
    return result;
  };
}
