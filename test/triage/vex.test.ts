import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readVex } from "../../src/triage/mod.ts";
import { isInRange } from "../../src/triage/vex/vers.ts";
import { cve } from "../support/advisories.ts";
import { bytesOf, inside, openVex, vexSite } from "./support.ts";

const [LEFT, RIGHT] = ["pkg:npm/left@1.0.0", "pkg:npm/right@1.0.0"];
const SHOP = { name: "shop", version: "2.0", purl: "pkg:golang/example.com/acme/shop@v2.0.0" };
const SERIAL = "3e671687-395b-41f5-a30f-a58921a69b79";

async function twoProducts() {
  const site = await vexSite();
  await site.keep("a", [LEFT, RIGHT], { subject: { ...SHOP, serial: SERIAL } });
  await site.keep("b", [{ purl: LEFT, bom_refs: ["b-left"] }], { subject: { name: "ghcr.io/acme/blog:1.4" } });
  await site.keep("wiki@3", [LEFT]);
  return site;
}

test.each([
  ["pkg:golang/example.com/acme/shop", ["a left"]],
  ["pkg:golang/example.com/acme/shop@2.0.0", ["a left"]],
  ["pkg:golang/example.com/acme/shop@v2.1.0", []],
  ["pkg:golang/example.com/other/shop", []],
  ["pkg:oci/blog?repository_url=ghcr.io/acme/blog&tag=1.4", ["b left"]],
  ["pkg:oci/blog?repository_url=ghcr.io/other", []],
  ["pkg:oci/blog@sha256%3Aabc", []],
  ["ghcr.io/acme/blog:1.5", []],
  ["pkg:generic/Wiki@3", ["wiki@3 left"]],
  ["pkg:npm/right@1.0.0", []],
])("a statement about a library inside %s covers %j", async (product, expected) => {
  const site = await twoProducts();
  const { statements: [row] } = await site.importVex(openVex(inside(product, "pkg:npm/left")));
  expect(await site.triaged()).toEqual(expected);
  expect([row.findings, row.why.length]).toEqual([expected.length, 1 - expected.length]);
});

test("a statement about a package holds wherever it is, and one about a product for all its packages", async () => {
  const site = await twoProducts();
  await site.importVex(openVex({ vulnerability: "GHSA-right", products: [SHOP.purl], status: "fixed" }));
  expect(await site.triaged()).toEqual(["a right"]);
  await site.importVex(gzipSync(bytesOf(openVex({ products: [LEFT] }))));
  expect(await site.triaged()).toEqual(["a left", "a right", "b left", "wiki@3 left"]);
});

test("naming the system settles one unknown product, and neither several nor one that is known to be another", async () => {
  const site = await twoProducts();
  const unmatched = async (system, ...products) =>
    (await site.importVex(openVex(...products.map((each) => inside(each, LEFT))), system)).unmatched;
  expect(await unmatched("b", "pkg:generic/x", "pkg:generic/y")).toBe(2);
  expect(await unmatched("a", "pkg:golang/example.com/x")).toBe(1);
  expect(await unmatched("wiki@3", "wiki@4")).toBe(1);
  expect(await unmatched("B", "pkg:generic/x", "pkg:generic/x@1")).toBe(1);
  expect(await site.triaged()).toEqual(["b left"]);
});

test("a statement covers neither another part's copy, nor the product's next version", async () => {
  const site = await twoProducts();
  await site.keep("a", [LEFT], { part: "other" });
  const document = openVex(inside(SHOP.purl, LEFT), { ...inside(SHOP.purl, RIGHT), vulnerability: cve(2) });
  expect((await site.importVex(document)).statements[0].why[0]).toMatch(/Another part/);
  await site.keep("a", [RIGHT], { subject: SHOP });
  expect(await site.triaged()).toEqual(["a right"]);
  await site.keep("a", [RIGHT], { subject: { name: "shop", version: "2.1" } });
  expect(await site.triaged()).toEqual([]);
  expect(await site.events()).toContainEqual(expect.objectContaining({ because: "product_changed" }));
});

test("the latest statement wins in any order of import, and no import makes a second set", async () => {
  const statement = fc.record({
    status: fc.constantFrom("not_affected", "fixed", "affected", "under_investigation"),
    products: fc.constantFrom([LEFT], ["pkg:npm/left"]),
    vulnerability: fc.constantFrom(cve(1), "GHSA-left"),
    timestamp: fc.integer({ min: 1, max: 9 }).map((day) => `2029-01-0${day}T00:00:00Z`),
  });
  const statements = fc.uniqueArray(statement, { minLength: 1, maxLength: 5, selector: (each) => each.timestamp });
  await fc.assert(
    fc.asyncProperty(statements, async (all) => {
      const site = await vexSite();
      await site.keep("a", [LEFT]);
      for (const each of all) await site.importVex(openVex(each));
      expect(await site.importVex(openVex(...all))).toMatchObject({ made: 0, ended: 0 });
      const latest = all.reduce((a, b) => a.timestamp > b.timestamp ? a : b);
      expect(await site.triaged()).toEqual(["not_affected", "fixed"].includes(latest.status) ? ["a left"] : []);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("importing a document again does not revive a removed decision, and a later statement does", async () => {
  const { site, keep, importVex, triaged, world } = await vexSite();
  await keep("a", ["pkg:npm/left@1.0.0"]);
  const document = openVex(inside("pkg:npm/left@1.0.0"));
  await importVex(document);
  await site.endDecision(1, { name: "operator" });
  world.now += 86_400_000;
  for (const timestamp of [document.timestamp, undefined]) {
    const { statements } = await importVex({ ...document, timestamp });
    expect(statements).toMatchObject([{ result: "superseded", why: [expect.stringContaining("was removed")] }]);
  }
  expect(await triaged()).toEqual([]);
  await importVex({ ...document, timestamp: new Date(world.now).toISOString() });
  expect(await triaged()).toEqual(["a left"]);
});

test("an earlier statement does not overrule a person, and undated ones that disagree leave it open", async () => {
  const site = await twoProducts();
  await site.decide({ id: cve(1), package: "left", status: "investigating" });
  expect((await site.importVex(openVex({ products: [LEFT] }))).statements[0].result).toBe("superseded");
  const both = ["affected", "not_affected"].map((status) => ({ vulnerability: cve(2), products: [RIGHT], status }));
  for (const made of [1, 0]) {
    expect(await site.importVex({ ...openVex(...both), timestamp: undefined })).toMatchObject({ made });
    site.world.now += 1000;
  }
  expect(await site.triaged()).toEqual([]);
});

test.each([
  [`urn:cdx:${SERIAL}/1#${LEFT}`, ["a left"]],
  [`urn:cdx:${SERIAL}/1#${encodeURIComponent(LEFT)}`, ["a left"]],
  [`urn:cdx:${SERIAL.replace("3", "4")}/1#${LEFT}`, []],
  ["b-left", ["b left"]],
  [LEFT, []],
])("CycloneDX's reference %s covers %j", async (ref, expected) => {
  const site = await twoProducts();
  await site.importVex(`<bom xmlns="http://cyclonedx.org/schema/bom/1.6"><vulnerabilities><vulnerability>
    <id>${cve(1)}</id><analysis><state>false_positive</state></analysis>
    <affects><target><ref>${ref}</ref></target></affects></vulnerability></vulnerabilities></bom>`);
  expect(await site.triaged()).toEqual(expected);
});

test("CSAF's relationships and version ranges say where a statement holds", async () => {
  const site = await twoProducts();
  const range = (name) => ({ category: "product_version_range", name, product: { product_id: name, name } });
  const ranges = ["vers:generic/>=1|<3", "vers:generic/>=3"];
  await site.importVex({
    document: {},
    product_tree: {
      branches: [{ category: "product_name", name: "Wiki", branches: ranges.map(range) }],
      full_product_names: [{ product_id: "left", name: "left", product_identification_helper: { purl: LEFT } }],
      relationships: ranges.map((id, place) => ({
        product_reference: "left",
        relates_to_product_reference: id,
        full_product_name: { product_id: `in-${place}` },
      })),
    },
    vulnerabilities: [{
      cve: cve(1),
      product_status: { known_affected: ["in-0"], known_not_affected: ["in-1"] },
      flags: [{ label: "component_not_present", product_ids: ["in-1"] }],
    }],
  });
  expect(await site.findings({ state: "triaged" }))
    .toMatchObject([{ system: "wiki@3", decision: { justification: "component_not_present" } }]);
});

test("a range holds the versions between its bounds, and none that can't be read", () => {
  const number = fc.nat(30);
  fc.assert(
    fc.property(number, number, number, (low, width, own) => {
      const high = low + width + 1;
      expect(isInRange(`1.${own}.0`, `vers:npm/<1.${high}.0|>=1.${low}.0`)).toBe(own >= low && own < high);
      expect(isInRange(`1.${own}`, `vers:generic/<=1.${low}|>1.${high}`)).toBe(own <= low || own > high);
    }),
    { seed: 1 },
  );
  expect([isInRange("main", "vers:npm/<2.0.0"), isInRange("1", "all but 2")]).toEqual([false, false]);
});

test.each(["openvex", "cyclonedx"])("%s reads back to the same decisions, here and at another site", async (format) => {
  const site = await twoProducts();
  await site.importVex(openVex({ ...inside(SHOP.purl, RIGHT), vulnerability: cve(2), status: "fixed" }));
  for (
    const request of [
      { package: "left", version: "1.0.0", status: "investigating" },
      { package: "left", justification: "our own label" },
      { package: "pkg:npm/left", system: "wiki@3", status: "false_positive" },
      { package: "a b&c", tag: "d=e", status: "accepted", expires: "2031-01-01", reason: "<b>\nLater" },
    ]
  ) await site.decide({ id: cve(1), ...request });
  const document = await (await site.site.read()).vex({ format });
  expect(await site.importVex(document)).toMatchObject({ made: 0, ended: 0, unmatched: 0 });
  const other = await vexSite();
  await other.importVex(document);
  expect(await other.decisions()).toEqual(await site.decisions());
  other.world.now = Date.UTC(2032, 0);
  expect((await other.importVex(document)).statements.at(-1).why).toEqual(["The decision has lapsed: expired."]);
});

test.each([
  ["name,version", /not OpenVEX/],
  [`{"statements": [`, /not valid JSON/],
  [{ bomFormat: "CycloneDX" }, /no VEX statement/],
  [openVex({ status: "fine" }), /statements\[0\]\.status/],
  [openVex({ timestamp: "yesterday" }), /"yesterday"/],
  [openVex({ products: Array(400).fill("a"), subcomponents: Array(400).fill("b") }), /over 100000/],
  [`<!DOCTYPE bom [<!ENTITY a "b">]><bom/>`, /entities/],
  [gzipSync(Buffer.alloc(33 << 20)), /over 32 MiB/],
  [gzipSync("{}").subarray(0, 12), /unpacked/],
])("a faulty document is refused with its cause: %#", async (document, message) => {
  await expect(readVex(bytesOf(document))).rejects.toMatchObject({
    code: "invalid_vex",
    message: expect.stringMatching(message),
  });
});
