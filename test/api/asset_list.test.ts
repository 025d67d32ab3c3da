import { beforeAll, expect, test } from "vitest";
import { openSite, outcome, redoubt, type Site } from "../contract/site.ts";

let site: Site, admin: string;
const list = (...hosts) =>
  `host,vendor,product,version\n${hosts.map((host) => `${host},acme_corp,widget,1.1\n`).join("")}`;
const post = (key, body, query = "") => site.call(`/systems${query}`, key, { method: "POST", body });
const names = async () => (await site.call("/systems", admin)).body.data.map(({ name }) => name).sort();

beforeAll(async () => {
  site = await openSite();
  admin = (await site.newKey({ role: "admin", slots: "unlimited" })).key;
});

test.each([
  ["vendor,product,version\nacme_corp,widget,1.1\n", "no host column"],
  [`${list("a")},acme_corp,gadget,2\n`, "name no host"],
  [list("a", "..."), "must not be only dots"],
])("%j is refused before anything is kept", async (body, cause) => {
  const answer = await post(admin, body);
  expect([outcome(answer), answer.body.message]).toEqual(["422 invalid_inventory", expect.stringContaining(cause)]);
  expect(await names()).toEqual([]);
});

test("each host becomes a system, whatever its letter case", async () => {
  const { body } = await post(admin, `${list("a", "b")}A,nobody,nothing,1\n`, "?tag=plant&part=assets");
  expect(body).toEqual({ systems: 2, system_names: ["a", "b"], warnings: [expect.stringContaining("A spreadsheet")] });
  expect((await site.call("/systems/a", admin)).body)
    .toMatchObject({ tags: ["plant"], parts: [{ name: "assets" }], components: 2, findings: { open: 3 } });
});

test("each system takes a slot, and a key with too few keeps nothing", async () => {
  const { key } = await site.newKey({ role: "upload", slots: 2 });
  expect(outcome(await post(key, list("c", "d", "e")))).toBe("403 no_free_slot");
  expect(await names()).toEqual(["a", "b"]);
  expect(outcome(await post(key, list("d", "e")))).toBe("200");
  expect(outcome(await post(key, list("c")))).toBe("403 no_free_slot");
});

test("hosts that share a write get the findings, events and trend that each would get alone", async () => {
  const hosts = Array.from({ length: 250 }, (_, at) => `h${at}`);
  const get = async (path) => (await site.call(path, admin)).body;
  await post(admin, list(...hosts), "?tag=fleet");
  expect(await get("/overview?tag=fleet")).toMatchObject({ findings: { open: 750 }, trend: [{ open: 750 }] });
  await post(admin, list(...hosts.slice(50)).replaceAll("1.1", "9"));
  expect((await get("/overview")).trend.at(-1).open).toBe(3 * (50 + 4));
  expect((await get("/findings?state=closed")).total).toBe(600);
  expect((await get("/events?type=system.changed")).total).toBe(200);
});

test("an asset list does not replace what a host has reported itself", async () => {
  await site.call("/systems/own", admin, { method: "PUT", body: list("own") });
  const input = "host,vendor,product,version\nown,nobody,nothing,1\n";
  await redoubt(["systems", "import", "-", "--data", site.data], { input });
  const { body } = await site.call("/systems/own", admin);
  expect(body).toMatchObject({ parts: [{ name: "main" }, { name: "assets" }], findings: { open: 3 } });
});
