/** Deletes, empties and damages each file of a data directory in turn. Every answer must be right or a clear error. */
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { createKey, Keyring, revokeKey } from "../../src/access/mod.ts";
import { createHandler, ServerLog } from "../../src/api/mod.ts";
import { startAppliance } from "../../src/appliance/mod.ts";
import { lock } from "../../src/io/mod.ts";
import { runJob } from "../../src/store/mod.ts";
import { FINGERPRINT, openSite } from "../contract/site.ts";
import { cveSources, FULL, ipSources } from "../contract/sources.ts";
import { run, start, tempDir } from "../support/program.ts";

const [KEY, REVOKED] = ["a-key-that-is-in-force", "a-key-that-was-revoked"];
const SCAN = {
  fingerprint: FINGERPRINT,
  components: [{ vendor: "acme_corp", product: "widget", version: "1.1" }, {
    product: "left-padder",
    version: "1.0.0",
    vendor: "npm",
  }],
};
const QUESTIONS = [
  `/cve/${FULL}`,
  "/cve?epss_min=0&limit=100",
  "/cve?epss_min=0&limit=100&page=2",
  "/ip/203.0.113.7",
  "/ip/198.51.100.9",
  "/ip/feed?include_ranges=true",
  "/ip/blocklist?format=csv",
  "/scan",
];

const seeds = fc.sample(fc.noBias(fc.nat()), { seed: 14, numRuns: 1000 });

const HARMS = {
  deleted: (file: string) => rmSync(file),
  emptied: (file: string) => truncateSync(file),
  /** A run of bytes somewhere in it becomes zeros or ones, as a failing disk leaves them. */
  async damaged(file: string) {
    const seed = seeds.pop()!, { size } = statSync(file);
    const bytes = new Uint8Array(Math.max(8, size >> 2)).fill(seed % 2 ? 0 : 1);
    const handle = await open(file, "r+");
    await handle.write(bytes, 0, bytes.length, seed % Math.max(1, size - bytes.length)).finally(() => handle.close());
  },
};

type Send = (path: string, init: RequestInit) => Promise<Response>;

async function ask(send: Send, path: string, key = KEY) {
  const post = path === "/scan" ? { method: "POST", body: JSON.stringify(SCAN) } : {};
  const response = await send(`/api/v1${path}`, { ...post, headers: { authorization: `Bearer ${key}` } });
  const text = await response.text();
  const id = response.headers.get("x-snapshot-id");
  // Times of change may move forward, and a warning may be added.
  if (path === "/scan" && response.ok) return { status: 200, id, text: JSON.stringify(JSON.parse(text).results) };
  return { status: response.status, id, text: text.replace(/"(as_of|changed_at)":"[^"]*"/g, "") };
}

let template: string, files: string[], poll: string, right: Awaited<ReturnType<typeof ask>>[];

function copyOfTemplate(): string {
  const copy = join(tempDir(), "data");
  cpSync(template, copy, { recursive: true });
  return copy;
}

beforeAll(async () => {
  const site = await openSite();
  const send = (path, init) => fetch(site.server.url + path, init);
  template = site.data;
  await createKey(template, { plan: "pro", rate: "unlimited", secret: KEY });
  await revokeKey(template, (await createKey(template, { plan: "pro", secret: REVOKED })).id);
  await run(["allow", "add", "203.0.113.20", "--data", template]);
  poll = `/cve?changed_since=${(await site.call("/cve?epss_min=0")).body.as_of}`;
  await site.install({ ...cveSources(undefined, { [FULL]: 0.7, "CVE-2021-9999": 0.9 }), ...ipSources() });
  right = await Promise.all(QUESTIONS.map((path) => ask(send, path)));
  expect(right.map(({ status }) => status)).toEqual(QUESTIONS.map(() => 200));
  expect(JSON.parse(right.at(-1)!.text).length).toBeGreaterThan(1);
  // Copied while the server has it open: the last connection to close would take the database's journal away.
  template = copyOfTemplate();
  // The earlier snapshot's files matter only to a fall-back, so one of them stands for all.
  files = readdirSync(template, { recursive: true, encoding: "utf8" }).sort()
    .filter((name) => statSync(join(template, name)).isFile() && !/^installed\/1-.*(?<!payload\.db)$/.test(name));
  await site.server.stop("SIGKILL");
}, 120_000);

/** Returns whether every answer was right. */
async function expectRightOrRefused(send: Send, what: string): Promise<boolean> {
  expect((await ask(send, `/cve/${FULL}`, REVOKED)).status, what).toBe(401);
  const answers = await Promise.all(QUESTIONS.map((path) => ask(send, path)));
  for (const [n, answer] of answers.entries()) {
    const message = `${what}: ${QUESTIONS[n]}`;
    if (answer.status === 503) expect(JSON.parse(answer.text).message, message).toMatch(/redoubt \w+/);
    else if (answer.id?.startsWith("main-1-")) {
      expect((await ask(send, "/status")).text, message).toContain("Fell back");
    } else expect(answer, message).toEqual(right[n]);
  }
  const changed = await ask(send, `${poll}&cisa_kev=true`);
  if (changed.status === 200) expect(changed.text, what).toContain(FULL);
  return answers.every((answer, n) => answer.text === right[n]!.text);
}

const isSelfHealing = (name: string) => /\/index\/|^access\.|\.lock$|^server\.json$/.test(name);

describe.concurrent.each(Object.entries(HARMS))("each file is %s", (_, harm) => {
  test("while the program serves", async () => {
    const data = copyOfTemplate();
    const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
    const send = (path, init?) => fetch(server.url + path, init);
    for (const name of files) {
      const file = join(data, name);
      // The file is absent for a moment if the server is still rebuilding after the last harm.
      const original = await vi.waitFor(async () => {
        const bytes = readFileSync(file);
        await harm(file);
        return bytes;
      });
      await expectRightOrRefused(send, name);
      // A server looks at the keys' files five times a second, and at the others that it follows more often.
      if (!name.startsWith("installed/")) await sleep(250);
      if (!isSelfHealing(name)) {
        await expectRightOrRefused(send, name);
        writeFileSync(file, original);
      }
      await vi.waitFor(async () => {
        if (name.includes("/index/")) expect(readFileSync(file).equals(original), `${name} is built again`).toBe(true);
        expect([await expectRightOrRefused(send, name), (await send("/readyz")).status], name).toEqual([true, 200]);
        expect(existsSync(file) || name.endsWith(".lock"), name).toBe(true);
      }, { timeout: 60_000 });
    }
    expect(await run(["key", "revoke", KEY, "--data", data])).toMatchObject({ status: 0, stderr: "" });
    await vi.waitFor(async () => expect((await ask(send, "/status")).status).toBe(401), { timeout: 5000 });
    expect(await server.stop()).toMatchObject({ status: 0 });
  }, 300_000);

  // In this process, since a hundred starts of the program would take minutes.
  test("before a start", async () => {
    for (const name of files) {
      const data = copyOfTemplate(), log = new ServerLog("error", new PassThrough().resume());
      await harm(join(data, name));
      const appliance = await startAppliance(data, { watch: [], log() {}, runJob }).catch((error) => {
        expect([name, error.message]).toEqual(["redoubt.json", expect.stringContaining("is damaged. Remove it")]);
      });
      if (!appliance) continue;
      const keyring = await Keyring.open(data, { sandbox: false, log() {} });
      const handler = createHandler({ appliance, keyring, log, bodyTimeoutMs: 20_000 });
      const send = async (path, init) => await handler(new Request(`http://localhost${path}`, init), () => "127.0.0.1");
      const isRight = await expectRightOrRefused(send, name);
      if (isSelfHealing(name)) expect(isRight, name).toBe(true);
      await Promise.all([appliance.close(), keyring.close()]);
    }
  }, 300_000);
});

test(
  "with every index file zeroed, answers are 503 and the server is not ready, until it has built them again",
  async () => {
    const data = copyOfTemplate();
    const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
    const send = (path, init?) => fetch(server.url + path, init);
    // The repair waits for this, as it would for an import.
    const importing = await lock(join(data, "import.lock"));
    for (const file of files.filter((name) => name.includes("/index/")).map((name) => join(data, name))) {
      writeFileSync(file, new Uint8Array(statSync(file).size), { flag: "r+" });
    }
    for (const path of QUESTIONS) {
      expect(await ask(send, path), path).toMatchObject({ status: 503, text: expect.stringContaining("damaged_data") });
    }
    expect((await send("/readyz")).status).toBe(503);
    expect((await ask(send, "/status")).text).toContain('"ready":false');
    importing[Symbol.dispose]();
    await expect.poll(async () => (await send("/readyz")).status, { timeout: 60_000 }).toBe(200);
    expect(await expectRightOrRefused(send, "afterwards")).toBe(true);
    await server.stop();
  },
  120_000,
);
