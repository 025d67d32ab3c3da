import { nextTurn } from "../platform/mod.ts";

const TURN_MS = 4;

/** Long work, written as a generator that yields wherever it could pause. */
export type Work<T> = Generator<void, T>;

/** Runs to the end at once. */
export function finish<T>(steps: Generator<unknown, T, void>): T {
  for (let step = steps.next();; step = steps.next()) if (step.done) return step.value;
}

/** Does the work to its end, and gives the event loop a turn every few milliseconds. */
export async function paced<T>(work: Work<T>): Promise<T> {
  for (let since = performance.now();;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - since < TURN_MS) continue;
    await nextTurn();
    since = performance.now();
  }
}
