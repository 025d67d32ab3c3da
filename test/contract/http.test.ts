import { readFileSync } from "node:fs";
import process from "node:process";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { FINGERPRINT, openSite, outcome, type Site } from "./site.ts";
import { FULL } from "./sources.ts";

let site: Site;
beforeAll(async () => void (site = await openSite()));

const scanHead = (length: number, key = site.pro) =>
  `POST /api/v1/scan HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${key}\r\nContent-Length: ${length}\r\n\r\n`;

describe("any request", () => {
  test.each([
    ["GET", "/api/v1/nothing", "404 unknown_route", null],
    ["GET", "/api/v2/cve", "404 unknown_route", null],
    ["GET", "/api/v1/%zz", "404 unknown_route", null],
    ["POST", "/api/v1/cve", "405 method_not_allowed", "HEAD, GET"],
    ["GET", "/api/v1/scan", "405 method_not_allowed", "POST"],
    ["OPTIONS", "/api/v1/ip/feed", "405 method_not_allowed", "HEAD, GET"],
    ["DELETE", "/healthz", "405 method_not_allowed", "HEAD, GET"],
  ])("%s %s is %s, in JSON", async (method, path, expected, allow) => {
    const answer = await site.send(path, site.pro, { method });
    expect([outcome(answer), answer.headers.get("allow"), answer.body.detail]).toEqual([
      expected,
      allow,
      answer.body.message,
    ]);
  });

  test("HEAD has the headers and no body", async () => {
    const { status, text, headers } = await site.call(`/cve/${FULL}`, site.pro, { method: "HEAD" });
    expect([status, text, headers.has("x-snapshot-id")]).toEqual([200, "", true]);
  });

  test("a URL of 4,096 characters is taken, and a longer one is a 414", async () => {
    const ofLength = (length: number) =>
      site.call("/cve?vendor=".padEnd(length - `${site.server.url}/api/v1`.length, "x"));
    expect([outcome(await ofLength(4096)), outcome(await ofLength(4097))]).toEqual(["200", "414 url_too_long"]);
  });

  test("a client that asks for no compression gets none", async () => {
    const socket = site.socket();
    socket.write(`GET /api/v1/cve?vendor=bulk HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${site.pro}\r\n\r\n`);
    await expect.poll(socket.received).toContain(`"total_pages":6`);
    expect(socket.received()).not.toMatch(/content-encoding/i);
    socket.end();
  });

  test.each(["HTTP/1.1\r\nHost: not a host", "HTTP/1.0"])("a head of %j gets an answer below 500", async (rest) => {
    const socket = site.socket();
    socket.write(`GET /healthz ${rest}\r\n\r\n`);
    await expect.poll(socket.received).toMatch(/^HTTP\/1\.\d /);
    expect(socket.received()).toMatch(/^HTTP\/1\.\d (200|400)/);
    socket.end();
  });

  test("a body declared too large is refused before it is sent", async () => {
    const socket = site.socket();
    socket.write(scanHead(2 ** 30));
    await expect.poll(socket.received).toContain("body_too_large");
    socket.end();
  });

  test("a client that hangs up mid-body gets its credit back", async () => {
    const { key } = await site.newKey({ credits: 1, rate: "unlimited" });
    const credits = async () => (await site.call("/status", key)).headers.get("x-credits-remaining");
    const socket = site.socket();
    socket.write(scanHead(100, key) + "{");
    await expect.poll(credits).toBe("0");
    socket.end();
    await expect.poll(credits).toBe("1");
  });
});

describe("watching", () => {
  test("the probes need no key and tell nothing of the data", async () => {
    for (const [path, status] of [["/healthz", "ok"], ["/readyz", "ready"]]) {
      const { body, headers } = await site.send(path!);
      expect([body, headers.has("x-snapshot-id")]).toEqual([{ status }, false]);
    }
  });

  test("metrics need a real key, count by route and not by path, and hold all that the example alerts use", async () => {
    expect([(await site.send("/metrics")).status, (await site.send("/metrics", site.sandbox)).status]).toEqual([
      401,
      403,
    ]);
    for (const path of ["/ip/192.0.2.77", "/ip/192.0.2.78", "/made-up-path"]) await site.call(path);
    const { text, headers } = await site.send("/metrics", site.pro);
    expect(headers.get("content-type")).toContain("version=0.0.4");
    expect(text.split("\n")).toEqual(expect.arrayContaining([
      `redoubt_http_requests_total{route="/api/v1/ip/:ip",status="404"} 2`,
      `redoubt_http_request_duration_seconds_bucket{route="/api/v1/ip/:ip",le="+Inf"} 2`,
      `redoubt_http_request_duration_seconds_count{route="/api/v1/ip/:ip"} 2`,
      `redoubt_http_refusals_total{code="ip_not_found"} 2`,
      `redoubt_imports_total{outcome="imported"} 1`,
      `redoubt_imports_total{outcome="refused"} 0`,
      expect.stringMatching(/^redoubt_source_age_seconds\{source="nvd"\} \d+$/),
    ]));
    expect(text).not.toMatch(/192\.0\.2|made-up|NaN/);
    const { groups } = parseYaml(readFileSync(new URL("../../docs/deploy/alerts.yml", import.meta.url), "utf8"));
    const names = groups.flatMap(({ rules }) => rules.flatMap(({ expr }) => expr.match(/redoubt_\w+/g) ?? []));
    for (const name of names) expect(text).toContain(`# TYPE ${name.replace(/_bucket$/, "")} `);
  });

  test("the log has a JSON line for each request, under its id, and no key wherever one was sent", async () => {
    const held = "held_by_clients_0123456789";
    const { id } = await site.newKey({ secret: held });
    for (const path of [`/cve/${held}`, `/${held}`, `/cve?severity=${held}&api_key=${site.pro}`]) {
      await site.call(path, held);
    }
    await site.send(`/${held}`, null, { headers: { "x-request-id": held, "user-agent": held } });
    await site.scan([{ vendor: held }], held, held);
    const [refused, served] = [await site.call("/status", `${held}x`), await site.call(`/cve/${FULL}`, held)];
    const lineOf = ({ headers }) => site.log().find((line) => line.request_id === headers.get("x-request-id"));
    await expect.poll(() => lineOf(served)).toMatchObject({
      level: "info",
      method: "GET",
      route: "/api/v1/cve/:id",
      status: 200,
      key_id: id,
    });
    expect(lineOf(refused)).toMatchObject({ level: "warn", status: 401, code: "invalid_key", address: "127.0.0.1" });
    expect(site.server.output()).not.toMatch(/held_by|rdt_v1_/);
  });

  test("the OpenAPI document names every route, and its schemas hold what they should", () => {
    const { openapi, paths, components } = site.document;
    expect(openapi).toBe("3.1.0");
    expect(Object.keys(paths).sort()).toEqual([
      "/advisory/{id}",
      "/bom",
      "/bom/token/{token}",
      "/components",
      "/cve",
      "/cve/{id}",
      "/decisions",
      "/decisions/{decision_id}",
      "/event/token/{token}",
      "/events",
      "/finding/project/{uuid}",
      "/findings",
      "/ip/blocklist",
      "/ip/feed",
      "/ip/{ip}",
      "/key",
      "/openapi.json",
      "/overview",
      "/project/lookup",
      "/report",
      "/scan",
      "/scan/consent",
      "/scan/sbom",
      "/status",
      "/systems",
      "/systems/{name}",
      "/systems/{name}/sbom",
      "/vex",
    ]);
    expect(paths["/cve"].get.parameters.find(({ name }) => name === "limit").schema).toMatchObject({
      type: "integer",
      maximum: 100,
      default: 20,
    });
    expect(components.schemas.CveRecord.required).toContain("cvss_score");
    const isScan = new Ajv2020().compile(paths["/scan"].post.requestBody.content["application/json"].schema);
    const bodies = [{ fingerprint: FINGERPRINT, components: [{ vendor: "a", product: "b" }] }, {
      fingerprint: FINGERPRINT,
      components: [{}],
    }, {}];
    expect(bodies.map((body) => isScan(body))).toEqual([true, false, false]);
  });
});

describe("seeded noise gets no 500 and no hang", () => {
  const words = fc.constantFrom(
    "true",
    "0",
    "-1",
    "1e999",
    "100",
    "7.5",
    "critical",
    "spam",
    "csv",
    "2024-01-01",
    "0000-01-01",
    "9999-12-31T23:59:60-23:59",
    "__proto__",
    "constructor",
    FULL,
    "CVE-9999-99999999999",
    "::",
    "fe80::1%eth0",
    "1.2.3.4",
    "npm",
    "debian",
    "acme_corp",
    "widget",
    "left-padder",
    "1.0",
    "pkg:npm/%",
    "cpe:2.3:a:*",
    "",
  );
  const text = fc.oneof(words, words, fc.string(), fc.string({ unit: "binary" }));

  test("in paths and queries", async () => {
    const names = Object.values(site.document.paths).flatMap((item) => item.get?.parameters ?? []).map(({ name }) =>
      name
    );
    const route = fc.oneof(
      fc.constantFrom("/cve", "/cve", "/ip/feed", "/ip/blocklist", "/status"),
      fc.tuple(fc.constantFrom("/cve/x", "/cve/", "/ip/", "/"), text.filter((part) => /[^.]/.test(part))).map((
        [start, part],
      ) => start + encodeURIComponent(part)),
    );
    const query = fc.array(fc.tuple(fc.oneof({ arbitrary: fc.constantFrom(...names), weight: 9 }, text), text), {
      maxLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(
        route,
        query,
        async (path, pairs) => (await site.call(`${path}?${new URLSearchParams(pairs)}`)).status < 500,
      ),
      { seed: 11, numRuns: 500 },
    );
  });

  test("in bodies", async () => {
    const value = fc.oneof({ arbitrary: text, weight: 30 }, fc.jsonValue());
    const member = (...names: string[]) =>
      fc.record(Object.fromEntries(names.map((name) => [name, value])), { requiredKeys: names.slice(0, 2) });
    const components = (...names: string[]) => fc.array(member(...names), { maxLength: 4 });
    const request = fc.oneof(
      components("vendor", "product", "version", "slug", "distro", "purl", "cpe", "source").map((
        list,
      ) => ["/scan", { fingerprint: FINGERPRINT, components: list }]),
      components("name", "version", "purl", "cpe", "type", "components", "properties").map((
        list,
      ) => ["/scan/sbom", { bomFormat: "CycloneDX", components: list }]),
      components("name", "versionInfo", "externalRefs", "supplier").map((
        packages,
      ) => ["/scan/sbom", { spdxVersion: "SPDX-2.3", packages }]),
      fc.tuple(fc.constantFrom("/scan", "/scan/sbom"), fc.oneof(fc.json(), text)),
    );
    await fc.assert(fc.asyncProperty(request, async ([path, body]) => (await site.post(path, body)).status < 500), {
      seed: 12,
      numRuns: 400,
    });
  });
});

describe("stopping", () => {
  test("SIGHUP ends nothing, and SIGTERM lets a request in flight finish", async () => {
    process.kill(site.server.pid, "SIGHUP");
    const { key } = await site.newKey({ credits: 1, rate: "unlimited" });
    const body = JSON.stringify({ fingerprint: FINGERPRINT });
    const socket = site.socket();
    socket.write(scanHead(body.length, key) + body.slice(0, 5));
    await expect.poll(async () => (await site.call("/status", key)).headers.get("x-credits-remaining")).toBe("0");
    const restarting = site.restart("SIGTERM", ["--body-timeout", "200ms", "--log-level", "warn"]);
    await expect.poll(site.server.output).toContain("Stopping");
    socket.write(body.slice(5));
    await expect.poll(socket.received).toContain(`"matched_cves":0`);
    expect((await restarting).status).toBe(0);
    expect(outcome(await site.call(`/cve/${FULL}`, key))).toBe("403 no_credits");
  });

  test("a body that is too slow is a 408, which is logged at the level warn while a success is not", async () => {
    await site.call(`/cve/${FULL}`);
    const socket = site.socket();
    socket.write(scanHead(100) + "{");
    await expect.poll(socket.received).toMatch(/^HTTP\/1\.1 408[^]*body_timeout/);
    await expect.poll(() => site.log().map(({ status }) => status)).toContain(408);
    expect(site.log().filter(({ level }) => level === "info")).toEqual([]);
    socket.end();
  });
});
