import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { BLOCKLIST_FORMATS, type BlocklistOptions, THREAT_TYPES } from "../../../src/model/mod.ts";
import { buildDataset } from "../../support/dataset.ts";
import { asked, buildIps, ends, entriesIn } from "../../support/ips.ts";
import { launch, tempDir } from "../../support/program.ts";
import { DATA, REAL_DATA_TIMEOUT_MS, realDataset } from "../../support/real_data.ts";

const LISTS = join(DATA, "threat-ip");
const DOCUMENTATION = ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24"];
const RESOLVERS = "1.0.0.1 1.0.0.2 1.1.1.1 1.1.1.3 8.8.4.4 8.8.8.8 9.9.9.9 149.112.112.112 208.67.222.222 94.140.14.14";

/** From the publishers' own lists, not from the ones built in. */
const neverBlock = ["cloudflare", "fastly", "rfc5735", "rfc6598"]
  .flatMap((name): string[] => JSON.parse(readFileSync(join(LISTS, `known-good/${name}.json`), "utf8")).list)
  .filter((range) => !DOCUMENTATION.includes(range)).concat(RESOLVERS.split(" ")).map(ends);

let site: ReturnType<typeof asked>;
let report: Awaited<ReturnType<typeof realDataset>>["report"];
beforeAll(async () => {
  const real = await realDataset();
  [site, report] = [asked(await real.dataset.ips!.view([])), real.report];
}, REAL_DATA_TIMEOUT_MS);

test("every file is read, but for the known-good lists that are too wide or built in", () => {
  const named = report.warnings.flatMap((warning) => /threat-ip\/([^"]+)"/.exec(warning)?.[1] ?? []);
  expect(named.sort()).toEqual(
    ["akamai.json", "public-dns-v4.json.gz", "public-dns-v6.json", "rfc5735.json", "rfc6598.json"]
      .map((name) => `known-good/${name}`),
  );
  expect(Object.fromEntries(report.sources.map(({ id, records }) => [id, records]))).toMatchObject({
    ipsum: 120_430,
    dshield: 20,
    feodo: 28,
    threatfox: 19_863 + 153,
    spamhaus_drop: 1699 + 56 + 1406 + 91,
    tor_exits: 2378 + 1174 + 1247 + 2443,
    ip_location_asn: 411_961 + 103_197,
  });
});

test.each(THREAT_TYPES)("some address answers as %s", (threatType) => {
  const row = site.page({ threatType }, 0, 5000).data.find(({ threat_type }) => threat_type === threatType)!;
  expect(site.lookup(row.ip)).toEqual(row);
});

test("a record has what each source knows", () => {
  expect(site.lookup("192.9.135.73")).toMatchObject({
    malware_families: ["Pikabot"],
    ports: [1194],
    asn: "AS31898",
    country_code: "US",
    last_seen: "2024-04-01T00:00:00.000Z",
  });
  expect(site.lookup("179.43.175.101").cve_ids).toContain("CVE-2021-44228");
  expect(site.lookup("172.70.206.9")).toMatchObject({ network: "172.70.206.0/23", withheld: expect.any(String) });
});

test("few addresses reach 75", () => {
  const total = (minConfidence: number) => site.page({ minConfidence }, 0, 0).total;
  expect(total(75) / total(0)).toBeLessThan(0.03);
});

test("with FireHOL level 1 and the SANS list alone, no format covers a never-block address", async () => {
  const { dataset } = await buildDataset({}, {
    paths: [join(LISTS, "firehol/firehol_level1.netset")],
    ipLists: [`scanner=${join(LISTS, "critical-path/sans.txt.gz")}`],
  });
  const { file, ips } = asked(await dataset.ips!.view([]));
  const entries = new Set(ips({ includeRanges: true }));
  for (const format of BLOCKLIST_FORMATS) {
    const found = entriesIn(await file({ format, minConfidence: 0, merge: format === "nftables" }));
    expect(found.length).toBeGreaterThan(80_000);
    for (const entry of found) entries.add(entry);
  }
  const touches = ([from, to]: bigint[]) => neverBlock.some(([first, last]) => first <= to! && from! <= last);
  expect([...entries].filter((entry) => touches(ends(entry)))).toEqual([]);
});

describe.each(
  [
    {
      format: "nftables",
      load: (file: string) => `nft -f ${file}`,
      use: "nft 'add chain inet redoubt c; add rule inet redoubt c ip saddr @redoubt_v4 drop'",
      has: (set: string, ip: string) => `nft get element inet redoubt ${set} '{ ${ip} }'`,
    },
    {
      format: "ipset",
      load: (file: string) => `ipset restore < ${file}`,
      use: "ipset create user list:set && ipset add user redoubt_v4",
      has: (set: string, ip: string) => `ipset test ${set} ${ip}`,
    },
  ] as const,
)("$format, in a network namespace of its own", ({ format, load, use, has }) => {
  const holds = (ip: string) => `${has(ip.includes(":") ? "redoubt_v6" : "redoubt_v4", ip)} >/dev/null 2>&1`;
  const save = async (from: Pick<typeof site, "file">, options: Partial<BlocklistOptions> = {}, keep = Infinity) => {
    const path = join(tempDir(), "rules");
    writeFileSync(path, (await from.file({ format, ...options })).slice(0, keep));
    return path;
  };
  const expectAll = async (steps: string[]) => {
    const script = steps.map((step, index) => `{ ${step}; } || { echo step ${index}; exit 1; }`).join("\n");
    const asRoot = process.getuid!() === 0 ? [] : ["--map-root-user"];
    expect(await launch(["unshare", "--net", ...asRoot, "sh", "-c", script]).finished)
      .toMatchObject({ status: 0, stdout: "" });
  };
  const small = () => buildIps({ a: { text: "192.0.2.1\n192.0.2.0/28\n2001:db8::1", threat_type: "spam" } });

  test("the whole feed loads twice running, over a small set that is in use", async () => {
    const [before, whole] = [await save(await small()), await save(site)];
    await expectAll([
      load(before),
      use,
      load(whole),
      load(whole),
      holds("1.19.3.4"),
      holds("2a0c:9c00::5"),
      `! ${holds("2001:db8::1")}`,
    ]);
  }, 300_000);

  test("a file that was cut short changes nothing, one family spares the other, and an empty one loads", async () => {
    const few = await small();
    await expectAll([
      load(await save(few)),
      `${load(await save(site, { max: 2000 }, 10_000))} 2>/dev/null; true`,
      holds("192.0.2.9"),
      load(await save(few, { family: 4, includeRanges: false })),
      `${holds("192.0.2.1")} && ! ${holds("192.0.2.9")} && ${holds("2001:db8::1")}`,
      load(await save(few, { threatType: "tor", allowEmpty: true })),
      `! ${holds("192.0.2.1")} && ! ${holds("2001:db8::1")}`,
    ]);
  });
});
