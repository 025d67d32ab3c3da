import { Buffer } from "node:buffer";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { Agent, get } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test, vi } from "vitest";
import { commandLine, launch, start, tempDir } from "../support/program.ts";
import { privateCa } from "../support/web.ts";
import { succeed } from "./checkout.ts";

const SHIPPED = "docs/deploy/haproxy.cfg";
const NAMES = ["replica1", "replica2"];

// Fixed texts have fixed homes, and these have homes on both replicas.
const KEYS = Array.from({ length: 6 }, (_, n) => `replica-test-key-${String(n).repeat(24)}`);

const folder = tempDir();
const socketPath = join(folder, "proxy.sock");
const ca = privateCa(folder);
const agent = new Agent({ keepAlive: true, ca: readFileSync(ca.file) });
const replicas = {};

const redoubt = (name, args, options?) => succeed(commandLine([...args, "--data", join(folder, name)]), options);
const copyKeys = async (from, to) =>
  redoubt(to, ["key", "import", "-"], { input: await redoubt(from, ["key", "export"]) });
const basic = (credentials) => `Basic ${Buffer.from(credentials).toString("base64")}`;

async function ask(authorization, path = "/api/v1/cve/CVE-2014-0160") {
  const options = { socketPath, servername: "localhost", agent, path };
  const [response] = await once(get({ ...options, headers: { authorization } }), "response");
  await text(response);
  return { status: response.statusCode, replica: response.headers["x-replica"] };
}

const askAll = () => Promise.all(KEYS.map((key) => ask(`Bearer ${key}`)));
const homes = async () => (await askAll()).map(({ replica }) => replica);

/** The shipped configuration with only its addresses, files and user changed, and a header that names the replica. */
function localConfiguration() {
  const { cert, key } = ca.issue("DNS:localhost");
  writeFileSync(join(folder, "proxy.pem"), `${cert}${key}`);
  return readFileSync(SHIPPED, "utf8")
    .replace(/^ *(log|user|group) .*\n/gm, "")
    .replace(/bind :8443 ssl crt \S+/, `bind unix@${socketPath} ssl crt ${join(folder, "proxy.pem")}`)
    .replace(/ca-file \S+/g, `ca-file ${ca.file}`)
    .replace(/server (replica\d) \S+/g, (_, name) => `server ${name} ${new URL(replicas[name].url).host}`) +
    "    http-response set-header X-Replica %s\n";
}

/** Serves a replica's data over TLS, with a certificate for `host`. */
async function serveReplica(name, address, host = `${name}.example`) {
  const { cert, key } = ca.issue(`DNS:${host}`);
  const tls = Object.entries({ cert, key }).flatMap(([part, pem]) => {
    writeFileSync(join(folder, `${name}.${part}`), pem);
    return [`--tls-${part}`, join(folder, `${name}.${part}`)];
  });
  replicas[name] = await start(["serve", "--data", join(folder, name), "--listen", address, ...tls]);
}

beforeAll(async () => {
  for (const name of NAMES) {
    await (await start(["demo", "--data", join(folder, name), "--listen", "127.0.0.1:0"])).stop();
    await serveReplica(name, "127.0.0.1:0");
  }
  for (const [n, input] of KEYS.entries()) {
    const settings = ["--plan", "pro", "--rate", "unlimited", "--name", `client${n}`];
    await redoubt("replica1", ["key", "create", "--from-stdin", ...settings], { input });
  }
  await copyKeys("replica1", "replica2");
  writeFileSync(join(folder, "haproxy.cfg"), localConfiguration());
  launch(["haproxy", "-db", "-f", join(folder, "haproxy.cfg")]);
  const allServed = async () => expect((await askAll()).map(({ status }) => status)).toEqual(KEYS.map(() => 200));
  await vi.waitFor(allServed, { timeout: 30_000 });
});

test("each key has one home, however it is sent, and the keys spread over both replicas", async () => {
  await expect.poll(async () => new Set(await homes())).toEqual(new Set(NAMES));
  for (const key of KEYS) {
    const forms = [`Bearer ${key}`, `bearer ${key}`, `Bearer  ${key}`, basic(`anyone:${key}`), basic(`:${key}`)];
    const answers = await Promise.all(forms.map((form) => ask(form)));
    expect(new Set(answers.map(({ replica }) => replica)).size).toBe(1);
  }
});

test.each(["SIGTERM", "SIGKILL"])("stopping a replica under load with %s fails no GET", async (signal) => {
  const before = await homes();
  const answers = [];
  let loading = true;
  const callers = [...KEYS, ...KEYS].map(async (key) => {
    while (loading) answers.push(await ask(`Bearer ${key}`).catch((error) => ({ status: error.message })));
  });
  const servedBy = (name) => answers.filter(({ replica }) => replica === name).length;
  await expect.poll(() => servedBy("replica1")).toBeGreaterThan(200);
  await replicas.replica1.stop(signal);
  const target = servedBy("replica2") + 500;
  await expect.poll(() => servedBy("replica2")).toBeGreaterThan(target);
  loading = false;
  await Promise.all(callers);
  expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
  expect(await homes()).toEqual(KEYS.map(() => "replica2"));
  // The stand-in's times of change are its own, so it must not answer a poll.
  expect((await ask(`Bearer ${KEYS[0]}`, "/api/v1/cve?limit=5&changed_since=2020-01-01")).status).toBe(503);

  await serveReplica("replica1", new URL(replicas.replica1.url).host);
  await expect.poll(homes).toEqual(before);
});

test("a revocation made on one replica reaches the key's home by export and import", async () => {
  const n = (await homes()).indexOf("replica2");
  await redoubt("replica1", ["key", "revoke", `client${n}`]);
  await copyKeys("replica1", "replica2");
  await expect.poll(() => ask(`Bearer ${KEYS[n]}`)).toEqual({ status: 401, replica: "replica2" });
});

test("no key goes to a replica that serves plain HTTP, or has a certificate for another name", async () => {
  const [first, second] = NAMES.map((name) => new URL(replicas[name].url).host);
  await Promise.all(NAMES.map((name) => replicas[name].stop()));
  replicas.replica1 = await start(["serve", "--data", join(folder, "replica1"), "--listen", first]);
  await serveReplica("replica2", second, "other.example");
  // Long enough for the two checks that would bring a replica back.
  await sleep(2500);
  expect((await askAll()).map(({ status }) => status)).toEqual(KEYS.map(() => 503));
  for (const name of NAMES) expect(replicas[name].output()).not.toContain("/cve");
});
