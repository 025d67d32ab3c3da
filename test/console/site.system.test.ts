/** A site from its first system to a fleet, with each role, over TLS. Each test goes on from the one before. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { createKey } from "../../src/access/mod.ts";
import { ROLES } from "../../src/model/mod.ts";
import { cpeMatch, kevCatalogue, nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { run, start, tempDir } from "../support/program.ts";
import { privateCa } from "../support/web.ts";
import { choose, download, enter, follow, go, LISTEN, MARKUP, press, sees, signIn, tabTo, textOf } from "./browser.ts";

const NAME = `web/1?#+%20 ${MARKUP}`;
const TAG = "<i>dmz&x=1";
const FLEET = 5000;
const HEADER = "vendor,product,version\n";

const dir = tempDir(), data = join(dir, "data");
const keys = {};
let url: string;
const as = (role: string, hash?: string) => signIn(url, keys[role], hash);

async function importSnapshot(sequence: number, ids: string[]) {
  const matches = [cpeMatch("acme:widget", { versionEndExcluding: "2.0" })];
  const cves = ids.map((id, at) => nvdCve(id, { score: 9.8 - at, matches }));
  const sources = writeFiles({ nvd: nvdFeed(cves), kev: kevCatalogue([ids[0]!]) });
  await run([
    "snapshot",
    "build",
    sources,
    "--key",
    join(dir, "signing.key"),
    "--out",
    dir,
    "--sequence",
    `${sequence}`,
  ]);
  expect(await run(["snapshot", "import", join(dir, `main-${sequence}.snapshot.zip`), "--data", data]))
    .toMatchObject({ status: 0 });
}

beforeAll(async () => {
  await run(["snapshot", "keygen", "--out", dir]);
  await run(["trust", "add", join(dir, "signing.pub"), "--data", data]);
  await importSnapshot(1, ["CVE-2024-0001", "CVE-2024-0002"]);
  for (const role of ROLES) {
    keys[role] = (await createKey(data, { plan: "pro", role, name: role, slots: "unlimited" })).key;
  }
  const tls = Object.entries(privateCa(dir).issue()).flatMap(([name, pem]) => {
    writeFileSync(join(dir, `tls.${name}`), pem);
    return [`--tls-${name}`, join(dir, `tls.${name}`)];
  });
  ({ url } = await start(["serve", "--data", data, ...LISTEN, ...tls]));
  expect(url).toMatch(/^https:/);
});

test("an empty site shows how to add a system, and two files become its two parts", async () => {
  const page = await as("admin");
  await sees(page, /No system is kept yet[^]*redoubt scan --host/, "overview-empty");
  for (const name of ["Findings", "Components", "Decisions"]) {
    await follow(page, name);
    await sees(page, /No (finding|kept inventory|decision)/, `${name.toLowerCase()}-empty`);
  }
  await follow(page, "Systems");
  await follow(page, "Upload an inventory");
  await choose(page, {
    "a.csv": `${HEADER}acme,widget,1.0\n`,
    "b.csv": `${HEADER}nobody,nothing,1\n`,
    "c.csv": HEADER,
  });
  await page.getByLabel("Tags").fill(`${TAG}, web`);
  await enter(page, "System", NAME);
  await sees(page, /a\.csv is kept[^]*b\.csv is kept.*2 components, 2 open findings[^]*c\.csv: /, "upload");
  await follow(page, NAME);
  await page.reload();
  await sees(page, /1\s+known exploited[^]*CVE-2024-0001[^]*CVE-2024-0002/, "system");
  expect(await page.title()).toBe(`${NAME} · Redoubt`);
  for (
    const [tab, text] of [["Upgrades", /widget[^]*2\.0\s+2 findings/], ["Not judged", /clean\s+nothing/], [
      "History",
      "was added with 1 component",
    ], ["Inventories", /a\.csv[^]*b\.csv/]] as const
  ) {
    await follow(page, tab);
    await sees(page, text, `system-${tab}`);
  }
  expect(JSON.parse(await download(page, "SBOM")).components).toMatchObject([{ name: "widget" }]);
  await follow(page, "2 components");
  await sees(page, /nothing[^]*not checked/);
  await follow(page, TAG);
  await sees(page, "1 system, page 1 of 1");
});

test("a key that may only upload adds an asset list, and is told what it may not see", async () => {
  const page = await as("upload");
  await sees(page, "has the role upload, so it may not see");
  await follow(page, "Upload");
  await follow(page, "An asset list");
  await choose(page, { "plant.csv": `host,${HEADER}plc-1,acme,widget,1.0\nplc-2,acme,widget,1.5\n` });
  await press(page, "Upload");
  await sees(page, "plant.csv is kept as 2 systems: plc-1, plc-2", "upload-list");
});

test("a reader sees what a snapshot changed, filters and exports, and can change nothing", async () => {
  const page = await as("read");
  await sees(page, "No new snapshot has come");
  await importSnapshot(2, ["CVE-2024-0001", "CVE-2024-0002", "CVE-2024-0003"]);
  await expect.poll(() => page.clock.fastForward(30_000).then(() => textOf(page)))
    .toMatch(/3 findings opened[^]*CVE-2024-0003.*is new on/);
  expect(await download(page, "Download the report")).toContain("CVE-2024-0003");
  await follow(page, "See all: What the last snapshot changed");
  await sees(page, "New snapshot", "events");
  await follow(page, "Findings");
  await sees(page, "3 flaws", "findings-flaw");
  await follow(page, "By upgrade");
  await sees(page, "9 findings", "findings-upgrade");
  await follow(page, "By system");
  await page.getByLabel("Known exploited").check();
  await enter(page, "Tag", TAG);
  await page.reload();
  await sees(page, /1 finding, page[^]*may not decide on findings/);
  expect(await page.getByLabel("Tag").inputValue()).toBe(TAG);
  expect((await download(page, "Export CSV")).trim().split("\n")).toHaveLength(2);
  await follow(page, "Components");
  await enter(page, "Name contains, or purl", "widg");
  await sees(page, "3 components, page", "components");
  await go(page, "systems/plc-1?tab=inventories");
  await sees(page, "may not change or remove this system");
});

test("triage by keyboard, of several findings, with undo and history", async () => {
  const page = await as("triage", "findings?view=system");
  await sees(page, "9 findings", "findings-system");
  await tabTo(page, "Select CVE-2024-0001 in widget on plc-1");
  await page.keyboard.press("Space");
  await tabTo(page, "Decide…");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("Accepted");
  await tabTo(page, "Reason");
  await page.keyboard.insertText(MARKUP);
  await enter(page, "Expires", "2001-01-01");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await sees(page, "Decide on CVE-2024-0001 in widget", "decide");
  await enter(page, "Expires", `${new Date().getFullYear() + 1}-06-01`);
  await sees(page, /Saved 1 decision, covering 1 finding[^]*8 findings/);
  await tabTo(page, "Undo");
  await page.keyboard.press("Enter");
  await sees(page, /Undone[^]*9 findings/);

  await go(page, "cves/CVE-2024-0002");
  await sees(page, "3 findings, page");
  await page.getByLabel("Select all on this page").check();
  await press(page, "Decide…");
  await page.locator("[name=status]").selectOption("not_affected");
  await page.getByLabel("Justification").selectOption("vulnerable_code_not_present");
  await page.getByLabel("Scope").selectOption("site");
  await page.getByLabel("Versions").selectOption("any");
  await page.getByLabel("Reason").fill("Built without it");
  await press(page, "Save");
  await sees(page, /Saved 1 decision, covering 3 findings[^]*Built without it/);
  await go(page, "decisions?state=all");
  await sees(page, /whole site[^]*covers 3 findings[^]*ended: removed/, "decisions");
  await sees(page, MARKUP);
});

test("decisions go out as VEX, and come back after an undo", async () => {
  const page = await as("triage", "decisions");
  const vex = await download(page, "Export OpenVEX");
  expect(JSON.parse(await download(page, "Export CycloneDX VEX")).vulnerabilities).toMatchObject([{
    id: "CVE-2024-0002",
  }]);
  await press(page, "Undo");
  await sees(page, "No decision passes");
  await follow(page, "Import VEX");
  await choose(page, { "site.json": vex, "other.json": "{}" });
  await sees(page, /site\.json: 1 decision made[^]*other\.json: [^]*CVE-2024-0002[^]*3 findings/, "vex");
  await follow(page, "Decisions");
  await sees(page, "covers 3 findings");
});

test("an admin removes a part and a system, after being asked", async () => {
  const page = await as("admin", `systems/${encodeURIComponent(NAME)}?tab=inventories`);
  await press(page, "Remove…");
  await press(page, "Remove");
  await sees(page, /0\s+open findings/);
  await press(page, "Remove this system…");
  await sees(page, "This cannot be undone", "remove");
  await press(page, "Remove");
  await sees(page, "2 systems, page");
});

test("with 5,000 systems no page loads more than a page of rows, and Back returns to the same place", async () => {
  const page = await as("admin", "upload?kind=list");
  const rows = Array.from({ length: FLEET }, (_, at) => `host-${at},acme,widget,1.${at % 7}\n`);
  await choose(page, { "fleet.csv": `host,${HEADER}${rows.join("")}` });
  await press(page, "Upload");
  await page.getByText("is kept as 5,000 systems").waitFor({ timeout: 40_000 });
  const asked: URL[] = [];
  page.on("request", (request) => asked.push(new URL(request.url())));
  for (
    const [hash, text] of [
      ["overview", /and 4,999 more[^]*Every component was checked/],
      ["findings?view=system", "10,004 findings"],
      ["components", "5,002 components"],
      ["cves/CVE-2024-0001", "5,002 findings"],
      ["events", "page 1 of 101"],
      ["search?q=host", "Systems (5,000)"],
      ["systems", "5,002 systems"],
    ] as const
  ) {
    await go(page, hash);
    await sees(page, text);
  }
  const lists = asked.filter(({ pathname }) => /\/api\/v1\/(?!key|status|overview|cve\/)/.test(pathname));
  expect(lists.length).toBeGreaterThan(10);
  expect(lists.filter(({ searchParams }) => Number(searchParams.get("limit") ?? Infinity) > 50).map(String)).toEqual(
    [],
  );
  await follow(page, "Next");
  await sees(page, "page 2 of 101", "systems");
  const last = page.locator("tbody tr:last-child a").first();
  await last.scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  await last.click();
  await sees(page, "Inventories");
  expect(await page.evaluate(() => scrollY)).toBe(0);
  await page.goBack();
  await sees(page, "page 2 of 101");
  expect(top).toBeGreaterThan(500);
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(top);
}, 120_000);
