/** Through the program, since the Node that runs these tests has no Zstandard. */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redoubt } from "../contract/site.ts";
import { type Files, writeFiles } from "../support/fixtures.ts";
import { run, tempDir } from "../support/program.ts";

/** One OSV record, as each program packs it. */
const PACKED = {
  xz: "/Td6WFoAAATm1rRGAgAhAQwAAACPmEGc4ABoAGFdAD2IiSaBk1OFiNS3lgBKl+FIb1giQIu3qyRljLpmbkI9sexSwN/gSdT0fB3j" +
    "aFLcWHeAKuUR8f345MpyLWnyy2ONHEULK0iYSHXgWrOmezhhOHNpsuSkxkC2nNiQe/ZCAAAAAAAAH87ft0l8+b4AAX1pbGt5jh+2" +
    "830BAAAAAARZWg==",
  zst: "KLUv/QRY5QIAkgYWG4C5GQPc6P0xu7j1W7ZUuswEeIKVG+kBlREwAu94x0UqEmADb2xR2mERn3eO70r2eTFsfG3TEm3R3eFbSIMm" +
    "szNwZBvdJMnPqqpIKaVQZiYKEAaCcUTZBQAal9KX",
  bz2: "QlpoOTFBWSZTWXK7HPQAADPfgEAAEAdgECDACAo/q90qIABqGpigGmmT1HqABoRNTDUaNNB6hoeo2olGSayXJOkSOBX/AjM3wE1g" +
    "LFUVOcxZtAJc8yDdt7Thj6MEjBBokUqC2Wg5L5xe8K4QbOAr8UIkJmrpj8XckU4UJByuxz0A",
};
const bytesOf = (ending: string) => Buffer.from(PACKED[ending], "base64");

const keys = tempDir();
await redoubt(["snapshot", "keygen", "--out", keys]);
const build = (files: Files) =>
  run(["snapshot", "build", writeFiles(files), "--key", join(keys, "signing.key"), "--out", tempDir(), "--json"]);

test("xz, Zstandard and bzip2 are read through", async () => {
  const files = Object.fromEntries(Object.keys(PACKED).map((ending) => [`a.json.${ending}`, bytesOf(ending)]));
  expect(JSON.parse((await build(files)).stdout).sources).toMatchObject([{ id: "ghsa", read: 3 }]);
});

test.each(Object.keys(PACKED))("a .%s file that is cut short fails the build", async (ending) => {
  const { status, stderr } = await build({ [`a.json.${ending}`]: bytesOf(ending).subarray(0, -12) });
  expect([status, stderr]).toEqual([1, expect.stringContaining(`a.json.${ending}"`)]);
});

test("a Zstandard file that is damaged far into its content is one line of error", async () => {
  // A block of text, eight that each repeat a space 128 KiB times, and then one of a kind that does not exist.
  const start = Buffer.from('{"id":"GHSA-a","summary":"').toString("hex");
  const frame = Buffer.from(`28b52ffd0058d00000${start}${"02001020".repeat(8)}07000000`, "hex");
  expect(await build({ "a.json.zst": frame }))
    .toMatchObject({ status: 1, stderr: expect.stringMatching(/\nCannot read .*a\.json\.zst".*corrupt.*\n$/i) });
});

test("a second xz stream is never passed over", async () => {
  expect((await build({ "a.xz": Buffer.concat([bytesOf("xz"), bytesOf("xz")]) })).stderr).toContain(
    "several xz streams",
  );
});
