import { expect, test } from "vitest";
import { buildDataset } from "../../support/dataset.ts";
import type { Files } from "../../support/fixtures.ts";
import { asked, buildIps } from "../../support/ips.ts";
import { firehol, warningList } from "./samples.ts";

/** Builds from nothing but `--ip-list` arguments. */
async function withIpLists(files: Files, ipLists: string[]) {
  const { dataset } = await buildDataset(files, (dir) => ({
    paths: [],
    ipLists: ipLists.map((argument) => argument.replace("=", `=${dir}/`)),
  }));
  return asked(await dataset.ips!.view([]));
}

test.each([
  ["  192.0.2.1\t# a remark 192.0.2.2\n   \n; 192.0.2.3\n// 192.0.2.4", ["192.0.2.1"]],
  ["# ip, comment\n192.0.2.1\n", ["192.0.2.1"]],
  ["192.0.2.1 seen by 192.0.2.2", ["192.0.2.1"]],
  ['"192.0.2.1",\r192.0.2.2; 192.0.2.3', ["192.0.2.1", "192.0.2.2", "192.0.2.3"]],
  ["192.0.2.1-192.0.2.3\n192.0.2.8 - 192.0.2.15", ["192.0.2.1", "192.0.2.2/31", "192.0.2.8/29"]],
  ["192.0.2[.]1\nhxxp://192.0.2.2/a-b\n[2001:DB8::1]:22", ["192.0.2.1", "192.0.2.2", "2001:db8::1"]],
  ...[
    "192.0.2.8\t192.0.2.15",
    "192.0.2.8 192.0.2.15 29 a remark",
    '"192.0.2.8","192.0.2.15"',
    "192.0.2.8 to 192.0.2.15",
    "192.0.2.8 –192.0.2.15",
    "192.0.2.8 255.255.255.248",
    "192.0.2.8\t255.255.255.248\tbotnet",
    "192.0.2.8 netmask 255.255.255.248",
    "192.0.2.8 0.0.0.7",
    "192.0.2.8 / 29",
    "192.0.2.8 /29 ; a remark",
    "ip,netmask\n192.0.2.8,255.255.255.248",
    "Start IP;End IP\n192.0.2.8;192.0.2.15",
    "ip,seen\n192.0.2.8 / 29,2025-01-01",
  ].map((text) => [text, ["192.0.2.8/29"]]),
  ["192.0.2.1\t192.0.2.3\n2001:db8:: / 48", ["192.0.2.1", "192.0.2.2/31", "2001:db8::/48"]],
  ["192.0.2.7\t198.51.100.9\n203.0.113.1 - scanner", ["192.0.2.7", "198.51.100.9", "203.0.113.1"]],
  ["192.0.2.1 0.0.0.0\n192.0.2.8 255.0.255.0", ["192.0.2.1"]],
  ["create s hash:net\nadd s 192.0.2.0/24 -exist", ["192.0.2.0/24"]],
  ["192.0.2.1\n::ffff:192.0.2.1\n192.0.2.1/32", ["192.0.2.1"]],
  ["ip\n192.0.2.1\n192.0.2.2/33\n192.0.2.03\n192.0.2.4:70000\n1.0.0.0-99.0.0.0\nhttp://192.0.2.5@a.example/", [
    "192.0.2.1",
  ]],
])("the list %j holds %j", async (text, expected) => {
  const { ips } = await withIpLists({ "a.txt": text }, ["scanner=a.txt"]);
  expect(ips({ includeRanges: true })).toEqual(expected);
});

test("two addresses that may or may not be a range's ends are taken alone, and the build says so", async () => {
  const built = await buildIps({ a: { text: "192.0.2.9, 192.0.2.77", threat_type: "scanner" } });
  expect(built.ips({ includeRanges: true })).toEqual(["192.0.2.9", "192.0.2.77"]);
  expect(JSON.stringify(built.report)).toMatch(/write FIRST-LAST/);
});

test("--ip-list names a list after its file, and leaves it undated", async () => {
  const { lookup } = await withIpLists({ "our sensor.txt": "192.0.2.1" }, ["Brute-Force=our sensor.txt"]);
  expect(lookup("192.0.2.1"))
    .toMatchObject({ threat_type: "brute_force", sources: ["our_sensor"], confidence: 38, last_seen: "" });
});

test("a file declared under two types has both, and is one witness", async () => {
  const { lookup } = await withIpLists({ "a.txt": "192.0.2.1\n".repeat(10_000) }, ["spam=a.txt", "tor=a.txt"]);
  expect(lookup("192.0.2.1")).toMatchObject({ threat_types: ["tor", "spam"], confidence: 38 });
});

test("a known feed that is declared keeps its name, date and weight, and takes the type", async () => {
  const { lookup } = await withIpLists({ "a.txt": firehol("ciarmy", "192.0.2.1") }, ["spam=a.txt"]);
  expect(lookup("192.0.2.1")).toMatchObject({ threat_type: "spam", sources: ["ciarmy"], confidence: 40 });
});

test("the list of mostly harmless hosts is only looked up, and when declared it counts for little", async () => {
  const files = { "sans.txt": "192.0.2.1\n" };
  const found = await buildIps({}, files);
  expect([found.ips(), found.lookup("192.0.2.1").withheld]).toEqual([[], expect.stringMatching(/not reliable/)]);
  expect((await withIpLists(files, ["scanner=sans.txt"])).page({}).data).toMatchObject([{ confidence: 4 }]);
});

test.each([
  ["a.txt", /Write THREAT_TYPE=FILE/],
  ["villain=a.txt", /one of scanner, malware_dist/],
  ["spam=missing.txt", /missing\.txt": there is no such file/],
  ["spam=a.txt", /line 1 has "Too many requests"/],
])("--ip-list %s is refused", async (argument, message) => {
  await expect(withIpLists({ "a.txt": "Too many requests" }, [argument])).rejects.toThrow(message);
});

test("a sources file says all that a list does not", async () => {
  const { lookup, report } = await buildIps({
    own: {
      text: "192.0.2.1\n192.0.2.2",
      threat_type: "exploit_host",
      weight: 61,
      date: "2026-03-01",
      cve_ids: ["cve-2021-44228"],
      malware_families: ["Mirai"],
      licence: "Ours",
      max_age_days: 3,
    },
    vpn: { text: "192.0.2.0/24", kind: "vpn" },
    cdn: { text: warningList("Some CDN", ["192.0.2.2"]), kind: "never_block", title: "Our CDN" },
  });
  expect(lookup("192.0.2.1")).toMatchObject({
    confidence: 61,
    cve_ids: ["CVE-2021-44228"],
    malware_families: ["Mirai"],
    is_vpn: true,
    last_seen: "2026-03-01T00:00:00.000Z",
  });
  expect(lookup("192.0.2.2").withheld).toBe("Our CDN");
  expect(report.sources.find(({ id }) => id === "own")).toMatchObject({ licence: "Ours", max_age_days: 3, records: 2 });
  expect(report.warnings).toEqual([]);
});

test.each([
  ["format = 2", /format 2 needs a newer Redoubt/],
  ["[[list]\n", /on line 1/],
  ['[[list]]\nfile = "a"\nwieght = 3', /at list 1, .*wieght/],
  ['[[list]]\nfile = "a"\nweight = 101', /at list 1 weight/],
  ['[[list]]\nfile = "a"\ndate = "01/02/2026"', /expected a date such as/],
  ['[[list]]\nfile = "b"', /no such file/],
])("the sources file %j is refused", async (toml, message) => {
  const built = buildDataset({ a: "192.0.2.1", "s.toml": toml }, (dir) => ({ sourcesFiles: [`${dir}/s.toml`] }));
  await expect(built).rejects.toThrow(message);
});

test.each([
  'ip,threat_type,last_seen,confidence,cve_ids,malware_families,ports\n192.0.2.1,c2_server,2026-03-01,80,CVE-2024-3400,"A, B",22|443',
  'Our sightings\r\n\r\nPorts;Malware;IP Address;Date;Threat Type;CVE;Confidence\r\n"443;22";B|A;192.0.2.1;1 Mar 2026;C2 Server;cve-2024-3400;80%\r\n;;;;;;',
])("a site's own table is read by its header: %j", async (text) => {
  expect((await buildIps({ own: { text, threat_type: "spam" } })).lookup("192.0.2.1")).toMatchObject({
    threat_type: "c2_server",
    confidence: 80,
    cve_ids: ["CVE-2024-3400"],
    malware_families: ["A", "B"],
    ports: [22, 443],
    last_seen: "2026-03-01T00:00:00.000Z",
  });
});

test.each([
  ["last_seen", "01/02/2026"],
  ["threat_type", "villain"],
  ["confidence", "0.8"],
  ["cve_ids", "log4shell"],
  ["ports", "8,443"],
])("a site's own table is refused for a %s of %s", async (column, value) => {
  await expect(buildIps({ own: { text: `ip,${column}\n192.0.2.1,"${value}"` } }))
    .rejects.toThrow(`line 2 has "${value}" for ${column}. Write`);
});
