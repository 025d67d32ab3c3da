import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { writeChecksums } from "../../../src/dataset/derived_file.ts";
import { Dictionary, DictionaryWriter } from "../../../src/dataset/products/dictionary.ts";
import { tempDir } from "../../support/program.ts";

test("a dictionary gives back just what was put in, even for keys of one hash", async () => {
  const path = join(tempDir(), "words");
  const text = fc.string({ unit: "grapheme" });
  const property = fc.asyncProperty(fc.array(fc.tuple(text, text)), text, async (pairs, other) => {
    const entries = new Map([...pairs, ["costarring", "1"], ["liquid", "2"], ["declinate", "3"]]);
    {
      using writer = new DictionaryWriter(path);
      for (const [key, value] of entries) writer.add(key, value);
      writer.finish();
    }
    writeChecksums(dirname(path));
    const dictionary = await Dictionary.open(path);
    for (const key of [...entries.keys(), other, "macallums"]) expect(dictionary.get(key)).toBe(entries.get(key));
    dictionary.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
