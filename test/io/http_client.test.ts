import { expect, test } from "vitest";
import { readBody, request } from "../../src/io/http_client.ts";
import { proxyServer, sendFile, webServer } from "../support/web.ts";

const ok = (_, response) => response.end("ok");
const redirect = (location, status = 302) => (_, response) => response.writeHead(status, { location }).end();

async function text(url, options = {}) {
  return String(await readBody(await request(new URL(url), { environment: {}, ...options }), 1000));
}

test("a POST carries its body and headers", async () => {
  const { url, seen } = await webServer((request, response) => request.pipe(response));
  expect(await text(url, { method: "POST", body: "héllo", headers: { "X-API-Key": "k" } })).toBe("héllo");
  expect(seen[0].headers).toMatchObject({ "x-api-key": "k", "content-length": "6" });
});

test("credentials follow a redirect within the origin, and never to another", async () => {
  const other = await webServer(ok);
  const first = await webServer((request, response, count) =>
    redirect(count === 1 ? "/second" : other.url)(request, response)
  );
  expect(await text(`http://me:p%40ss@${first.host}`, { headers: { apiKey: "k", range: "bytes=1-" } })).toBe("ok");
  expect(first.seen[1].headers).toMatchObject({ apikey: "k", authorization: `Basic ${btoa("me:p@ss")}` });
  expect(other.seen[0].headers.range).toBe("bytes=1-");
  expect(Object.keys(other.seen[0].headers)).not.toContain("apikey");
  expect(Object.keys(other.seen[0].headers)).not.toContain("authorization");
});

test("an upload is not redirected to another origin", async () => {
  const other = await webServer(ok);
  const { url } = await webServer(redirect(other.url, 307));
  await expect(text(url, { method: "POST", body: "x" })).rejects.toThrow(/redirects an upload/);
  expect(other.seen).toEqual([]);
});

test.each([
  ["a redirect loop", redirect("/again"), "bad_redirect"],
  ["a redirect to a file", redirect("file:///nothing"), "bad_redirect"],
  ["silence before the headers", () => {}, "stalled"],
  ["silence in the body", (request, response) => sendFile(request, response, "abcdef", { stallAt: 3 }), "stalled"],
  ["a cut body", (request, response) => sendFile(request, response, "abcdef", { cutAt: 3 }), "connection_failed"],
  ["an answer that is not HTTP", (request) => request.socket.end("hello\r\n\r\n"), "connection_failed"],
  ["a body past the limit", (_, response) => response.write("x".repeat(2000)), "too_large"],
])("%s fails, names no secret and leaves no connection open", async (_, handler, code) => {
  const { host, sockets } = await webServer(handler);
  const stallMs = code === "stalled" ? 100 : undefined;
  const error = await text(`http://me:secret@${host}/secret?key=secret`, { stallMs }).catch((error) => error);
  expect(error).toMatchObject({ code, message: expect.stringContaining(host) });
  expect(error.message).not.toContain("secret");
  await expect.poll(() => sockets.size, { timeout: 10_000 }).toBe(0);
});

test("a signal ends a request that is waiting", async () => {
  const stop = new AbortController();
  const { url } = await webServer(() => stop.abort(new Error("stopped")));
  await expect(text(url, { signal: stop.signal })).rejects.toThrow("stopped");
});

test("plain HTTP goes through HTTP_PROXY with its login, unless NO_PROXY exempts the host", async () => {
  const origin = await webServer(ok);
  const proxy = await proxyServer(origin, { login: "me:pw" });
  const environment = { HTTP_PROXY: `http://me:pw@${proxy.host}` };
  expect(await text(`${origin.url}/a?b`, { environment })).toBe("ok");
  expect(await text(`${origin.url}/c`, { environment: { ...environment, NO_PROXY: "127.0.0.0/8" } })).toBe("ok");
  expect(proxy.seen.map(({ url }) => url)).toEqual([`${origin.url}/a?b`]);
  expect(origin.seen.map(({ headers }) => headers["proxy-authorization"])).toEqual([undefined, undefined]);
});

test("a proxy that refuses a tunnel is named, without the password", async () => {
  const origin = await webServer(ok);
  const proxy = await proxyServer(origin, { login: "me:pw" });
  await expect(text(`https://${origin.host}`, { environment: { HTTPS_PROXY: `me:wrong@${proxy.host}` } })).rejects
    .toThrow(`the proxy ${proxy.host} answered 407 for ${origin.host}; put its user and password in HTTPS_PROXY`);
});
