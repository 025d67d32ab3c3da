/** Searching, addresses, scans, plans and failures. */
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { beforeAll, expect, test } from "vitest";
import { createKey } from "../../src/access/mod.ts";
import { SANDBOX_KEY } from "../../src/model/mod.ts";
import { cnaRecord, osvPackage, osvRecord } from "../support/advisories.ts";
import { nvdCve, nvdFeed, VECTOR, writeFiles } from "../support/fixtures.ts";
import { run, type Running, start, tempDir } from "../support/program.ts";
import {
  choose,
  download,
  enter,
  follow,
  go,
  LISTEN,
  MARKUP,
  open,
  press,
  sees,
  signIn,
  tabTo,
  textOf,
} from "./browser.ts";

const ADDRESSES = "IPv4 or IPv6 addresses";
const data = join(tempDir(), "data");
let demo: Running, key: string;

const sbom = (...purls: string[]) =>
  JSON.stringify({
    bomFormat: "CycloneDX",
    specVersion: "1.5",
    components: purls.map((purl) => ({
      type: "library",
      name: purl.split(/[/@]/).at(-2),
      version: purl.split("@")[1],
      purl,
    })),
  });

beforeAll(async () => {
  demo = await start(["demo", "--data", data, ...LISTEN]);
  key = /rdt_v1_\w{24}/.exec(demo.output())![0];
});

test("the page is served under a strict policy, and a wrong key is refused in words", async () => {
  const policy = (await fetch(demo.url)).headers.get("content-security-policy");
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|https?:/);
  const page = await open(demo.url);
  await enter(page, "API key", "rdt_v1_wrong");
  await sees(page, "The API key is unknown", "sign-in");
});

test("the keyboard alone gets from the overview to a CVE's systems and its rule, and out again", async () => {
  const page = await signIn(demo.url, key);
  await sees(page, /CVE-2024-3400.*is new on edge-firewall[^]*Upgrades that clear most[^]*lab-gateway/, "overview");
  await page.keyboard.press("/");
  await page.keyboard.type("log4j\n");
  await sees(page, /Installed[^]*historian[^]*CVE-2021-44228/, "search");
  await tabTo(page, "CVE-2021-44228");
  await page.keyboard.press("Enter");
  await sees(page, /10.0 critical\s+KEV[^]*Systems it hits[^]*historian[^]*< 2\.15\.0/, "cve");
  await tabTo(page, "Sigma rule");
  await page.keyboard.press("Enter");
  await sees(page, "detection:");
  await tabTo(page, "Sign out");
  await page.keyboard.press("Enter");
  await sees(page, "Sign in");
  expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
});

test("one box finds a vendor, an id, a system and addresses, and odd links do no harm", async () => {
  const page = await signIn(demo.url, key);
  for (
    const [text, expected] of [
      ["palo alto", /Known exploited \(1\)[^]*CVE-2024-3400/],
      ["ghsa-jfh8-c2jp-5v3q", /CVEs \(1\)[^]*CVE-2021-44228/],
      ["cve–2014–0160", "CVSS vector"],
      ["edge-fire", /Systems \(1\)[^]*edge-firewall/],
      ["192.0.2[.]1", "Mirai"],
    ] as const
  ) {
    await enter(page, "Search", text);
    await sees(page, expected);
  }
  await go(page, "cves?page=99");
  await sees(page, /page (\d) of \1/, "cves");
  await go(page, "address?ip=feed");
  await sees(page, "holds no IPv4 or IPv6 address");
  await go(page, "systems/%E0%A4%A");
  await sees(page, /no system/i, "system-error");
  await go(page, "constructor");
  await sees(page, "No such page");
});

test("each address gets a new verdict, and what was typed stays", async () => {
  const page = await signIn(demo.url, key, "address");
  await enter(page, ADDRESSES, "192.0.2[.]1:443, 192.0.2.251 1.2.3");
  await sees(page, /left out: 1\.2\.3[^]*192\.0\.2\.1\s[^]*Confidence[^]*192\.0\.2\.251\s+not listed/, "addresses");
  await page.getByLabel(ADDRESSES).fill("192.0.2.1");
  await Promise.all([page.waitForResponse(/\/status/), page.clock.fastForward(31_000)]);
  await page.keyboard.press("Enter");
  await sees(page, "Mirai", "address");
  expect(await textOf(page)).not.toContain("192.0.2.251");
  await run(["allow", "add", "192.0.2.1", "--data", data]);
  await expect.poll(() => press(page, "Look up").then(() => page.locator(".verdict .tag").first().innerText()))
    .toBe("never blocked");
  await sees(page, /never blocked .*allow list/, "address-withheld");
  expect(await page.locator(".verdict .bad").count()).toBe(0);
});

test("every dropped file gets findings or a plain message, and the plan is a file", async () => {
  const page = await signIn(demo.url, key, "scan");
  await sees(page, "Nothing has been scanned", "scan-empty");
  const shop = sbom(
    "pkg:maven/org.apache.logging.log4j/log4j-core@2.14.1",
    "pkg:npm/lodash@4.17.20",
    "pkg:npm/minimist@latest",
  );
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of files) transfer.items.add(new File([text], name));
    return transfer;
  }, [["shop.cdx.json", shop], ["plant.csv", "vendor,product,version\nopenssl,openssl,1.0.1f\n"]]);
  await page.getByText("Drop files here").dispatchEvent("drop", { dataTransfer });
  await sees(page, /plant\.csv: \d+ finding[^]*known exploited[^]*CVE-2021-44228[^]*2\.15\.0/, "scan");
  expect(await download(page, "Export the plan"))
    .toMatch(/^status,.*\naffected,.*log4j-core,2\.14\.1,,Upgrade to 2\.[^]*\nunchecked,minimist,latest/);
  await follow(page, /to upgrade/);
  await sees(page, "Upgrade to 4.17.21", "scan-plan");
  await follow(page, "1 unchecked");
  await page.reload();
  await sees(page, /not known to be clean\s+minimist/);
  await follow(page, /plant\.csv/);
  await sees(page, "CVE-2014-0160");

  const picture = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  await choose(page, { "cut.json": shop.slice(0, 150), "logo.png": picture, "none.json": sbom() });
  await sees(page, /cut\.json: [^]*logo\.png: [^]*none\.json: .*no components/, "scan-error");
  expect(await textOf(page)).not.toMatch(/No findings|Unexpected token/);
  await choose(page, { "odd.json": sbom("pkg:npm/lodash@4.17.21", "pkg:npm/minimist@latest") });
  await sees(page, "The unchecked ones are not known to be clean");
  expect(await page.locator(".notice.good").count()).toBe(0);
});

test("the sandbox key sees demo records, and a payg key its balance and what its plan hides", async () => {
  const sandbox = await signIn(demo.url, SANDBOX_KEY);
  await sees(sandbox, /made-up demo records[^]*CVE-0000-0001/, "sandbox");
  const page = await signIn(demo.url, (await createKey(data, { plan: "payg", credits: 2 })).key);
  await sees(page, /payg plan · no role · 2 credits left[^]*has no role, so it may not/, "overview-no-role");
  await go(page, "cves/CVE-2021-44228");
  await sees(page, /1 credit left[^]*The payg plan hides detection rules/);
  await follow(page, "Addresses");
  await sees(page, "The payg plan hides threat addresses");
  await follow(page, "CVEs");
  await sees(page, "This key has no credits left");
});

test("a paused appliance gives a time-out, and a retry works", async () => {
  const page = await signIn(demo.url, key, "status");
  await sees(page, /National Vulnerability Database[^]*imported/, "status");
  process.kill(demo.pid, "SIGSTOP");
  try {
    await Promise.all([page.waitForRequest(/\/systems/), follow(page, "Systems")]);
    await page.clock.fastForward(16_000);
    await sees(page, "did not answer within 15 seconds", "time-out");
  } finally {
    process.kill(demo.pid, "SIGCONT");
  }
  await page.getByRole("button", { name: "Try again" }).last().click();
  await sees(page, "edge-firewall");
});

test("no data, stale data, no KEV, markup, a refused import and a revoked key are shown for what they are", async () => {
  const dir = tempDir(), data = ["--data", join(dir, "data")];
  await run(["snapshot", "keygen", "--out", dir]);
  await run(["trust", "add", join(dir, "signing.pub"), ...data]);
  const { key, id } = await createKey(data[1]!, { plan: "pro", role: "admin" });
  const server = await start(["serve", ...LISTEN, ...data]);
  const page = await signIn(server.url, key, "status");
  await sees(page, "Nothing has been imported yet", "status-empty");
  await follow(page, "CVEs");
  await sees(page, "Try again", "cves-error");

  const references = [{ url: "javascript:document.title='hit'", tags: ["Exploit"] }];
  const pad = [osvPackage("npm", "pad", "introduced 0, fixed 2.0.0")];
  const sources = writeFiles({
    nvd: nvdFeed([nvdCve("CVE-2024-1000", { description: MARKUP, references })], "2024-02-01T00:00:00"),
    "rated.json": osvRecord("GHSA-1", pad, {
      aliases: ["CVE-2024-1000"],
      severity: [{ type: "CVSS_V3", score: VECTOR }],
    }),
    "vague.json": cnaRecord("CVE-2024-1001", "Acme:Widget", [{ version: "See the bulletin" }]),
    "fixed.json": cnaRecord("CVE-2024-1002", "Acme:Widget", [{ version: "1.0", lessThan: "2.0" }]),
    "malware.json": osvRecord("MAL-2024-1", [osvPackage("npm", "evil", "introduced 0")], { summary: MARKUP }),
  });
  await run(["snapshot", "build", sources, "--key", join(dir, "signing.key"), "--out", dir]);
  await run(["snapshot", "import", join(dir, "main-1.snapshot.zip"), ...data]);
  await expect.poll(() => page.reload().then(() => page.locator("tbody tr").first().waitFor({ timeout: 1000 })))
    .toBeUndefined();
  await follow(page, "Scan");
  await choose(page, { "list.csv": "vendor,product,version\nAcme,Widget,2.1\n" });
  await sees(page, /No findings[^]*could not be judged, and may apply[^]*CVE-2024-1001/);
  expect(await page.locator(".notice.good").count()).toBe(0);
  await choose(page, { "a.json": sbom("pkg:npm/pad@1.0.0", "pkg:npm/evil@1.0.0") });
  await sees(page, /unknown\s+known exploited[^]*MAL-2024-1[^]*CVE-2024-1000[^]*9\.8 critical/, "scan-no-kev");
  await follow(page, "CVE-2024-1000");
  await sees(page, /The data is stale[^]*9\.8 critical[^]*rating of GHSA-1/, "cve-markup");
  await sees(page, MARKUP);
  expect(await page.title()).toBe("CVE-2024-1000 · Redoubt");
  await enter(page, "Search", "mal-2024-1");
  await follow(page, "MAL-2024-1");
  await sees(page, /malicious[^]*No kept system has a finding/, "advisory");

  writeFileSync(join(dir, "damaged.snapshot.zip"), "PK, and then nothing");
  await run(["snapshot", "import", join(dir, "damaged.snapshot.zip"), ...data]);
  await follow(page, "Status");
  await sees(page, /The last import was refused[^]*stale: over 14 days/, "status-refused");
  expect((await page.getByRole("alert").boundingBox())!.y).toBeLessThan(150);

  await run(["key", "revoke", id, ...data]);
  await expect.poll(() => page.clock.fastForward(30_000).then(() => textOf(page))).toMatch(/revoked[^]*Sign in/);
});
