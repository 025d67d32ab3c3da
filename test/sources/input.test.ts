import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { zipSync } from "fflate";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { listFiles, walkFile } from "../../src/sources/mod.ts";
import { type Files, writeFiles } from "../support/fixtures.ts";
import { tempDir } from "../support/program.ts";

type Entries = Record<string, string | Uint8Array>;

const zip = (entries: Entries, level: 0 | 1 = 1) =>
  zipSync(Object.fromEntries(Object.entries(entries).map(([name, data]) => [name, Buffer.from(data)])), { level });

function tar(entries: Entries): Promise<Buffer> {
  const archive = pack();
  for (const [name, data] of Object.entries(entries)) archive.entry({ name }, Buffer.from(data));
  archive.finalize();
  return buffer(archive as AsyncIterable<Buffer>);
}

async function readFolder(dir: string, { skim = false } = {}) {
  const found: Record<string, string> = {};
  const workDir = tempDir();
  for (const file of await listFiles([dir])) {
    await walkFile(file, {
      workDir,
      progress: () => {},
      visit: async (input) => void (found[input.path.slice(dir.length + 1)] = skim ? "" : await input.text()),
    });
  }
  expect(readdirSync(workDir)).toEqual([]);
  return found;
}

const read = (files: Files, options?: { skim: boolean }) => readFolder(writeFiles(files), options);

const LARGE = randomBytes(2_200_000).toString("hex");

test("archives are known by their content, and read through when nested", async () => {
  expect(
    await read({
      "plain.txt": "\uFEFFone",
      "misnamed.json": gzipSync("two"),
      "sub/a.zip": zip({ "x/three.txt": "three", "inner.zip": zip({ "four.gz": gzipSync("four") }), "empty/": "" }),
      "b.tar.gz": gzipSync(await tar({ "./five.txt": "five", "c.zip": zip({ "six.txt": "six" }), "._five.txt": "x" })),
      ".partial": "half a download",
    }),
  ).toEqual({
    "plain.txt": "one",
    "misnamed.json": "two",
    "sub/a.zip!/x/three.txt": "three",
    "sub/a.zip!/inner.zip!/four.gz": "four",
    "b.tar.gz!/./five.txt": "five",
    "b.tar.gz!/c.zip!/six.txt": "six",
  });
});

test("large entries stream whole, and one that nobody reads does not block the next", async () => {
  const files = {
    "a.zip": zip({ big: LARGE, next: "n" }),
    "b.tgz": gzipSync(await tar({ big: LARGE, next: "n" }), { level: 1 }),
  };
  expect(Object.values(await read(files)).map((text) => text === LARGE || text)).toEqual([true, "n", true, "n"]);
  expect(Object.keys(await read(files, { skim: true }))).toHaveLength(4);
});

test("entry names that climb out of the archive are only labels", async () => {
  const dir = writeFiles({ "in/a.zip": zip({ "../escape": "z" }), "in/b.tar": await tar({ "../escape": "t" }) });
  expect(await readFolder(join(dir, "in"))).toEqual({ "a.zip!/../escape": "z", "b.tar!/../escape": "t" });
  expect(readdirSync(dir)).toEqual(["in"]);
});

test("a folder that links to itself is read once", async () => {
  const dir = writeFiles({ "a.txt": "a" });
  symlinkSync(dir, join(dir, "loop"));
  expect(await readFolder(dir)).toEqual({ "a.txt": "a" });
});

test("a truncated archive of any kind is refused by name, even if no reader wanted its content", async () => {
  const text = LARGE.slice(0, 300_000);
  const whole = { "a.gz": gzipSync(text), "a.zip": zip({ text }), "a.tgz": gzipSync(await tar({ text, more: text })) };
  for (const [name, bytes] of Object.entries(whole)) {
    for (const length of [20, bytes.length >> 1, bytes.length - 4]) {
      await expect(read({ [name]: bytes.subarray(0, length) }, { skim: true })).rejects
        .toThrow(new RegExp(`Cannot read ".*${name}.*truncated`));
    }
  }
});

test("a bare tar that is cut between two entries is refused", async () => {
  const whole = await tar({ first: "text", second: "text" });
  await expect(read({ "a.tar": whole.subarray(0, 1024) })).rejects.toThrow("truncated");
});

test("a decompression bomb is refused, also when it is split over nested archives", async () => {
  const bomb = gzipSync(Buffer.alloc(40 << 20));
  await expect(read({ "a.gz": Buffer.concat([bomb, bomb]) }, { skim: true })).rejects.toThrow(/300 times its size/);
  await expect(read({ "a.zip": zip({ a: bomb, b: bomb }) }, { skim: true })).rejects.toThrow(/300 times its size/);
  const onion = [1, 2, 3, 4, 5].reduce((bytes) => gzipSync(bytes), gzipSync("x"));
  await expect(read({ "a.gz": onion })).rejects.toThrow(/nested more than 5 deep/);
});

test("a changed byte of a ZIP never yields changed content", async () => {
  const contents = ["fixed in 1.0.1g", "fixed in 2.15.0"];
  const archives = ([0, 1] as const).map((level) => zip({ "a.json": contents[0]!, "b.json": contents[1]! }, level));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...archives),
      fc.nat(),
      fc.integer({ min: 1, max: 255 }),
      async (bytes, at, mask) => {
        const damaged = Buffer.from(bytes);
        damaged[4 + at % (bytes.length - 4)]! ^= mask;
        const outcome = await read({ "a.zip": damaged }).catch((error) => error);
        if (outcome instanceof Error) expect(outcome.message).toMatch(/^Cannot read/);
        else expect(Object.values(outcome)).toEqual(contents);
      },
    ),
    { seed: 1, numRuns: 400 },
  );
});

test("UTF-16 with a byte-order mark reads like UTF-8, whole or streamed", async () => {
  const text = `é😀${LARGE.slice(0, 300_000)}`;
  const little = Buffer.from(`\uFEFF${text}`, "utf16le");
  const dir = writeFiles({ little, big: Buffer.from(little).swap16() });
  expect(await readFolder(dir)).toEqual({ little: text, big: text });
  const streamed = [];
  for (const file of await listFiles([dir])) {
    const visit = async (input) => void streamed.push(String(await buffer(input.chunks())));
    await walkFile(file, { workDir: dir, progress: () => {}, visit });
  }
  expect(streamed).toEqual([text, text]);
});
