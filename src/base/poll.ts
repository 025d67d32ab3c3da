import { setTimeout as sleep } from "node:timers/promises";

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
