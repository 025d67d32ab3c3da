import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { read, row, workbook } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });

const many = (line) => Array.from({ length: 250_001 }, (_, n) => line(n)).join("");
const COMPONENTS = "more than 250,000 components";
const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]\n`).join("");

test.each([
  ["CSV", "more than 2,000,000 lines", () => gzipSync(`product,version\n${"a,1\n".repeat(8_000_000)}`, { level: 1 })],
  ["CSV", COMPONENTS, () => `product,version\n${many((n) => `a,${n}\n`)}`],
  ["CSV", "128 MiB of rows with quotes", () => `product,version\n${`"${"a".repeat(1000)}",1\n`.repeat(135_000)}`],
  ["CSV", "more than 30,000,000 cells", () => `product,version\n${`${",".repeat(1000)}\n`.repeat(30_001)}`],
  [
    "a workbook",
    "more than 2,000,000 rows",
    () => workbook({ One: row("product", "version") + "<row/>".repeat(2_000_000) }),
  ],
  ["JSON", "over 4000000 values", () => `{"bomFormat":"CycloneDX","components":[${"{},".repeat(2_000_000)}{}]}`],
  ["CycloneDX", COMPONENTS, () => `{"bomFormat":"CycloneDX","components":[${many(() => "{},")}{}]}`],
  ["CycloneDX XML", COMPONENTS, () => `<bom><components>${many(() => "<component/>")}`],
  ["SPDX", COMPONENTS, () => `{"spdxVersion":"SPDX-2.3","packages":[${many(() => "{},")}{}]}`],
  ["SPDX tag-value", COMPONENTS, () => `SPDXVersion: SPDX-2.3\n${many(() => "PackageName: a\n")}`],
  ["YAML", "more than 1,000,000 values", () => `spdxVersion: SPDX-2.3\npackages:\n${"- a\n".repeat(1_000_000)}`],
  ["YAML aliases", "more than 1,000,000 values", () => `spdxVersion: SPDX-2.3\na0: &a0 x\n${bomb}`],
  ["a scan request", COMPONENTS, () => `[${many(() => "{},")}{}]`],
  ["a dpkg list", COMPONENTS, () => many(() => "a\t1\n")],
  ["requirements", COMPONENTS, () => many(() => "a==1\n")],
  ["package-lock.json", COMPONENTS, () => `{"lockfileVersion":3,"packages":{${many((n) => `"a${n}":{},`)}"":{}}}`],
])("a flood of %s is refused: %s", async (_, cause, content) => {
  await expect(read(content())).rejects.toThrow(cause);
});

const LARGE = " ".repeat(64 << 20);

test.each([
  [COMPONENTS, () => `{"components":[{"name":"\\"[","components":[${many(() => "{},")}${LARGE}`],
  ["larger than 64 MiB", () => `{"lockfileVersion":3,"packages":{}}${LARGE}`],
  ["larger than 64 MiB", () => `flask==2.0\n${LARGE}`],
])("a large file is refused before it is parsed: %s", async (cause, content) => {
  await expect(read(content())).rejects.toThrow(cause);
});

test("a cell in quotes may run from one piece of a table into the next", async () => {
  const rows = 'a,1,"x"\n'.repeat(30_000);
  const { components, warnings } = await read(`product,version,note\n${rows}b,2,"${"y\n".repeat(50_000)}"\nc,1-Feb,`);
  expect(components.map(({ product }) => product)).toEqual(["a", "b", "c"]);
  expect(warnings.join()).toContain("on line 80003");
});

test("an SBOM may be larger than a lockfile", async () => {
  const { components } = await read(`{"bomFormat":"CycloneDX","components":[{"name":"ж","version":"1"}]}${LARGE}`);
  expect(components).toMatchObject([{ product: "ж", version: "1" }]);
});

test.each(["keep", "split"])(
  "a table reads the same wherever its pieces end, with --multiline %s",
  async (multiline) => {
    // The first piece ends after 256 KiB: inside the letter, after it, and between the two ends of the line.
    for (const before of [1, 2, 5]) {
      const head = "product,version\r\n".padEnd((1 << 18) - before, " ");
      const { components, warnings } = await read(`${head}ж,1\r\nb,1-Feb\r\n`, { multiline });
      expect(components.map(({ product }) => product)).toEqual(["ж", "b"]);
      expect(warnings.join()).toContain("on line 3");
    }
  },
);
