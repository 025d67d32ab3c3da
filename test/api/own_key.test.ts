import { expect, test } from "vitest";
import { openSite } from "../contract/site.ts";
import { FULL } from "../contract/sources.ts";

test("a key learns its own plan, role and balance, at no cost", async () => {
  const site = await openSite();
  const own = async (key) => (await site.call("/key", key)).body;
  const { id, key } = await site.newKey({ plan: "payg", credits: 1, name: "pilot" });
  const pilot = { id, name: "pilot", plan: "payg", role: null, sandbox: false, rules: "none", ip_routes: false };
  expect(await own(key)).toEqual({ ...pilot, credits_remaining: 1 });
  await site.call(`/cve/${FULL}`, key);
  expect(await own(key)).toEqual({ ...pilot, credits_remaining: 0 });
  expect(await own((await site.newKey({ plan: "pro", role: "triage" })).key))
    .toMatchObject({ role: "triage", rules: "pro", ip_routes: true, credits_remaining: null });
  expect(await own(site.sandbox)).toMatchObject({ sandbox: true, role: null, ip_routes: false });
  expect((await site.call("/key", null)).status).toBe(401);
});
