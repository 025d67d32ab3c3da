import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readBinary } from "../../src/inventory/binary.ts";
import {
  dockerSave,
  dpkgEntry,
  goProgram,
  jarOf,
  link,
  rpmBerkeley,
  rpmHeader,
  rpmNdb,
  rpmSqlite,
  tar,
  zip,
} from "../support/targets.ts";

const HEADERS = [1, 300, 2].map((size) => rpmHeader({ 1000: "a", 1001: "1", 1003: 1, 1005: "ab".repeat(size) }));
const layer = () =>
  tar({ [`${"é".repeat(60)}/x.jar`]: jarOf("x", "1"), "y.jar": link("z"), "var/lib/dpkg/status": dpkgEntry("a", "1") });

test("text and workbooks are left to other readers", async () => {
  for (
    const bytes of [Buffer.from("MZ,version\n"), gzipSync("a,b\n"), zip({ "xl/workbook.xml": "" }), Buffer.alloc(0)]
  ) {
    expect(await readBinary(bytes)).toBeUndefined();
  }
});

test.each([
  ["SQLite", () => rpmSqlite(HEADERS).main],
  ["Berkeley DB", () => rpmBerkeley(HEADERS)],
  ["NDB", () => rpmNdb(HEADERS)],
  ["a Go program", () => goProgram("go1.21", ["dep\ta\tv1.0.0"])],
  ["an old Go program", () => goProgram("go1.16", ["dep\ta\tv1.0.0"], { isOld: true })],
  [
    "a Windows program",
    () => Buffer.concat([Buffer.from("MZ"), Buffer.alloc(58), Buffer.from("@\0\0\0PE\0\0\0\0\x02")], 400),
  ],
  [
    "a macOS program",
    () =>
      Buffer.concat([
        Buffer.from("cffaedfe", "hex"),
        Buffer.alloc(16),
        Buffer.of(72),
        Buffer.alloc(11),
        Buffer.of(0x19, 0, 0, 0, 72),
      ], 200),
  ],
  ["a war", () => zip({ "WEB-INF/lib/x.jar": jarOf("x", "1") })],
  ["a tar", layer],
  ["an image", async () => dockerSave([gzipSync(await layer())])],
])("%s, damaged at random, is read or refused in plain words", async (_, make) => {
  const whole = await make();
  // Most of a page is padding, and damage matters where the content is.
  const places = [...whole.keys()].filter((at) => whole.subarray(Math.max(0, at - 3), at + 4).some(Boolean));
  const change = fc.tuple(fc.nat(places.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0x7f, 0xff)));
  const cut = fc.option(fc.nat(whole.length), { freq: 2 });
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 6 }), cut, async (changes, length) => {
      const bytes = Buffer.from(whole);
      for (const [place, value] of changes) bytes[places[place]] = value;
      const problems = await readBinary(bytes.subarray(0, length ?? undefined))
        .then((listing) => listing?.unread?.map(({ problem }) => problem) ?? [], (error) => [error.message]);
      for (const problem of problems) {
        expect(problem).toMatch(/^(?:(?:Its?|The|Layer|manifest\.json)\b(?! value| ")|").*\.$/s);
      }
    }),
    { seed: 15, numRuns: 300 },
  );
});
