import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DerivedFile, readDerived, writeChecksums } from "../../src/dataset/derived_file.ts";
import { tempDir } from "../support/program.ts";

test("any piece reads as it was written, and once a byte of it has changed it is refused", async () => {
  const dir = tempDir(), file = join(dir, "answers");
  const size = fc.constantFrom(1, 1023, 1024, 1025, 5000, 1_200_000);
  const property = fc.asyncProperty(size, fc.nat(), fc.nat(), fc.nat(), async (size, a, b, c) => {
    const content = Buffer.alloc(size, "0123456789abcdefghijk");
    const start = a % size, end = start + 1 + b % (size - start);
    writeFileSync(file, content);
    writeChecksums(dir);
    const derived = new DerivedFile(file), target = Buffer.alloc(end - start + 1);
    expect(derived.readInto(target, 1, start, end)).toBe(target.length);
    expect(target.subarray(1).equals(content.subarray(start, end))).toBe(true);
    expect(derived.text(start, end) === content.toString("utf8", start, end)).toBe(true);
    expect((await readDerived(file)).equals(content)).toBe(true);

    content[start + c % (end - start)] ^= 1;
    for (const harmed of [content, content.subarray(0, end - 1), Buffer.alloc(size)]) {
      writeFileSync(file, harmed);
      expect(() => derived.text(start, end)).toThrow(/"answers" is damaged/);
      expect(() => derived.readInto(target, 0, start, end)).toThrow(/"answers" is damaged/);
      await expect(readDerived(file)).rejects.toMatchObject({ code: "damaged_data" });
    }
    derived.close();
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("nothing in dataset/ reads a derived file past the checks", () => {
  const root = fileURLToPath(new URL("../../src/dataset", import.meta.url));
  const readers = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".ts") &&
    /\b(new FileReader|readFile|readFileSync|readSync)\(/.test(readFileSync(join(root, name), "utf8"))
  );
  // The ledger has a checksum of its own, and the other reads only what it has just written.
  expect(readers.sort()).toEqual(["cve/ledger_files.ts", "derived_file.ts", expect.stringMatching(/^ip\//)]);
});
