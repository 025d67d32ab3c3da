/** Long work shares its thread with requests by giving the event loop a turn every few milliseconds. */
import { nextTurn } from "../platform/mod.ts";

const TURN_MS = 4;

/** Long work, written as a generator that yields wherever it could pause. */
export type Work<T> = Generator<void, T>;

/** Paces an asynchronous loop: `if (pacer.isDue) await pacer.pause()`. */
export class Pacer {
  #since = performance.now();

  get isDue(): boolean {
    return performance.now() - this.#since >= TURN_MS;
  }

  async pause(): Promise<void> {
    await nextTurn();
    this.#since = performance.now();
  }
}

/** Runs the work to its end without pausing. */
export function finish<T>(work: Generator<unknown, T, void>): T {
  for (let step = work.next();; step = work.next()) if (step.done) return step.value;
}

/** Runs the work to its end, with pauses. */
export async function paced<T>(work: Generator<unknown, T, void>): Promise<T> {
  const pacer = new Pacer();
  for (let step = work.next();; step = work.next()) {
    if (step.done) return step.value;
    if (pacer.isDue) await pacer.pause();
  }
}
