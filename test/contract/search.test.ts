/** The morning's questions, asked of the API and with `redoubt cve` and `redoubt ip`. */
import { Buffer } from "node:buffer";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { createKey } from "../../src/access/mod.ts";
import { cpeMatch, kevCatalogue, nvdCve, nvdFeed } from "../support/fixtures.ts";
import { run, start, tempDir } from "../support/program.ts";
import { openSite, outcome, redoubt, type Site } from "./site.ts";
import { ipSources } from "./sources.ts";

const [LOGGER, FIREWALL, LATER] = ["CVE-2021-1001", "CVE-2024-1002", "CVE-2025-1003"];
const [ALIAS, NO_CVE] = ["GHSA-2222-3333-4444", "GHSA-cccc-ffff-gggg"];

function osv(id: string, name: string, fields: object, ecosystem = "Maven") {
  const ranges = [{ type: "ECOSYSTEM", events: [{ introduced: "0" }, { fixed: "2.0" }] }];
  const affected = [{ package: { ecosystem, name }, ranges }];
  return { schema_version: "1.6.0", id, modified: new Date().toISOString(), affected, ...fields };
}

function sources(dueDate = "2024-03-22") {
  const kev = kevCatalogue([LOGGER, FIREWALL]);
  Object.assign(kev.vulnerabilities[0], { product: "Log4j2", dueDate, knownRansomwareCampaignUse: "Known" });
  Object.assign(kev.vulnerabilities[1], {
    vendorProject: "Buyer",
    product: "PAN-OS",
    dateAdded: "2024-04-12",
    knownRansomwareCampaignUse: "Unknown",
  });
  const matches = (name: string) => [cpeMatch(name, { versionEndExcluding: "2.0" })];
  return {
    ...ipSources(),
    "kev.json": kev,
    "nvd.json": nvdFeed([
      nvdCve(LOGGER, {
        description: "Lookups in \u001b[2Jmessages run code.",
        matches: matches("apache:logger"),
        references: [
          { url: "https://example.com/blog", tags: [] },
          { url: "javascript:alert(1)", tags: ["Patch"] },
          { url: "https://example.com/exploit", tags: ["Exploit"] },
          { url: "https://example.com/advisory", tags: ["Vendor Advisory"] },
        ],
      }),
      nvdCve(FIREWALL, { description: "A portal runs commands.", matches: matches("paloaltonetworks:pan-os") }),
      nvdCve(LATER, { description: "A plugin for Log4j leaks messages." }),
    ]),
    "alias.json": osv(ALIAS, "org.example:logger-core", { aliases: [LOGGER, "GO-2021-0001"] }),
    "erratum.json": osv("DSA-5020-1", "liblogger-java", { upstream: [LOGGER] }, "Debian:12"),
    "no_cve.json": osv(NO_CVE, "org.example:other", { summary: "Reads any file" }),
  };
}

let site: Site;
beforeAll(async () => {
  site = await openSite({ empty: true });
  await site.install(sources());
});

const ids = async (query: string, key?: string) =>
  (await site.call(`/cve?${query}`, key)).body.data.map(({ cve_id }) => cve_id);

describe("the API", () => {
  test("a record has KEV's dates, its aliases, its products and its main references", async () => {
    expect((await site.call(`/cve/${LOGGER}`)).body).toMatchObject({
      kev_date_added: "2024-03-01",
      kev_due_date: "2024-03-22",
      kev_ransomware: true,
      aliases: [ALIAS, "GO-2021-0001"],
      products: ["logger", "org.example:logger-core", "Log4j2", "liblogger-java"],
      references: ["https://example.com/advisory", "https://example.com/blog"],
    });
    expect((await site.call(`/cve/${FIREWALL}`)).body).toMatchObject({ kev_due_date: "", kev_ransomware: false });
  });

  test.each([
    ["q=log4j", [LATER, LOGGER]],
    ["q=LOG4J2", [LOGGER]],
    ["q=log4j&cisa_kev=false", [LATER]],
    ["q=palo+alto", [FIREWALL]],
    ["q=palo+log4j", []],
    [`q=${ALIAS.toUpperCase()}`, [LOGGER]],
    ["q=dsa-5020-1", [LOGGER]],
    [`q=${LATER.toLowerCase()}`, [LATER]],
    ["product=Pan+OS", [FIREWALL]],
    ["product=logger-core", [LOGGER]],
    ["product=pan", []],
    ["vendor=buyer", [FIREWALL]],
    ["kev_added_since=2024-03-01", [FIREWALL, LOGGER]],
    ["kev_added_since=2024-04-12T18:00:00Z", [FIREWALL]],
    ["kev_added_since=2024-04-13", []],
  ])("?%s finds %j", async (query, expected) => expect(await ids(query)).toEqual(expected));

  test.each(["q=!!", `q=${"x".repeat(201)}`, "kev_added_since=monday"])("?%s is a 422", async (query) => {
    expect(outcome(await site.call(`/cve?${query}`))).toBe("422 validation_error");
  });

  test("the sandbox's records are searched too", async () => {
    expect(await ids("q=gateway+commands&product=gateway&kev_added_since=2024-01-15", site.sandbox))
      .toEqual(["CVE-0000-0001"]);
  });
});

describe.concurrent.each(["--data", "--server"])("with %s", (option) => {
  const ask = (args: string[], input?: string | Uint8Array) =>
    run([...args, option, option === "--data" ? site.data : site.server.url], {
      input,
      env: { REDOUBT_API_KEY: site.pro },
    });
  const json = async (args: string[], input?) => JSON.parse((await ask([...args, "--json"], input)).stdout);

  test("cve shows a record, by its own id or another", async ({ expect }) => {
    const { changed_at: _changed, logo_base64: _logo, ...record } = (await site.call(`/cve/${LOGGER}`)).body;
    expect(await json(["cve", LOGGER.toLowerCase()])).toEqual(record);
    const { stdout } = await ask(["cve", ALIAS]);
    expect(stdout).toContain("yes, added 2024-03-01, due 2024-03-22, used by ransomware");
    expect(stdout).not.toContain("\u001b");
    expect(await json(["cve", NO_CVE.toUpperCase()])).toMatchObject({ advisory_id: NO_CVE, summary: "Reads any file" });
  });

  test("cve takes an id as it is pasted", async ({ expect }) => {
    for (const text of [`https://example.test/detail/${LOGGER}?tab=1`, `(${LOGGER}),`, LOGGER.slice(4)]) {
      expect(await json(["cve", text])).toMatchObject({ cve_id: LOGGER });
    }
  });

  test("cve lists what is in KEV first, says what it left out, and fails on an unknown id", async ({ expect }) => {
    expect((await ask(["cve", "log4j", "--limit", "1"])).stdout).toMatch(new RegExp(`${LOGGER}.*KEV[^]*1 of 2 CVEs`));
    for (const id of ["CVE-2000-0001", "GHSA-xxxx-xxxx-xxxx"]) {
      expect(await ask(["cve", id])).toMatchObject({ status: 1, stderr: expect.stringContaining(`${id} is not in`) });
    }
  });

  test("ip reads arguments and a log, and a private address is no threat", async ({ expect }) => {
    const log = "\ufefffrom 198.51.100.9:22 to 10.1.2.3\r\nfrom 198.51.100[.]9 to 192.0.2.1";
    expect(await json(["ip", "203.0.113[.]7:443", "-"], Buffer.from(log, "utf16le"))).toMatchObject({
      checked: 4,
      listed: [{ ip: "203.0.113.7", malware_families: ["Emotet"] }, { network: "198.51.100.0/24", seen: 2 }],
      unlisted: ["10.1.2.3", "192.0.2.1"],
    });
    expect(await ask(["ip", "-"], "nothing")).toMatchObject({ status: 1, stdout: "" });
  });
});

test("a change to a new field is a change to the record", async () => {
  const { as_of } = (await site.call("/cve?q=log4j")).body;
  await site.install(sources("2024-03-29"));
  expect(await ids(`changed_since=${as_of}`)).toEqual([LOGGER]);
});

test("a snapshot of format 1 has the new fields empty, and refuses the new filters", async () => {
  const file = (name: string) => fileURLToPath(new URL(`../released/format-1/${name}`, import.meta.url));
  const data = tempDir();
  await redoubt(["trust", "add", file("signing.pub"), "--data", data]);
  await redoubt(["snapshot", "import", file("full.zip"), "--data", data]);
  const headers = { authorization: `Bearer ${(await createKey(data, { plan: "pro" })).key}` };
  const { url } = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
  const list = async (query: string) => await (await fetch(`${url}/api/v1/cve?${query}`, { headers })).json();
  expect((await list("cisa_kev=true")).data[0]).toMatchObject({ kev_date_added: "", aliases: [], products: [] });
  for (const query of ["q=log4j", "product=log4j", "kev_added_since=2020-01-01"]) {
    expect(await list(query)).toMatchObject({ code: "no_data", message: expect.stringContaining("earlier release") });
  }
  expect(await run(["cve", "log4j", "--data", data])).toMatchObject({ status: 1, stdout: "" });
});
