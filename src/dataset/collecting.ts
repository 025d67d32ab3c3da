import { collectGarbage, collectYoungGarbage } from "../platform/mod.ts";

const YOUNG_EVERY = 1024;
const FULL_EVERY = 32_768;

/**
 * The items, with their garbage collected as they go. Bun lets garbage grow with the machine's memory, and an import
 * runs beside a server.
 */
export function* collecting<T>(items: Iterable<T>): Generator<T> {
  let count = 0;
  for (const item of items) {
    if (++count % FULL_EVERY === 0) collectGarbage();
    else if (count % YOUNG_EVERY === 0) collectYoungGarbage();
    yield item;
  }
  if (count >= FULL_EVERY) collectGarbage();
}
