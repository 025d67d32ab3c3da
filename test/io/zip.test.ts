import { Buffer } from "node:buffer";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { decodeText, readAtMost, zipMembers } from "../../src/io/mod.ts";

const tooLarge = () => new Error("too large");

test("an archive inside an archive is read from bytes", async () => {
  const inner = zipSync({ "META-INF/": new Uint8Array(), "META-INF/MANIFEST.MF": Buffer.from("Version: 1") });
  const found = [];
  for await (const jar of zipMembers(zipSync({ "lib/a.jar": inner }))) {
    for await (const member of zipMembers(await readAtMost(await jar.content(), 1000, tooLarge))) {
      found.push([jar.name, member.name, decodeText(await readAtMost(await member.content(), 10, tooLarge))]);
    }
  }
  expect(found).toEqual([["lib/a.jar", "META-INF/MANIFEST.MF", "Version: 1"]]);
});

test("every member is found when the count has wrapped at 65,536", async () => {
  const files = Object.fromEntries(Array.from({ length: 65_538 }, (_, at) => [`f${at}`, new Uint8Array()]));
  let count = 0;
  for await (const _ of zipMembers(zipSync(files, { level: 0 }))) count++;
  expect(count).toBe(65_538);
});

test("a bounded read refuses one byte too many", async () => {
  await expect(readAtMost(Buffer.alloc(11), 10, tooLarge)).rejects.toThrow("too large");
});
