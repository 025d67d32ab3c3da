import { beforeAll, expect, test } from "vitest";
import { openSite, outcome, type Site } from "../contract/site.ts";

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

test("each system takes a slot, and a refusal says how far the import came", async () => {
  const answer = await post((await site.newKey({ role: "upload", slots: 1 })).key, list("c", "d"));
  expect(outcome(answer)).toBe("403 no_free_slot");
  expect(answer.body.message).toContain('Kept 1 of 2 systems, and stopped at "d": This key has no free scan slot');
  expect(await names()).toEqual(["a", "b", "c"]);
});
