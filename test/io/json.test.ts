import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_JSON_DEPTH, parseJson } from "../../src/io/mod.ts";

test("depth is judged rightly whatever the strings hold", () => {
  const tricky = fc.string({ unit: fc.constantFrom("[", "]", "{", "}", '"', "\\", "é") });
  fc.assert(
    fc.property(tricky, fc.integer({ min: -1, max: 1 }), (text, over) => {
      let value: unknown = text;
      for (let depth = 0; depth < MAX_JSON_DEPTH + over; depth++) value = depth % 2 ? [text, value] : { [text]: value };
      const parse = () => parseJson(JSON.stringify(value));
      if (over > 0) expect(parse).toThrow("nests deeper");
      else expect(parse()).toEqual(value);
    }),
    { seed: 5 },
  );
});

test("values are counted outside strings only", () => {
  expect(parseJson(`[1,2,",,,,"]`, { maxValues: 3 })).toEqual([1, 2, ",,,,"]);
  expect(() => parseJson("[1,2,3,4]", { maxValues: 3 })).toThrow("over 3 values");
});

test.each(["", "[1,]", `{"a":"b`, "1 x", `"\\`])("%j is not JSON", (text) => {
  expect(() => parseJson(text)).toThrow(expect.objectContaining({ code: "invalid_json" }));
});
