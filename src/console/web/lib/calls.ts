/** The state of a read and of an action. `parts/outcome.tsx` shows both. */
import { useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, jsonOf } from "./api.ts";
import { useClient } from "./session.ts";

export type Outcome<T> =
  | { state: "idle" | "loading" }
  | { state: "failed"; error: ApiError; retry?(): void }
  | { state: "ready"; value: T };

/**
 * The answer to a GET, or idle while there is no path. An earlier path's answer is never given. A change of `refresh`
 * asks again, and the last answer stands meanwhile.
 */
export function useCall<T>(path: string | undefined, refresh?: unknown): Outcome<T> {
  const { send } = useClient();
  const [attempt, setAttempt] = useState(0);
  const [last, setLast] = useState<{ path: string; attempt: number; outcome: Outcome<T> }>();
  // Answers may arrive out of order, so only that of a later request replaces the current one.
  const asked = useRef({ latest: 0, settled: 0 }).current;
  useEffect(() => {
    if (path === undefined) return;
    const turn = ++asked.latest;
    const settle = (outcome: Outcome<T>): void => {
      if (turn < asked.settled) return;
      asked.settled = turn;
      setLast({ path, attempt, outcome });
    };
    send(path).then(jsonOf<T>).then(
      (value) => settle({ state: "ready", value }),
      (error: ApiError) => settle({ state: "failed", error, retry: () => setAttempt(attempt + 1) }),
    );
  }, [path, attempt, refresh]);
  if (path === undefined) return { state: "idle" };
  return last?.path === path && last.attempt === attempt ? last.outcome : { state: "loading" };
}

/** As {@link useCall}, for the site's own data: it costs no credit, so it is kept up to date. */
export function useSite<T>(path: string | undefined): Outcome<T> {
  return useCall<T>(path, useClient().revision);
}

export function valueOf<T>(outcome: Outcome<T>): T | undefined {
  return outcome.state === "ready" ? outcome.value : undefined;
}

/** Work that the user starts. A second start is ignored while the first runs. */
export function useAction<T = void>(): [Outcome<T>, (work: () => Promise<T>) => void] {
  const [outcome, setOutcome] = useState<Outcome<T>>({ state: "idle" });
  const isRunning = useRef(false);
  return [outcome, (work) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setOutcome({ state: "loading" });
    work().then((value) => setOutcome({ state: "ready", value }), (error) => setOutcome({ state: "failed", error }))
      .finally(() => isRunning.current = false);
  }];
}
