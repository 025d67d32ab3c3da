import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeRuns, RowWriter } from "../../src/builder/rows.ts";
import { tempDir } from "../support/program.ts";

test("rows from any number of writers come back whole and in key order, and their files go", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "|", "é", "𝄞") });
  const value = fc.tuple(fc.string({ unit: "binary" }), fc.constantFrom(1, 1, 1, 9000)).map(([s, n]) => s.repeat(n));
  const rows = fc.uniqueArray(fc.tuple(text, value, fc.nat(4)), { selector: ([key]) => key, maxLength: 40 });
  fc.assert(
    fc.property(rows, (rows) => {
      const dir = tempDir();
      const writers = [0, 1, 2, 3, 4].map((at) => new RowWriter(join(dir, `${at}`)));
      for (const [key, value, writer] of rows) writers[writer]!.put("naming", key, value);
      const expected = rows.map(([key, value]) => [key, JSON.stringify(value)]).sort(([a], [b]) => a! < b! ? -1 : 1);
      expect([...mergeRuns(writers.flatMap((writer) => writer.finish()))]).toEqual(expected);
      expect(readdirSync(dir)).toEqual([]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.each(["a\tb", "a\nb", "a\0b", "\ud800"])("the key %j is refused", (key) => {
  expect(() => new RowWriter(join(tempDir(), "rows")).put("naming", key, 1)).toThrow(/malformed/);
});
