import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, start, tempDir } from "../support/program.ts";

const LISTEN = ["--listen", "127.0.0.1:0"];

async function ask(demo: { url: string; output(): string }, path: string) {
  const key = /rdt_v1_\w{24}/.exec(demo.output())![0];
  return await (await fetch(`${demo.url}/api/v1${path}`, { headers: { Authorization: `Bearer ${key}` } })).json();
}

/** Runs a printed line in a real shell, with a stand-in for curl that only shows its arguments. */
function requestOf(line: string): [string, RequestInit] {
  const args = execSync(`curl() { printf '%s\\n' "$@"; }; ${line}`, { encoding: "utf8" }).trim().split("\n");
  const after = (flag: string) => args.filter((_, at) => args[at - 1] === flag);
  const [body] = after("-d");
  const headers = Object.fromEntries(after("-H").map((header) => header.split(": ")));
  return [args.find((arg) => arg.startsWith("http"))!, { method: body ? "POST" : "GET", headers, body }];
}

test("the demo's printed requests work, its data is marked, and it leaves nothing behind", async () => {
  const TMPDIR = tempDir();
  const demo = await start(["demo", ...LISTEN], { env: { TMPDIR } });
  await expect.poll(demo.output).toContain("Ctrl-C");
  const answers = [];
  for (const line of demo.output().match(/curl .*/g)!) answers.push(await (await fetch(...requestOf(line))).json());
  expect(answers).toMatchObject([
    { cve_id: "CVE-2021-44228", cvss_score: 10, cisa_kev: true },
    { data: { length: 3 } },
    { data: { length: 3 } },
    { data: { length: 3 } },
    { results: expect.arrayContaining([expect.objectContaining({ cve_id: "CVE-2014-0160", patched_in: "1.0.1g" })]) },
  ]);
  expect(demo.output()).toContain("DEMO DATA");
  expect(await ask(demo, "/overview")).toMatchObject({ systems: 12, stale_systems: 1, findings: { triaged: 1 } });
  expect((await ask(demo, "/events?type=flaw.new")).data)
    .toContainEqual(expect.objectContaining({ id: "CVE-2024-3400", system_names: ["edge-firewall"] }));
  expect(await ask(demo, "/status")).toMatchObject({ stale: false, snapshot: { demo: true } });
  expect((await demo.stop("SIGINT")).status).toBe(0);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("the demo runs again in its own directory, trusting only its newest key", async () => {
  const data = ["--data", join(tempDir(), "data")];
  await (await start(["demo", ...LISTEN, ...data])).stop();
  const demo = await start(["demo", ...LISTEN, ...data]);
  expect((await ask(demo, "/status")).snapshot).toMatchObject({ sequence: 3, signer_trusted: true });
  expect(JSON.parse((await run(["trust", "list", "--json", ...data])).stdout)).toHaveLength(1);
  await demo.stop();
});

test("the demo keeps out of a real appliance's directory", async () => {
  const dir = tempDir();
  const data = ["--data", join(dir, "data")];
  await run(["snapshot", "keygen", "--out", dir]);
  await run(["trust", "add", join(dir, "signing.pub"), ...data]);
  expect(await run(["demo", ...LISTEN, ...data])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("real appliance"),
  });
});
