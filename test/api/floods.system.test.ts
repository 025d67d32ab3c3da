import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { FINGERPRINT, openSite } from "../contract/site.ts";
import { BULK } from "../contract/sources.ts";
import { launch, program, tempDir } from "../support/program.ts";

const COMPONENTS = 100;

/** Few findings with long names, for an answer of about 50 MB that is quick to work out. */
const LARGE_SCAN = JSON.stringify({
  fingerprint: FINGERPRINT,
  components: Array.from(
    { length: COMPONENTS },
    (_, n) => ({ vendor: "bulk", product: "thing", version: "1", slug: `${n}`.padEnd(4000, "x") }),
  ),
});

test("forty clients that do not read a large answer hold a bounded memory, and give it back", async () => {
  const site = await openSite();
  const { key } = await site.newKey({ credits: 100, slots: "unlimited" });
  const clients = [];
  while (clients.length < 40) {
    const socket = connect(Number(new URL(site.server.url).port), "127.0.0.1").on("error", () => {});
    socket.write(`POST /api/v1/scan HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${key}\r\n`);
    socket.write(`Content-Length: ${LARGE_SCAN.length}\r\n\r\n${LARGE_SCAN}`);
    clients.push({ socket, head: once(socket, "readable").then(() => String(socket.read(12))) });
  }
  const statuses = await Promise.all(clients.map(({ head }) => head));
  const peakMib = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${site.server.pid}/status`, "utf8"))[1]) / 1024;
  expect(peakMib).toBeLessThan(700);
  expect(new Set(statuses)).toEqual(new Set(["HTTP/1.1 200", "HTTP/1.1 429"]));
  const answered = statuses.filter((status) => status.endsWith("200")).length;
  expect((await site.call("/status", key)).headers.get("x-credits-remaining")).toBe(`${100 - answered}`);

  const findings = async (key) => (await site.send("/api/v1/scan", key, { method: "POST", body: LARGE_SCAN })).body;
  expect((await findings(site.pro)).results.length).toBe(COMPONENTS * BULK.length);
  for (const { socket } of clients) socket.destroy();
  await expect.poll(async () => (await findings(key)).matched_cves).toBe(COMPONENTS * BULK.length);
});

describe.each(["deno", "executable"] as const)("%s, with a log that nobody reads", (target) => {
  test("goes on answering, and stops on SIGTERM", async () => {
    const args = ["serve", "--data", tempDir(), "--listen", "127.0.0.1:0"];
    const { child, output } = launch(program(target).commandLine(args));
    child.stderr.pause();
    await expect.poll(output).toContain("listening on");
    const port = Number(/listening on .*:(\d+)/.exec(output())[1]);
    // About a megabyte of log lines, which no pipe holds.
    const socket = connect(port, "127.0.0.1").setEncoding("utf8");
    for (let sent = 0; sent < 6000; sent++) {
      socket.write("GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n");
      await once(socket, "data");
    }
    socket.destroy();
    child.kill("SIGTERM");
    await expect.poll(() => child.exitCode).toBe(0);
  });
});
