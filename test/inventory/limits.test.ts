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
  ["CSV", "more than 30,000,000 cells", () => `product,version\n${",".repeat(30_000_001)}`],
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
