import { Buffer } from "node:buffer";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eachElement } from "../../src/sources/json_stream.ts";
import { eachLine } from "../../src/sources/text.ts";

function inPieces(text: string, size: number) {
  const bytes = Buffer.from(text);
  return {
    async *chunks() {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    },
  };
}

async function split(text: string, size: number) {
  const elements: unknown[] = [];
  const envelope = await eachElement(inPieces(text, size), "items", (element) => elements.push(element));
  return { ...envelope, items: elements };
}

const awkward = fc.string({ unit: fc.constantFrom('"', "\\", "[", "]", "{", "}", ",", "é", "𝄞", "a") });
const value = fc.oneof(awkward, fc.jsonValue({ maxDepth: 3 }), fc.record({ items: fc.array(awkward) }));
const document = fc.record({ before: value, items: fc.array(value, { maxLength: 6 }), after: value });
const pieceSize = fc.integer({ min: 1, max: 40 });

test("streaming gives what JSON.parse gives, wherever the chunks break", async () => {
  await fc.assert(
    fc.asyncProperty(document, pieceSize, fc.constantFrom(0, 2), async (doc, size, indent) => {
      const text = JSON.stringify(doc, null, indent);
      expect(await split("\uFEFF" + text, size)).toEqual(JSON.parse(text));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("elements that open alike are split rightly, even where that opening recurs inside one", async () => {
  const inner = fc.oneof(awkward, fc.constant(',{"cve":'), fc.array(fc.record({ cve: awkward }), { maxLength: 3 }));
  const alike = fc.array(fc.record({ cve: inner }), { maxLength: 30, size: "max" });
  const documents = fc.record({ items: alike, after: alike });
  await fc.assert(
    fc.asyncProperty(documents, fc.integer({ min: 20, max: 900 }), fc.nat(2), async (doc, size, indent) => {
      const text = JSON.stringify(doc, null, indent);
      expect(await split(text, size)).toEqual(JSON.parse(text));
      await expect(split(text.slice(0, text.length - size % text.length - 1), size)).rejects.toThrow();
    }),
    { seed: 4, numRuns: 300 },
  );
});

test("a damaged element among those that open alike is refused", async () => {
  await expect(split('{"items":[{"a":1},{"a":2},{"a":x},{"a":4},{"a":5}]}', 1000)).rejects.toThrow();
});

test("a document cut short anywhere is refused", async () => {
  await fc.assert(
    fc.asyncProperty(document, pieceSize, fc.nat(), async (doc, size, cut) => {
      const text = JSON.stringify(doc);
      await expect(split(text.slice(0, cut % text.length), size)).rejects.toThrow();
    }),
    { seed: 2, numRuns: 200 },
  );
});

test.each(['{"items":[1,]}', '{"items":[,1]}', '{"items":[1 2]}', '{"items":[1}}', '{"items":[1]}x', '{"other":[1]}'])(
  "%s is refused",
  (text) => expect(split(text, 3)).rejects.toThrow(),
);

test("lines are the same under any line ending, wherever the chunks break", async () => {
  const lines = fc.array(fc.string({ unit: fc.constantFrom("a", "é", " ") }));
  await fc.assert(
    fc.asyncProperty(lines, fc.constantFrom("\n", "\r\n", "\r"), pieceSize, async (expected, ending, size) => {
      const found: string[] = [];
      await eachLine(inPieces(expected.map((line) => line + ending).join(""), size), (line) => found.push(line));
      expect(found).toEqual(expected);
    }),
    { seed: 3 },
  );
});
