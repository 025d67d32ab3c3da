import { once } from "node:events";
import { writeFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { beforeAll, describe, test } from "vitest";
import { bundle } from "../../scripts/lib/bundle.ts";
import { DENO } from "../../scripts/lib/deno.ts";
import { installedPlatform, packExecutable } from "../../scripts/lib/executable.ts";
import { DENO_RUN } from "../../src/platform/self.ts";
import { launch, launchServer, tempDir } from "../support/program.ts";
import { privateCa } from "../support/web.ts";

const PROBE = "test/platform/fixtures/probe.ts";
const folder = tempDir();
const commands = { deno: [DENO, ...DENO_RUN, join(folder, "redoubt.js")], bun: [join(folder, "probe")] };

beforeAll(async () => {
  await bundle(folder, { entry: PROBE });
  await packExecutable(commands.bun[0], installedPlatform(), PROBE);
  const ca = privateCa(folder);
  for (const name of ["first", "second"]) {
    const { cert, key } = ca.issue(`DNS:${name}`);
    writeFileSync(join(folder, `${name}.crt`), cert);
    writeFileSync(join(folder, `${name}.key`), key);
  }
});

/** Opens a request, on a connection of its own unless an agent is given. */
function open(url, options = {}) {
  const request = (url.startsWith("https") ? https : http)
    .request(url, { agent: false, rejectUnauthorized: false, ...options });
  const answer = once(request, "response").then(async ([response]) => ({
    status: response.statusCode,
    certificate: response.socket.getPeerCertificate?.().subjectaltname,
    body: await text(response),
  }));
  return { request, answer };
}

function ask(url, { body, ...options } = {}) {
  const { request, answer } = open(url, options);
  request.end(body);
  return answer;
}

function dial(url) {
  const { protocol, hostname: host, port } = new URL(url);
  return (protocol === "https:" ? connectTls : connect)({ host, port: Number(port), rejectUnauthorized: false });
}

describe.concurrent.each([
  { runtime: "deno", tls: false, timesOut: false },
  { runtime: "deno", tls: true, timesOut: true },
  { runtime: "bun", tls: false, timesOut: true },
  { runtime: "bun", tls: true, timesOut: true },
])("on $runtime, with TLS $tls", ({ runtime, tls, timesOut }) => {
  const commandLine = (options) => [...commands[runtime], JSON.stringify({ ...(tls && { folder }), ...options })];
  const serve = (options = {}) => launchServer(commandLine(options));

  test("the handler gets the body and the caller's address, and may refuse a body unread", async ({ expect }) => {
    const { url } = await serve();
    const body = "é".repeat(300_000);
    expect((await ask(`${url}/echo`, { method: "POST", body })).body).toBe(body);
    expect((await ask(`${url}/address`)).body).toBe("127.0.0.1");
    const { request, answer } = open(`${url}/refuse`, { method: "POST", headers: { "content-length": 1e9 } });
    request.on("error", () => {}).write("start");
    expect(await answer).toMatchObject({ status: 413, body: "refused" });
  });

  test("an HTTP/1.0 request with no Host header reaches the handler with a whole URL", async ({ expect }) => {
    const socket = dial((await serve()).url);
    socket.write("GET /address HTTP/1.0\r\n\r\n");
    expect(await text(socket)).toMatch(/^HTTP\/1.. 200 .*\r\n\r\n127\.0\.0\.1$/s);
  });

  test("a port in use is refused in one line", async ({ expect }) => {
    const port = Number(new URL((await serve()).url).port);
    expect(await launch(commandLine({ port })).finished).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(new RegExp(`^Cannot listen on 127.0.0.1:${port}: the port is in use.*\n$`)),
    });
  });

  test("closing waits for a request in flight", async ({ expect }) => {
    const server = await serve();
    const { request, answer } = open(`${server.url}/echo`, { method: "POST" });
    request.write("before ");
    await expect.poll(server.output).toContain("reading");
    const stopped = server.stop();
    await expect.poll(server.output).toContain("draining");
    request.end("after");
    expect((await answer).body).toBe("before after");
    expect((await stopped).status).toBe(0);
  });

  test("closing gives up on a request that outlasts the grace period", async ({ expect }) => {
    const server = await serve({ graceMs: 50 });
    const { request, answer } = open(`${server.url}/echo`, { method: "POST" });
    const outcome = answer.then(() => "answered", () => "cut");
    request.write("never ends");
    await expect.poll(server.output).toContain("reading");
    expect((await server.stop()).status).toBe(0);
    expect(await outcome).toBe("cut");
  });

  test.runIf(timesOut)(
    "a silent client, an idle one and one that dribbles its headers are cut off",
    async ({ expect }) => {
      const { url } = await serve({ idleTimeoutSeconds: 1 });
      const [idle, dribbler] = [dial(url), dial(url)];
      const sockets = [dial(url.replace("https", "http")), dial(url), idle, dribbler];
      for (const socket of sockets) socket.on("error", () => {}).resume();
      idle.write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n");
      dribbler.write("GET / HTTP/1.1\r\nHost: localhost\r\nX-Slow: ");
      const drip = setInterval(() => dribbler.write("a"), 200);
      dribbler.on("close", () => clearInterval(drip));
      await expect.poll(() => sockets.map((socket) => socket.closed)).toEqual([true, true, true, true]);
    },
  );

  test("a stalled upload is the handler's to end, even past the idle limit", async ({ expect }) => {
    const { url } = await serve({ idleTimeoutSeconds: 1 });
    // Bun looks for idle connections every four seconds.
    const { request, answer } = open(`${url}/wait/5000`, { method: "POST", headers: { "content-length": 100 } });
    request.on("error", () => {}).write("start");
    expect((await answer).status).toBe(408);
  });

  test.runIf(tls)("renewing the certificate fails no request, on new connections or kept ones", async ({ expect }) => {
    const { url } = await serve();
    const kept = new https.Agent({ keepAlive: true });
    let renewing = true;
    const callers = [false, false, false, kept].map(async (agent) => {
      const statuses = new Set();
      do statuses.add((await ask(url, { agent })).status); while (renewing);
      return [...statuses];
    });
    for (const name of Array(10).fill(["second", "first"]).flat()) {
      expect((await ask(`${url}/renew/${name}`)).body).toBe("renewed");
      expect((await ask(url)).certificate).toBe(`DNS:${name}`);
    }
    renewing = false;
    expect(await Promise.all(callers)).toEqual(Array(4).fill([200]));
    kept.destroy();
  });

  test.runIf(tls)("a certificate with another's key is refused, and the old one stays", async ({ expect }) => {
    const { url } = await serve();
    expect((await ask(`${url}/renew/second/first`)).body).toContain("the key is not its own");
    expect((await ask(url)).certificate).toBe("DNS:first");
  });
});
