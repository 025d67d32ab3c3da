/** The routes for kept systems, through a real server. Each answer is checked against the OpenAPI document. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { beforeAll, expect, test } from "vitest";
import { openSite, outcome, type Site } from "../contract/site.ts";
import { FULL } from "../contract/sources.ts";

const LIST = "vendor,product,version\nacme_corp,widget,1.1\nnobody,nothing,1\n";
const ROLES = ["none", "upload", "read", "triage", "admin"];

let site: Site;
const keys = {};
const send = (key, method, path, body?) => site.call(path, key, { method, body });
const asAdmin = (method, path, body?) => send(keys.admin, method, path, body);

beforeAll(async () => {
  site = await openSite();
  for (const role of ROLES) keys[role] = (await site.newKey({ role, name: role, slots: "unlimited" })).key;
});

test("an upload is judged, kept under its name in any letter case, and audited with the key's name", async () => {
  const { body } = await asAdmin("PUT", "/systems/Web-1?tag=dmz&tag=web", gzipSync(LIST));
  expect(body).toMatchObject({
    name: "Web-1",
    tags: ["dmz", "web"],
    components: 2,
    unchecked: 1,
    findings: { open: 3, cisa_kev: 1 },
  });
  expect((await asAdmin("GET", "/systems/web-1")).body).toEqual(body);
  expect((await asAdmin("GET", "/findings?tag=DMZ&cisa_kev=true")).body.data)
    .toMatchObject([{ system: "Web-1", cve_id: FULL, slug: "widget", patched_in: "1.4.2", state: "open" }]);
  expect((await asAdmin("GET", "/components?name=noth")).body.data).toMatchObject([{
    system: "Web-1",
    unchecked: true,
  }]);
  expect(readFileSync(join(site.data, "audit.log"), "utf8")).toMatch(
    /"system_uploaded".*"system":"Web-1".*"by":"admin"/,
  );
});

test("what is kept comes back as CycloneDX that gives the same findings", async () => {
  const { text } = await asAdmin("GET", "/systems/web-1/sbom");
  expect((await asAdmin("PUT", "/systems/copy", text)).body).toMatchObject({ components: 2, findings: { open: 3 } });
  expect(outcome(await asAdmin("DELETE", "/systems/copy"))).toBe("204");
});

test.each([
  ["PUT", "/systems/web-1", "vendor,product,version\n", "422 invalid_inventory"],
  ["PUT", "/systems/web-1", "\0\0\0", "422 invalid_inventory"],
  ["PUT", "/systems/a%0Ab", LIST, "422 validation_error"],
  ["GET", "/findings?system=web-2", undefined, "404 system_not_found"],
  ["GET", "/findings?limit=1001", undefined, "422 validation_error"],
  ["DELETE", "/systems/web-1?part=other", undefined, "404 system_not_found"],
  ["DELETE", "/decisions/x", undefined, "404 decision_not_found"],
  ["POST", "/decisions", `{"id":"a","package":"b","status":"accepted","reason":"c"}`, "422 validation_error"],
  [
    "POST",
    "/decisions",
    `{"id":"a","package":"b","status":"accepted","reason":"c","expires":"2001-01-01"}`,
    "422 validation_error",
  ],
])("%s %s with %j is %s, and changes nothing", async (method, path, body, expected) => {
  expect(outcome(await asAdmin(method, path, body))).toBe(expected);
  expect((await asAdmin("GET", "/systems")).body.data).toMatchObject([{ components: 2, findings: { open: 3 } }]);
});

test("every route takes the roles that the contract gives it, and no key without one", async () => {
  const allowed = (method, path) =>
    /^(PUT|POST) \/(systems|bom)|token/.test(`${method} ${path}`)
      ? ["upload", "admin"]
      : /^\/(project|finding)\//.test(path)
      ? ["upload", "read", "triage", "admin"]
      : method === "GET"
      ? ["read", "triage", "admin"]
      : path.startsWith("/systems")
      ? ["admin"]
      : ["triage", "admin"];
  const routes = Object.entries((await asAdmin("GET", "/openapi.json")).body.paths)
    .filter(([path]) =>
      /^\/(systems|components|findings|overview|events|decisions|vex|report|bom|event|project|finding)\b/.test(path)
    )
    .flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/, "0")])
    );
  expect(routes.length).toBeGreaterThanOrEqual(20);
  for (const [method, path] of routes) {
    const passed = [];
    for (const role of ROLES) {
      if (outcome(await send(keys[role], method, path)) !== "403 role_required") passed.push(role);
    }
    expect([method, path, passed]).toEqual([method, path, allowed(method, path)]);
    expect([(await send(null, method, path)).status, (await send(site.sandbox, method, path)).status]).toEqual([
      401,
      403,
    ]);
  }
  expect((await send(keys.none, "GET", "/status")).body.systems).toBeUndefined();
  const metrics = (key) => site.send("/metrics", key).then(({ text }) => text);
  expect(await metrics(keys.upload)).not.toContain("open_findings");
  expect(await metrics(keys.read)).toContain("redoubt_open_findings 3\n");
});

test("a key that may only upload learns nothing of the system's other parts", async () => {
  const { body } = await send(
    keys.upload,
    "PUT",
    "/systems/web-1?part=app",
    "vendor,product,version\nacme_corp,widget,9\n",
  );
  expect(body).toMatchObject({
    parts: [{ name: "app" }],
    components: 1,
    unchecked_components: [],
    findings: { open: 0 },
  });
  expect((await asAdmin("GET", "/systems/web-1")).body).toMatchObject({ components: 3, tags: ["dmz", "web"] });
});

test("a kept system takes a slot, and gives it back when it is removed", async () => {
  const { key } = await site.newKey({ role: "upload", slots: 1 });
  const put = async (name) => outcome(await send(key, "PUT", `/systems/${name}`, LIST));
  expect([await put("one"), await put("ONE"), await put("two")]).toEqual(["200", "200", "403 no_free_slot"]);
  await asAdmin("DELETE", "/systems/One");
  expect(await put("two")).toBe("200");
});

test("a decision triages a finding until it is ended, and its words stay text in CSV", async () => {
  const request = {
    id: FULL.toLowerCase(),
    package: "widget",
    system: "=cmd()",
    status: "not_affected",
    reason: "@SUM(A1)\n+1",
  };
  await asAdmin("PUT", "/systems/=cmd()", LIST);
  const { status, body } = await send(keys.triage, "POST", "/decisions", JSON.stringify(request));
  expect([status, body]).toMatchObject([201, { id: FULL, findings: 1, created_by: "triage" }]);
  expect(parse((await asAdmin("GET", "/findings?state=triaged&format=csv")).text, { columns: true }))
    .toMatchObject([{ system: "'=cmd()", id: FULL, decision: "not_affected", reason: "'@SUM(A1) +1" }]);
  expect(outcome(await asAdmin("DELETE", `/decisions/${body.decision_id}`))).toBe("204");
  expect((await asAdmin("GET", "/decisions?state=all")).body.data).toMatchObject([{
    ended_because: "removed",
    findings: 0,
  }]);
  for (const path of ["/findings?group=flaw", "/findings?group=upgrade", "/events", "/overview"]) {
    expect(outcome(await asAdmin("GET", path))).toBe("200");
  }
});
