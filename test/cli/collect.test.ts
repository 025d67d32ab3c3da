import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/fixtures.ts";
import { run, tempDir } from "../support/program.ts";
import { jarOf } from "../support/targets.ts";

test("collect writes a folder's packages with no snapshot, and names what it could not read", async () => {
  const [folder, out] = [writeFiles({ "x.jar": jarOf("x", "1"), "bad.jar": "" }), join(tempDir(), "bom.json")];
  // The variable is the server's address, and must not be taken for --host.
  const result = await run(["collect", folder, "--out", out], { env: { REDOUBT_HOST: "127.0.0.1" } });
  expect(result).toMatchObject({ status: 0, stdout: "", stderr: expect.stringContaining('Cannot read "bad.jar"') });
  expect(JSON.parse(readFileSync(out, "utf8")).components).toMatchObject([{ purl: "pkg:maven/org.example/x@1" }]);
});

test.each([
  [[], "Give one thing to collect"],
  [[".", "--host"], "Give one thing to collect"],
  [[".", "--script", "windows"], "takes neither a target nor --host"],
  [["."], "It lists no components."],
  [["missing"], "There is no such file."],
])("collect %j fails, and writes nothing", async (args, message) => {
  const cwd = tempDir();
  const result = await run(["collect", ...args, "--out", "bom.json"], { cwd });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(existsSync(join(cwd, "bom.json"))).toBe(false);
});
