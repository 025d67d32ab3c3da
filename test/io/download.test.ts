import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { download } from "../../src/io/download.ts";
import { tempDir } from "../support/program.ts";
import { sendFile, webServer } from "../support/web.ts";

const BODY = "0123456789".repeat(100);
const OTHER = "abcdefghij".repeat(100);
const DATE = "Mon, 01 Jan 2024 00:00:00 GMT";

/** A server that gives the answers in turn, and the last one from then on. */
async function setUp(...answers) {
  const server = await webServer((request, response, count) =>
    (answers[count - 1] ?? answers.at(-1))(request, response)
  );
  const file = join(tempDir(), "part");
  const defaults = { environment: {}, maxBytes: 1e7, retries: 2, backoffMs: 1 };
  const get = (options = {}, path = "/file") => download(new URL(server.url + path), file, { ...defaults, ...options });
  return { ...server, file, get, content: () => readFileSync(file, "utf8") };
}
const send = (body, options?) => (request, response) => sendFile(request, response, body, options);
const answer = (status, headers = {}, body = "") => (_, response) => response.writeHead(status, headers).end(body);
const cut = send(BODY, { cutAt: 400 });

test("a version that is held is not downloaded again", async () => {
  const { get, content } = await setUp(send(BODY));
  const first = await get();
  expect([first.bytes, content()]).toEqual([1000, BODY]);
  expect(await get({ held: first.validators })).toEqual({ kind: "unchanged" });
});

test("with no ETag, the server's own date is the condition", async () => {
  const { get, seen } = await setUp(answer(200, { "last-modified": DATE }, BODY), answer(304));
  expect(await get({ held: (await get()).validators })).toEqual({ kind: "unchanged" });
  expect(seen[1].headers["if-modified-since"]).toBe(DATE);
});

test.each([
  ["a cut", cut, undefined],
  ["a stall", send(BODY, { stallAt: 400 }), 500],
])("after %s, the download goes on where it stopped", async (_, fault, stallMs) => {
  const { get, content, seen } = await setUp(fault, send(BODY));
  await get({ stallMs, retries: 20 });
  expect([content(), seen.at(-1).headers.range]).toEqual([BODY, "bytes=400-"]);
});

test("a later run continues what an earlier one left, but only from the same URL", async () => {
  const { get, content, seen } = await setUp(cut, cut, send(BODY));
  await expect(get({ retries: 0 }, "/other")).rejects.toMatchObject({ transient: true });
  await expect(get({ retries: 0 })).rejects.toMatchObject({ transient: true });
  await get();
  expect(content()).toBe(BODY);
  expect(seen.map(({ headers }) => headers.range)).toEqual([undefined, undefined, "bytes=400-"]);
});

test.each([
  ["the file has changed", send(OTHER)],
  ["the range is refused", answer(416)],
  ["If-Range is overlooked", answer(206, { etag: '"new"', "content-range": "bytes 400-999/1000" }, OTHER.slice(400))],
  ["another range comes", (request, response) => {
    response.writeHead(206, { etag: request.headers["if-range"], "content-range": "bytes 0-599/1000" });
    response.end(OTHER.slice(400));
  }],
])("two versions are never joined when %s", async (_, second) => {
  const { get, content } = await setUp(cut, second, send(OTHER));
  await get();
  expect(content()).toBe(OTHER);
});

test("a weak ETag is not used to resume", async () => {
  const { get, seen } = await setUp(send(BODY, { cutAt: 400, headers: { etag: 'W/"1"' } }), send(BODY));
  await get();
  expect(seen[1].headers.range).toBeUndefined();
});

test("a link that keeps breaking but makes progress does not run out of retries", async () => {
  const large = BODY.repeat(1000);
  const { get, content, seen } = await setUp(send(large, { cutAt: 100_000 }));
  await get({ retries: 1 });
  expect(content() === large).toBe(true);
  expect(seen.length).toBeGreaterThanOrEqual(10);
});

test.each([[500, 3], [503, 3], [429, 3], [404, 1], [403, 1], [304, 1], [206, 1]])(
  "status %i is asked for %i times",
  async (status, times) => {
    const { get, seen } = await setUp(answer(status));
    await expect(get()).rejects.toMatchObject({ status });
    expect(seen.length).toBe(times);
  },
);

test("waits double, and are never shorter than Retry-After asks", async () => {
  const later = { date: DATE, "retry-after": "Mon, 01 Jan 2024 00:00:01 GMT" };
  const { get } = await setUp(answer(500), answer(500), answer(429, later), send(BODY));
  const waits = [];
  await get({ retries: 3, backoffMs: 20, onRetry: (_, ms) => waits.push(ms) });
  expect(waits).toEqual([expect.toSatisfy((ms) => ms <= 20), expect.toSatisfy((ms) => ms >= 30 && ms <= 40), 1000]);
});

test("a server that asks for an hour's pause is left alone", async () => {
  const { get, seen } = await setUp(answer(429, { "retry-after": "3600" }));
  await expect(get()).rejects.toThrow("answered 429 and asks for a pause of 3600 s");
  expect(seen.length).toBe(1);
});

test.each([
  ["declared", send(BODY)],
  ["undeclared", (_, response) => response.write(BODY)],
])("a size past the limit, %s, is refused, and nothing is kept", async (_, handler) => {
  const { get, file } = await setUp(handler);
  await expect(get({ maxBytes: 999 })).rejects.toMatchObject({ code: "too_large" });
  expect(existsSync(file)).toBe(false);
});
