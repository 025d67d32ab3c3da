import { expect, test } from "vitest";
import { buildIps, holds } from "../../support/ips.ts";

const NEVER = [
  ..."0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.17.0.3 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255"
    .split(" ").map((ip) => [ip, "Special-use"]),
  ...":: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.9 ::10.0.0.1 64:ff9b::8.8.8.8 2002:a00:1:: 2001::1"
    .split(" ").map((ip) => [ip, "Special-use"]),
  ..."8.8.8.8 1.1.1.1 9.9.9.9 208.67.222.222 94.140.14.14 2001:4860:4860::8888 ::ffff:8.8.4.4"
    .split(" ").map((ip) => [ip, "public DNS resolver"]),
  ["104.16.0.1", "Cloudflare"],
  ["2606:4700:4700::1111", "Cloudflare"],
  ["151.101.1.1", "Fastly"],
] as [string, string][];
const DOCUMENTATION = ["192.0.2.1", "198.51.100.1", "203.0.113.1", "2001:db8::1", "3fff::1"];

const listing = (entries: string[]) => buildIps({ a: { text: entries.join("\n"), threat_type: "scanner" } });

test("with no known-good list, special space, resolvers and CDNs are looked up but never handed out", async () => {
  const { ips, lookup, view } = await listing([...NEVER.map(([ip]) => ip), ...DOCUMENTATION]);
  expect(ips({ includeRanges: true })).toEqual(DOCUMENTATION);
  for (const [ip, reason] of NEVER) expect(lookup(ip).withheld, ip).toContain(reason);
  expect([view.size, view.withheld]).toEqual([NEVER.length + DOCUMENTATION.length, NEVER.length]);
});

test("a listed private address has confidence 0 and is called private, even if the site allows it too", async () => {
  const { allowing } = await listing(["10.0.0.0/8", "192.168.1.1", "224.0.0.0/3", "fc00::/7", "8.8.8.8", "2002::1"]);
  const { lookup } = await allowing(["10.1.1.0/24"]);
  for (const ip of ["10.1.1.1", "10.2.0.1", "192.168.1.1", "239.1.1.1", "fd00::1"]) {
    expect(lookup(ip)).toMatchObject({ ip, confidence: 0, withheld: expect.stringContaining("is private") });
  }
  for (const ip of ["8.8.8.8", "2002::1"]) expect(lookup(ip).confidence).toBe(38);
});

test("a blocklist leaves out confidence under 10 unless asked, and the feed does not", async () => {
  const { ips, file } = await buildIps({
    weak: { text: "192.0.2.1", threat_type: "scanner", weight: 12 },
    enough: { text: "192.0.2.2", threat_type: "scanner", weight: 13 },
  });
  expect(await file({ format: "plain" })).toBe("192.0.2.2\n");
  expect(await file({ format: "plain", minConfidence: 0 })).toBe("192.0.2.2\n192.0.2.1\n");
  expect(ips()).toEqual(["192.0.2.2", "192.0.2.1"]);
});

test("a range is cut around what must not be blocked, and its pieces name it", async () => {
  const { page, view } = await listing(["8.8.8.0/22"]);
  expect(page({ includeRanges: true }).data.map(({ ip, network }) => [ip, network]))
    .toEqual([["8.8.9.0/24", "8.8.8.0/22"], ["8.8.10.0/23", "8.8.8.0/22"]]);
  expect(view.withheld).toBe(1);
});

test("over-wide prefixes are withheld whole, and merging makes none", async () => {
  const { file } = await listing(["0.0.0.0/0", "44.0.0.0/9", "2a00::/23", "45.0.0.0/10", "45.64.0.0/10", "2a10::/24"]);
  const lines = (await file({ format: "plain", merge: true })).trim().split("\n");
  expect(lines.filter((line) => !holds("2a10::/24", line))).toEqual(["45.0.0.0/10", "45.64.0.0/10"]);
});

test("the allow list's id follows its meaning, not its order or spelling", async () => {
  const { allowing, view } = await listing(DOCUMENTATION);
  const idOf = async (...entries: string[]) => (await allowing(entries)).view.allowListId;
  expect(view.allowListId).toBe("");
  expect(await idOf("192.0.2.1", "2001:db8::/32")).toBe(await idOf("2001:DB8::/32", "::ffff:192.0.2.1", "192.0.2.1"));
  expect(await idOf("192.0.2.1")).not.toBe(await idOf("192.0.2.2"));
  await expect(allowing(["intranet"])).rejects.toThrow(/"intranet"/);
});
