/** The documents that vendors and the formats' authors have published, and the formats' schemas. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readVex } from "../../src/triage/mod.ts";
import { cve, osvPackage, osvRecord } from "../support/advisories.ts";
import { DATA } from "../support/real_data.ts";
import { schemaFaults } from "../support/schemas.ts";
import { snapshotOf } from "../systems/support.ts";
import { vexSite } from "./support.ts";

const read = (name: string) => readFileSync(join(DATA, "vex", name));
const DOCUMENTS = readdirSync(join(DATA, "vex"), { recursive: true, encoding: "utf8" })
  .filter((name) => /\.(json|xml|gz)$/.test(name) && !/^schemas|\/bom(-\d)?\.json$/.test(name));

const LOG4J = "pkg:maven/org.apache.logging.log4j/log4j-core@2.14.0";
const CRYPTO = "pkg:golang/golang.org/x/crypto@v0.27.0";

async function realSite() {
  const flaw = (id, ecosystem, name, alias) =>
    osvRecord(id, [osvPackage(ecosystem, name, "introduced 0")], { aliases: [alias] });
  return await vexSite(
    await snapshotOf([
      flaw("GHSA-log4j", "Maven", "org.apache.logging.log4j:log4j-core", "CVE-2021-44228"),
      flaw("GO-2024-3321", "Go", "golang.org/x/crypto", "CVE-2024-45337"),
    ], { covered: ["Maven", "Go"] }),
  );
}

test("every document is read, says why a statement matched nothing, and hides nothing of another product", async () => {
  const site = await realSite();
  await site.keep("ours", [LOG4J, CRYPTO, "pkg:golang/github.com/k3s-io/kine@v0.13.0"]);
  expect(DOCUMENTS.length).toBe(53);
  for (const name of DOCUMENTS) {
    const { statements } = await site.importVex(read(name));
    expect(statements.filter(({ result, why }) => result === "unmatched" && why.length === 0), name).toEqual([]);
    expect(await site.importVex(read(name)), name).toMatchObject({ made: 0, ended: 0 });
  }
  expect([await site.triaged(), (await site.findings()).length]).toEqual([[], 2]);
});

test("a vendor's statement covers its own product, by the CVE among its aliases", async () => {
  const site = await realSite();
  await site.keep("db", [CRYPTO], { subject: { name: "github.com/k3s-io/kine" } });
  await site.keep("other", [CRYPTO]);
  await site.importVex(read("openvex/vendor/k3s-kine.openvex.json"));
  expect(await site.triaged()).toEqual(["db golang.org/x/crypto"]);
});

test.each([
  "cyclonedx/bom-examples/cisa-case-6/vex.json",
  "cyclonedx/bom-examples/cisa-case-7/vex.json",
  "csaf/oasis/2022-evd-uc-06-001.json",
])("%s gives each version of a product its own status", async (name) => {
  const site = await realSite();
  const serial = "cbb2cd68-2857-43b8-a10b-e8c03d277d18";
  for (const version of ["2.2", "2.4", "2.5", "3.0", "9"]) {
    await site.keep(version, [LOG4J], { subject: { name: "ABC", version, bomRef: "product-ABC", serial } });
  }
  await site.importVex(read(name));
  expect((await site.triaged()).map((row) => row.split(" ")[0])).toEqual(["2.2", "2.5"]);
});

test("XML gives the statements that JSON does", async () => {
  const [json, xml] = await Promise.all(
    ["json", "xml"].map((ending) => readVex(read(`cyclonedx/spec-vulnerability-1.6.${ending}`))),
  );
  const brief = ({ statements }) =>
    statements.map(({ ids, status, time, subjects }) => [ids[0], status, time, subjects]);
  expect(brief(xml)).toEqual(brief(json));
});

test.each([
  ["openvex", "openvex-0.2.0/openvex_json_schema.json"],
  ["cyclonedx", "cyclonedx-1.6/bom-1.6.schema.json"],
])("exported %s passes its schema", async (format, schema) => {
  const site = await vexSite();
  await site.keep("a b", ["pkg:npm/left@1.0.0", "pkg:npm/left@1.1.0"], { subject: { name: "a", purl: "pkg:oci/a" } });
  await site.importVex(read("openvex/vendor/ubuntu-USN-7372-1.openvex.json"));
  for (const status of ["not_affected", "false_positive", "accepted", "investigating"]) {
    for (
      const more of [{ justification: "other" }, { system: "a b", justification: "code_not_reachable" }, { tag: "é" }]
    ) {
      await site.decide({ id: cve(1), package: "left", status, expires: "2031-01-01", ...more });
    }
  }
  for (const system of [undefined, "a b"]) {
    const document = JSON.parse(JSON.stringify(await (await site.site.read()).vex({ format, system })));
    expect(schemaFaults(schema, document)).toEqual([]);
  }
});
