import { setTimeout as sleep } from "node:timers/promises";
import type { HttpResponse } from "./http_client.ts";
import { NetworkError } from "./network_error.ts";

export interface RetryOptions {
  /** How many more tries follow a failure that may pass. */
  retries: number;
  /** The wait before the first retry. Each later one is twice as long. */
  backoffMs: number;
  onRetry?(error: NetworkError, waitMs: number): void;
  signal?: AbortSignal;
}

/** A server that asks for a longer pause than this is left for the next run. */
const LONGEST_WAIT_MS = 300_000;

/** Runs `attempt` until it succeeds, fails for good or runs out of retries. Calling `progressed` restores them all. */
export async function withRetries<T>(
  attempt: (progressed: () => void) => Promise<T>,
  options: RetryOptions,
): Promise<T> {
  let failures = 0;
  const progressed = (): void => void (failures = 0);
  while (true) {
    try {
      return await attempt(progressed);
    } catch (error) {
      if (!(error instanceof NetworkError) || !error.transient || failures >= options.retries) throw error;
      const backoff = Math.min(jittered(options.backoffMs * 2 ** failures++), LONGEST_WAIT_MS);
      const waitMs = Math.max(backoff, error.retryAfterMs ?? 0);
      if (waitMs > LONGEST_WAIT_MS) throw error;
      options.onRetry?.(error, waitMs);
      await sleep(waitMs, undefined, { signal: options.signal });
    }
  }
}

/** Up to a quarter less, so that clients that failed together do not all come back together. */
export function jittered(ms: number): number {
  return Math.round(ms * (1 - Math.random() / 4));
}

/** Closes a response of an unwanted status, and says what it means. */
export function statusError(response: HttpResponse): NetworkError {
  response.discard();
  const { status, host } = response;
  const retryAfterMs = parseRetryAfter(response);
  const pause = retryAfterMs ? ` and asks for a pause of ${Math.ceil(retryAfterMs / 1000)} s` : "";
  const transient = status === 408 || status === 429 || status >= 500 || retryAfterMs !== undefined;
  return new NetworkError("bad_status", `${host} answered ${status}${pause}`, { transient, status, retryAfterMs });
}

/** A date is measured against the server's own clock, since ours may be wrong. */
function parseRetryAfter({ headers }: HttpResponse): number | undefined {
  const value = headers["retry-after"] ?? "";
  if (/^\d+$/.test(value)) return Number(value) * 1000;
  const wait = Date.parse(value) - (Date.parse(headers.date ?? "") || Date.now());
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
