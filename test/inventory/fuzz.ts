import { Buffer } from "node:buffer";
import fc from "fast-check";
import { expect } from "vitest";
import { readInventory } from "../../src/inventory/mod.ts";

const PIECES = [
  "",
  '"',
  "\n",
  " ",
  "{",
  "}",
  "[",
  "]",
  "<",
  "@",
  ":",
  ",",
  "null",
  "1",
  "-",
  "\\",
  "/",
  "(",
  "__proto__",
];

/** Damages each sample at random. It must then be read, or be refused with a cause; never crash the reader. */
export async function expectReadOrRefused(samples) {
  const damage = fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom(...PIECES));
  const property = fc.asyncProperty(
    fc.constantFrom(...samples),
    fc.array(damage, { minLength: 1, maxLength: 3 }),
    async ([name, sample], edits) => {
      const text = edits.reduce(
        (text, [at, length, piece]) => text.slice(0, at %= text.length + 1) + piece + text.slice(at + length),
        sample,
      );
      const outcome = await readInventory(Buffer.from(text), { name }).then(
        () => "read",
        (error) => error.code ?? error.stack,
      );
      expect(["read", "invalid_inventory", "invalid_json"]).toContain(outcome);
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 60 * samples.length });
}
