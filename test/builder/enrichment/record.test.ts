import { Buffer } from "node:buffer";
import { describe, expect, test } from "vitest";
import { stanceOf } from "../../../src/builder/enrichment/fix_wording.ts";
import { VENDOR_TABLE } from "../../../src/builder/enrichment/vendor_table.ts";
import { buildDataset } from "../../support/dataset.ts";
import { cpeMatch, cve5Record, kevCatalogue, nvdCve, nvdFeed, type NvdOptions } from "../../support/fixtures.ts";

const ID = "CVE-2024-1001";

const nvd = (options: NvdOptions) => ({ "nvd.json": nvdFeed([nvdCve(ID, options)]) });
const cpes = (...names: string[]) => names.map((name) => cpeMatch(name));
const cna = (container: object) => ({ "cna.json": cve5Record(ID, { cna: container }) });
const link = (tag: string) => [{ url: "https://example.org/a", tags: [tag] }];
const solution = (value: string) => cna({ solutions: [{ lang: "en", value }] });
const product = (vendor: string, name: string, ...versions: object[]) => ({
  vendor,
  product: name,
  versions: versions.map((version) => ({ status: "affected", ...version })),
});
const advisory = (ecosystem: string, name: string, fixed: string) => ({
  "osv.json": {
    id: "GHSA-2222-3333-4444",
    modified: "2024-02-01T00:00:00Z",
    aliases: [ID],
    details: "A flaw.",
    affected: [{
      package: { ecosystem, name },
      ranges: [{ type: "ECOSYSTEM", events: [{ introduced: "0" }, { fixed }] }],
    }],
  },
});

describe("vendor", () => {
  test.each([
    ["CPE's name made into words", nvd({ matches: cpes("little_shop:cart:1.0") }), "Little Shop"],
    ["the profile's name", nvd({ matches: cpes("paloaltonetworks:pan-os:1.0") }), "Palo Alto Networks"],
    ["not a distributor", nvd({ matches: cpes("debian:debian_linux:12.0", "acme:widget:1.0") }), "Acme"],
    [
      "the one that the description names",
      nvd({ description: "Gadget, as used in Widget, leaks.", matches: cpes("acme:widget:1", "globex:gadget:1") }),
      "Globex",
    ],
    [
      "a CNA's spelling",
      {
        ...nvd({ matches: cpes("wpshop:cart:1.0") }),
        ...cna({ affected: [product("WPShop", "Cart", { version: "1.0" })] }),
      },
      "WPShop",
    ],
    ["KEV's, for want of another", { ...nvd({}), "kev.json": kevCatalogue([ID]) }, "Acme"],
    ["a Maven group's known owner", advisory("Maven", "org.apache.commons:commons-text", "1.2"), "Apache"],
    ["the project, for want of a vendor", advisory("npm", "left-pad", "1.2.0"), "left-pad"],
  ])("is %s", async (_name, files, vendor) => {
    expect((await buildDataset(files)).cve(ID).vendor).toBe(vendor);
  });

  test("a placeholder leaves it pending", async () => {
    const { cve } = await buildDataset(cna({ affected: [product("n/a", "n/a", { version: "n/a" })] }));
    expect(cve(ID)).toMatchObject({ vendor: "", affected_version: "", website: "", logo_base64: "" });
    expect(cve(ID).pending_fields).toEqual(expect.arrayContaining(["vendor", "affected_version"]));
  });

  test("the filter finds each vulnerable vendor in each spelling, and no platform", async () => {
    const { list } = await buildDataset({
      ...nvd({ matches: [...cpes("acme:widget:1"), cpeMatch("globex:os", { vulnerable: false })] }),
      ...cna({ affected: [product("Red Hat, Inc.", "Linux", { version: "9" })] }),
    });
    const names = ["acme", "red hat, inc.", "Red-Hat", "redhat", "globex"];
    expect(names.map((vendor) => list({ vendor }).total)).toEqual([1, 1, 1, 1, 0]);
  });

  test("every vendor of the table gets its profile and a small PNG, the same on each build", async () => {
    const id = (at: number) => `CVE-2024-${2000 + at}`;
    const records = VENDOR_TABLE.map(([vendor], at) => [
      `${at}.json`,
      cve5Record(id(at), { cna: { affected: [product(vendor, "Thing", { version: "1" })] } }),
    ]);
    const [first, second] = [
      await buildDataset(Object.fromEntries(records)),
      await buildDataset(Object.fromEntries(records.slice(-9))),
    ];
    for (const [at, [vendor, host, origin_country, icon]] of VENDOR_TABLE.entries()) {
      const record = first.cve(id(at));
      expect(record).toMatchObject({ vendor, website: `https://${host}/`, origin_country });
      const png = Buffer.from(record.logo_base64.replace("data:image/png;base64,", ""), "base64");
      expect([vendor, png.toString("latin1", 1, 4)]).toEqual([vendor, icon ? "PNG" : ""]);
      expect(png.length).toBeLessThan(2048);
      if (at >= records.length - 9) expect(second.cve(id(at)).logo_base64).toBe(record.logo_base64);
    }
  });
});

describe("affected_version", () => {
  const range = (versionStartIncluding: string, versionEndExcluding: string) =>
    cpeMatch("acme:big_widget", { versionStartIncluding, versionEndExcluding });

  test.each([
    [nvd({ matches: [range("1.0", "1.4"), range("2.0", "2.1")] }), "big widget >= 1.0, < 1.4 | >= 2.0, < 2.1"],
    [nvd({ matches: cpes("acme:widget:1.0", "acme:gadget:2.0") }), "widget 1.0; gadget 2.0"],
    [
      nvd({ matches: cpes(...[9, 10, 2, 3, 4, 5].map((n) => `acme:widget:1.${n}`)) }),
      "widget 6 versions from 1.2 to 1.10",
    ],
    [
      nvd({
        matches: [
          ...cpes("acme:widget:1.0", "acme:widget:5.0"),
          cpeMatch("acme:widget", { versionEndIncluding: "4.2" }),
        ],
      }),
      "widget <= 4.2 | 5.0",
    ],
    [nvd({ matches: cpes("acme:widget") }), "widget all versions"],
    [{ ...nvd({ matches: cpes("acme:widget") }), ...advisory("PyPI", "widget", "3.1") }, "widget < 3.1"],
  ])("case %# is readable", async (files, expected) => {
    expect((await buildDataset(files)).cve(ID).affected_version).toBe(expected);
  });

  test("releases and spellings that say the same are named once", async () => {
    const files = advisory("Debian:11", "widget", "1.0-2");
    files["osv.json"].affected.push(...advisory("Debian:12", "widget", "1.0-2")["osv.json"].affected);
    expect((await buildDataset(files)).cve(ID).affected_version).toBe("widget (Debian 11, 12) < 1.0-2");
    const spellings = ["Big Widget", "big_widget"].map((name) => product("Acme", name, { version: "1.0" }));
    expect((await buildDataset(cna({ affected: spellings }))).cve(ID).affected_version).toBe("Big Widget 1.0");
  });

  test("5,000 entries stay short, and what is left out is counted", async () => {
    const matches = Array.from({ length: 5000 }, (_, n) => cpeMatch(`acme:model_${n % 500}:1.${n}`));
    const { affected_version } = (await buildDataset(nvd({ matches }))).cve(ID);
    expect(affected_version.length).toBeLessThan(330);
    const [, left] = /; and (\d+) more products$/.exec(affected_version)!;
    expect(affected_version.match(/model /g)!.length + Number(left)).toBe(500);
  });
});

describe("patch_status", () => {
  const [PATCHED, REVIEW, UNKNOWN] = ["PATCHED / FIX AVAILABLE", "PATCH UNDER REVIEW", "UNKNOWN / UNPATCHED"];

  test.each([
    [nvd({ matches: [cpeMatch("acme:widget", { versionEndExcluding: "2.0" })] }), PATCHED, "Fixed in widget 2.0."],
    [advisory("Debian:12", "widget", "1.0-2"), PATCHED, "Fixed in widget (Debian 12) 1.0-2."],
    [nvd({ references: link("Patch") }), PATCHED, "Patch: https://example.org/a"],
    [solution("Update to\n2.0.\u001b\u202e"), PATCHED, "Update to 2.0."],
    [solution("A fix is planned for May."), REVIEW, "A fix is planned for May."],
    [
      nvd({ vulnStatus: "Awaiting Analysis", references: link("Vendor Advisory") }),
      REVIEW,
      "Advisory: https://example.org/a",
    ],
    [nvd({ references: link("Vendor Advisory") }), UNKNOWN, "Advisory: https://example.org/a"],
    [nvd({ matches: [cpeMatch("acme:widget", { versionEndIncluding: "2.0" })] }), UNKNOWN, ""],
    [
      cna({ affected: [product("Acme", "Widget", { version: "1.0", lessThan: "1.*", versionType: "semver" })] }),
      UNKNOWN,
      "",
    ],
    [
      nvd({ description: "XSS in Acme Widget before 2.0(1) patch 2 allows theft." }),
      PATCHED,
      'The description names the fix: "Acme Widget before 2.0(1) patch 2".',
    ],
    [
      nvd({ description: "A leak. This issue is fixed in Widget 17.1." }),
      PATCHED,
      'The description names the fix: "fixed in Widget 17.1".',
    ],
    [
      nvd({ description: "Widget 1.0, when run on PHP before 5.3, allows XSS. It has not been fixed in 1.1." }),
      UNKNOWN,
      "",
    ],
    [
      nvd({ matches: [cpeMatch("acme:widget:1.0"), cpeMatch("globex:router", { versionEndExcluding: "7.1" })] }),
      UNKNOWN,
      "",
    ],
    [
      nvd({ matches: [cpeMatch("acme:widget:2.0"), cpeMatch("acme:widget", { versionEndExcluding: "2.0" })] }),
      UNKNOWN,
      "",
    ],
    [
      nvd({
        matches: cpes("acme:widget:1.0"),
        references: [...link("Patch"), { url: "https://acme.example/fix", tags: ["Patch"] }],
      }),
      PATCHED,
      "Patch: https://acme.example/fix",
    ],
    [solution("No patched version is available."), UNKNOWN, "No patched version is available."],
  ])("case %# has its status and guidance", async (files, patch_status, patch_details) => {
    const has_patch = patch_status === PATCHED;
    expect((await buildDataset(files)).cve(ID)).toMatchObject({ patch_status, patch_details, has_patch });
  });

  test.each([
    ["Upgrade Widget 2.6 to version 2.6.4.", "announced"],
    ["Acme has released Widget 10.6.0 to address this.", "announced"],
    ["This is fixed in 3.1. Version 2 will be fixed in June.", "announced"],
    ["Use 4.2 or later.", "announced"],
    ["There is no fix yet. We are working on a patch.", "promised"],
    ["This will be fixed in a future release.", "promised"],
    ["No fix is planned.", "denied"],
    ["No further firmware updates will be provided.", "denied"],
    ["This has not been patched.", "denied"],
    ["The product is end of life. Upgrade to another model.", "denied"],
    ["Contact the vendor.", "silent"],
  ])("in %j a fix is %s", (text, stance) => expect(stanceOf(text)).toBe(stance));
});
