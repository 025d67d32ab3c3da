import { expect, test } from "vitest";
import { Payload } from "../../../src/snapshot/mod.ts";
import { asFiles, cve, osvPackage, osvRecord } from "../../support/advisories.ts";
import { buildDataset } from "../../support/dataset.ts";
import { cpeMatch, kevCatalogue, nvdCve, nvdFeed } from "../../support/fixtures.ts";

async function rowsOf(files) {
  using payload = new Payload((await buildDataset(files)).payloadFile);
  const table = (name) => Object.fromEntries([...payload.rows(name)].map(([key, json]) => [key, JSON.parse(json)]));
  return { affected: table("affected"), naming: table("naming"), digest: table("cve")[cve(1)].ranges_digest };
}

const feed = (matches: object[]) => ({ "nvd.json": nvdFeed([nvdCve(cve(1), { matches })]) });
const advisory = (events: string, versions: string[]) =>
  asFiles([osvRecord("GHSA-1", [osvPackage("PyPI", "My_Lib", events, { versions })], { aliases: [cve(1)] })]);

test("rows and the digest don't depend on the order of a record's entries", async () => {
  const matches = ["a:b:2.0", "a:c:1.0", "a:b:-", "a:b:1.0:sp1", "a:b:2.0"].map((name) => cpeMatch(name));
  const rows = await rowsOf(feed(matches));
  expect(rows.affected[`maker|a|b|${cve(1)}`]).toEqual([{ source: "nvd", versions: ["1.0:sp1", "2.0"] }]);
  expect(await rowsOf(feed(matches.toReversed()))).toEqual(rows);
});

test("the digest moves with an advisory's ranges, and not with a version that they already hold", async () => {
  const first = await rowsOf(advisory("introduced 0, fixed 2.0", ["1.0"]));
  expect(first.affected).toEqual({
    "PyPI|my-lib|GHSA-1": [{ source: "osv", ranges: [{ fixed: "2.0" }], cves: [cve(1)] }],
  });
  expect((await rowsOf(advisory("introduced 0, fixed 2.0", ["1.0", "1.1"]))).digest).toBe(first.digest);
  expect((await rowsOf(advisory("introduced 0, fixed 2.1", ["1.0"]))).digest).not.toBe(first.digest);
});

test("a snapshot that names no versions has no product index", async () => {
  const { dataset } = await buildDataset({ "kev.json": kevCatalogue([cve(1)]) });
  expect(dataset.products).toBeUndefined();
});

test.each([
  [{ vendor: "debian", product: "a", fixed: "1.0-1" }, /names no release/],
  [{ vendor: "npm", product: "a", fixed: "next" }, /"next" is not a semver version/],
])("an overlay's range %j that could never match stops the build", async (entry, message) => {
  const overlay = { redoubt_overlay: 1, records: [{ cve_id: cve(1), description: "Ours.", affected: [entry] }] };
  await expect(buildDataset({ "overlay.json": overlay })).rejects.toThrow(message);
});
