import { nextTurn } from "../platform/mod.ts";
import { invalid } from "./inventory.ts";

/** Reading that pauses at each entry, and tells how many entries it knows of, so that a server can share its thread. */
export type Steps<T> = Generator<number, T, void>;

const STEPS_A_TURN = 500;

/** Runs to the end while letting other work through, and refuses more than `maxEntries`. */
export async function finishInTurns<T>(steps: Steps<T>, maxEntries: number): Promise<T> {
  for (let count = 1;; count++) {
    const step = steps.next();
    if (step.done) return step.value;
    if (step.value > maxEntries) {
      throw invalid(
        `The SBOM has more than ${maxEntries} entries. Split it, or use "redoubt scan", which sends batches.`,
      );
    }
    if (count % STEPS_A_TURN === 0) await nextTurn();
  }
}

export function* mapInSteps<T, U>(items: T[], map: (item: T, index: number) => U): Steps<U[]> {
  const mapped: U[] = [];
  for (const item of items) {
    yield items.length;
    mapped.push(map(item, mapped.length));
  }
  return mapped;
}
