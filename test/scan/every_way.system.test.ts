/** One inventory gets one answer, whichever way it comes in. */
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readInventory } from "../../src/inventory/mod.ts";
import { warningText } from "../../src/model/mod.ts";
import { run, start, tempDir } from "../support/program.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realSnapshot } from "../support/real_data.ts";

let dataDir, server, key;
beforeAll(async () => {
  cpSync((await realSnapshot()).dataDir, dataDir = tempDir(), { recursive: true });
  ({ key } = JSON.parse((await run(["key", "create", "--plan", "agency", "--data", dataDir, "--json"])).stdout));
  server = await start(["serve", "--data", dataDir, "--listen", "127.0.0.1:0"]);
}, REAL_DATA_TIMEOUT_MS);
afterAll(() => server.stop());

async function post(path, body) {
  const headers = { authorization: `Bearer ${key}` };
  return await (await fetch(`${server.url}/api/v1${path}`, { method: "POST", body, headers })).json();
}

async function command(file, ...source) {
  const { status, stdout, stderr } = await run(["scan", file, "--json", ...source], { env: { REDOUBT_API_KEY: key } });
  expect(status, stderr).toBe(0);
  const { snapshot: _snapshot, failed: _failed, ...answer } = JSON.parse(stdout);
  return answer;
}

test.each(readdirSync(join(DATA, "inventories")).filter((name) => name !== "README.md"))("%s", async (name) => {
  const file = join(DATA, "inventories", name);
  const local = await command(file, "--data", dataDir);
  expect(local.results.length).toBeGreaterThan(0);
  expect(await command(file, "--server", server.url)).toEqual(local);
  expect(await post("/scan/sbom", readFileSync(file))).toEqual(local);

  // A request holds components and no file, so what there is to say about reading the file is the sender's to add.
  const { packages, warnings } = await readInventory(readFileSync(file));
  const components = packages.map(({ listed }) => listed);
  const answer = await post("/scan", JSON.stringify({ fingerprint: "every-way-system-test", components }));
  expect({ ...answer, warnings: [...warnings.map(warningText), ...answer.warnings] }).toEqual(local);
});
