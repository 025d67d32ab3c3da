import { Buffer } from "node:buffer";
import { symlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { beforeAll, describe, expect, test } from "vitest";
import { bundle, ROOT } from "../../scripts/lib/bundle.ts";
import { DENO } from "../../scripts/lib/deno.ts";
import { installedPlatform, packExecutable } from "../../scripts/lib/executable.ts";
import { createKey } from "../../src/access/mod.ts";
import { MAX_FILE_BYTES } from "../../src/api/body.ts";
import { DENO_RUN } from "../../src/platform/self.ts";
import { launchServer, tempDir } from "../support/program.ts";

const ENTRY = "test/api/fixtures/routes.ts";
const ITEM = "/api/v1/shelves/top/box";
const BYTES = Buffer.from("00fffe80", "hex");

const programs = {
  async deno() {
    const folder = tempDir();
    // Deno looks for libSQL's addon beside the bundle.
    symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
    return [DENO, ...DENO_RUN, (await bundle(folder, { entry: ENTRY })).script];
  },
  async bun() {
    const file = join(tempDir(), "routes");
    await packExecutable(file, installedPlatform(), ENTRY);
    return [file];
  },
};

describe.each(["deno", "bun"])("a route table on %s", (runtime) => {
  let server, key, otherKey;
  beforeAll(async () => {
    const data = tempDir();
    ({ key } = await createKey(data, { plan: "pro", rate: "unlimited" }));
    ({ key: otherKey } = await createKey(data, { plan: "pro", credits: 1 }));
    server = await launchServer([...await programs[runtime](), data]);
  });

  const send = (path, { headers, as = key, ...init } = {}) =>
    fetch(server.url + path, { ...init, headers: { authorization: `Bearer ${as}`, ...headers } });
  async function put(body, { path = ITEM, ...init } = {}) {
    const response = await send(path, { method: "PUT", body, ...init });
    return { status: response.status, ...await response.json() };
  }

  test("an answer of middling size is sent whole, and counted as a stream once many requests are in flight", async () => {
    const isWhole = async () => {
      const response = await send("/api/v1/page");
      expect((await response.arrayBuffer()).byteLength).toBe(1.5 * 2 ** 20);
      return response.headers.has("content-length");
    };
    expect(await isWhole()).toBe(true);
    const head = `PUT ${ITEM} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${key}\r\nContent-Length: 9\r\n\r\n`;
    const stalled = Array.from({ length: 40 }, () => connect(Number(new URL(server.url).port), "127.0.0.1"));
    for (const socket of stalled) socket.write(head);
    await expect.poll(isWhole).toBe(false);
    for (const socket of stalled) socket.destroy();
    await expect.poll(isWhole).toBe(true);
  });

  test("PUT takes raw bytes, path parameters decoded once, and a repeated query parameter", async () => {
    expect(await put(BYTES, { path: "/api/v1/shelves/a%2Fb%20c/100%2525?tag=x&tag=y&tag=x&tag=" }))
      .toEqual({ status: 201, shelf: "a/b c", item: "100%25", tag: ["x", "y"], size: 4, start: "00fffe80" });
  });

  test.each([
    ["tag=x&tag=long", 'tag must be short, not "long".'],
    ["page=1&page=2", "page takes one value. Send a request for each."],
  ])("?%s is refused", async (query, message) => {
    expect(await put(BYTES, { path: `${ITEM}?${query}` })).toMatchObject({ status: 422, message });
  });

  test("each method of one path has its own route", async () => {
    const [page, removed, posted] = await Promise.all(
      ["GET", "DELETE", "POST"].map((method) => send(ITEM, { method })),
    );
    expect([page.headers.get("content-type"), await page.text()]).toEqual(["text/html; charset=utf-8", "<p>Hello"]);
    expect(page.headers.get("content-security-policy")).toContain("default-src 'none'");
    expect([removed.status, posted.status, posted.headers.get("allow")]).toEqual([204, 405, "PUT, HEAD, GET, DELETE"]);
    expect((await send(ITEM, { method: "DELETE", as: "wrong" })).status).toBe(401);
  });

  test("the OpenAPI document has each of them", async () => {
    const { put, get, delete: remove } = (await (await send("/api/v1/openapi.json")).json())
      .paths["/shelves/{shelf}/{item}"];
    expect(put.parameters.map(({ name, schema }) => `${name} ${schema.type}`))
      .toEqual(["shelf string", "item string", "tag array", "page string"]);
    expect([put, get, remove].map(({ responses }) => Object.keys(responses)[0])).toEqual(["201", "200", "204"]);
    expect(Object.keys(put.requestBody.content)).toEqual(["application/octet-stream"]);
    expect(Object.keys(get.responses[200].content)).toEqual(["application/json", "text/html"]);
  });

  test.each([{}, { "content-encoding": "GZIP" }])("a gzipped file is unpacked, with headers %j", async (headers) => {
    expect(await put(gzipSync(BYTES), { headers })).toMatchObject({ size: 4, start: "00fffe80" });
  });

  test.each([
    ["that unpacks to the limit", () => gzipSync(Buffer.alloc(MAX_FILE_BYTES)), {}, { status: 201 }],
    ["that unpacks past it", () => gzipSync(Buffer.alloc(MAX_FILE_BYTES + 1)), {}, { code: "body_too_large" }],
    ["cut short", () => gzipSync(BYTES).subarray(0, -4), {}, { code: "invalid_gzip" }],
    ["wrongly declared as gzip", () => BYTES, { "content-encoding": "gzip" }, { code: "invalid_gzip" }],
    ["in another encoding", () => BYTES, { "content-encoding": "br" }, { code: "unsupported_encoding" }],
  ])("a file %s", async (_, body, headers, expected) => {
    expect(await put(body(), { headers })).toMatchObject(expected);
  });

  test("unpacked bytes count toward a key's budget, which another key keeps and a lost connection frees", async () => {
    const stalled = connect(Number(new URL(server.url).port), "127.0.0.1");
    stalled.write(
      `PUT ${ITEM} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${key}\r\nContent-Length: 999999\r\n\r\nab`,
    );
    const largest = gzipSync(Buffer.alloc(MAX_FILE_BYTES));
    await expect.poll(() => put(largest)).toMatchObject({ status: 429, code: "busy" });
    expect(await put(largest, { as: otherKey })).toMatchObject({ status: 201 });
    stalled.destroy();
    await expect.poll(() => put(largest)).toMatchObject({ status: 201 });
  });

  test("a route that fails is a 500 that costs no credit, and the log has the cause without the key", async () => {
    const { status, headers } = await send("/api/v1/broken", { as: otherKey });
    expect([status, headers.get("x-credits-remaining")]).toEqual([500, "1"]);
    await expect.poll(server.output).toContain("Failed on Bearer [key]");
  });
});
