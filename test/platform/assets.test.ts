import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { resvgWasm, simpleIcon, starterFiles } from "../../src/platform/assets.ts";

test("the starter files are those under snapshots/, byte for byte, with their folders", () => {
  const files = starterFiles();
  expect([...files.keys()].some((path) => path.includes("/"))).toBe(true);
  for (const [path, bytes] of files) expect(Buffer.compare(bytes, readFileSync(`snapshots/${path}`)), path).toBe(0);
});

test("the renderer is valid WebAssembly", () => {
  expect(WebAssembly.validate(resvgWasm())).toBe(true);
});

test("an icon is found by its slug, and by nothing else", () => {
  expect(simpleIcon("nginx")).toEqual({ hex: "009639", path: expect.stringMatching(/^M/i) });
  for (const slug of ["", "no-such-brand", "constructor", "__proto__"]) expect(simpleIcon(slug)).toBeUndefined();
});
