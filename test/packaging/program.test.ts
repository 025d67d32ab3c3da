import { expect, test } from "vitest";
import { VERSION } from "../../src/platform/self.ts";
import { run, tempDir } from "../support/program.ts";

test("the program prints its version and nothing else, from any folder", async () => {
  const { status, stdout, stderr } = await run(["--version"], { cwd: tempDir() });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout.trim().split("\n")).toEqual([expect.stringContaining(VERSION)]);
});
