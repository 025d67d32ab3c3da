/** Proves that a freshly built program works, far from the checkout and with no Node or Deno on its path. */
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { join } from "node:path";
import process from "node:process";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { VERSION } from "../../src/platform/self.ts";
import { DENO_ENV } from "./deno.ts";
import { inScratchFolder } from "./output.ts";

const TIMEOUT_MS = 120_000;
const HEARTBLEED = "CVE-2014-0160";

/** Runs the demo, which signs, builds, imports and serves a snapshot, and questions it. Throws on any fault. */
export function smokeTest(command: string, leadingArgs: string[] = []): Promise<void> {
  return inScratchFolder(async (cwd) => {
    const env = { ...DENO_ENV, TMPDIR: cwd, REDOUBT_UNPACK_DIR: process.env.REDOUBT_UNPACK_DIR ?? "", PATH: "" };
    const options = { cwd, env, timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    const run = (...args: string[]): string =>
      execFileSync(command, [...leadingArgs, ...args], { ...options, encoding: "utf8" });
    requireText(run("--version"), VERSION, "--version");

    const data = ["--data", join(cwd, "data")];
    const demo = spawn(command, [...leadingArgs, "demo", ...data, "--listen", "127.0.0.1:0"], options);
    const ended = once(demo, "close");
    try {
      const url = await listeningUrl(demo);
      await question(url, JSON.parse(run("key", "create", "--plan", "pro", "--json", ...data)).key);
    } finally {
      demo.kill();
      await ended;
    }
  });
}

function listeningUrl(server: ChildProcessWithoutNullStreams): Promise<string> {
  let output = "";
  return new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.setEncoding("utf8").on("data", (chunk) => {
        const url = /listening on (http:\/\/[\d.:]+)[^\d.:]/i.exec(output += chunk)?.[1];
        if (url) resolve(url);
      });
    }
    server.on("close", () => reject(new Error(`Smoke test failed: the demo ended before it listened.\n${output}`)));
  });
}

async function question(url: string, key: string): Promise<void> {
  // A new key may take up to a second to reach a running server.
  await setTimeout(1100);
  // `fetch` would send even this through a build machine's HTTP_PROXY.
  const request = get(`${url}/api/v1/cve/${HEARTBLEED}`, { headers: { authorization: `Bearer ${key}` }, agent: false });
  const [response] = await once(request, "response");
  requireText(await text(response), `"cve_id":"${HEARTBLEED}"`, "a CVE lookup");
}

function requireText(answer: string, expected: string, subject: string): void {
  if (answer.includes(expected)) return;
  throw new Error(`Smoke test failed: ${subject} gave ${JSON.stringify(answer.slice(0, 200))}, without ${expected}.`);
}
