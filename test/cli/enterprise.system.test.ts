/** What distributions say of unfixed flaws, module streams and ends of life, through the commands. */
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { MAX_COMPONENTS } from "../../src/model/mod.ts";
import { writeFiles } from "../support/fixtures.ts";
import { run, start, tempDir } from "../support/program.ts";
import { DATA } from "../support/real_data.ts";

const product = (id: string) => ({ product_id: id, name: id });
const SLES = "SUSE Linux Enterprise Server 15 SP6";
const sbom = (...components: object[]) => ({ bomFormat: "CycloneDX", specVersion: "1.5", components });
const postgres = (module: string) => ({
  name: "postgresql-server",
  purl: "pkg:rpm/redhat/postgresql-server@12.14-1.module%2Bel8.7.0%2B1?distro=rhel-8.7",
  properties: [{ name: "syft:metadata:modularityLabel", value: `${module}:8070020230227142544:bd1311ed` }],
});
const filler = Array.from({ length: MAX_COMPONENTS }, (_, at) => `debian 10,tool${at},1.0-1`);

const files = writeFiles({
  // No real sample of SUSE's has an open flaw.
  "suse.json": {
    document: {
      csaf_version: "2.0",
      publisher: { namespace: "https://www.suse.com" },
      tracking: { id: "CVE-2030-0001" },
    },
    product_tree: {
      full_product_names: [SLES, "gadget"].map(product),
      relationships: [
        { full_product_name: product("both"), product_reference: "gadget", relates_to_product_reference: SLES },
      ],
    },
    vulnerabilities: [{
      cve: "CVE-2030-0001",
      product_status: { known_affected: ["both"] },
      remediations: [{
        category: "no_fix_planned",
        details: "There is no fix planned for these products.",
        product_ids: ["both"],
      }],
      threats: [{ category: "impact", details: "important" }],
    }],
  },
  "open.csv": "vendor,product,version\ndebian 11,atomicparsley,0.9.6-2\nrhel 8,compat-libtiff3,3.9.4-13.el8\n" +
    "sles 15.6,gadget,1.0-150600.1.1\n",
  "12.json": sbom(postgres("postgresql:12")),
  "13.json": sbom(postgres("postgresql:13")),
  "long.csv": ["vendor,product,version", "Python,Python,2.7.18", ...filler, "PHP,PHP,5.6.40"].join("\n"),
});
const home = tempDir();
const data = join(home, "data");
const scan = async (file: string, ...args: string[]) =>
  (await run(["scan", join(files, file), "--data", data, ...args])).stdout;

beforeAll(async () => {
  const sources = ["debian", "redhat/csaf-vex.tar.gz", "redhat/RedHat.zip", "eol/products-full-2025-08-27.json.gz"]
    .map((path) => join(DATA, "advisories", path));
  const snapshot = join(home, "snapshot.zip");
  await run(["snapshot", "keygen", "--out", home]);
  await run([
    "snapshot",
    "build",
    ...sources,
    join(files, "suse.json"),
    "--key",
    join(home, "signing.key"),
    "--out",
    snapshot,
  ]);
  await run(["trust", "add", join(home, "signing.pub"), "--data", data]);
  expect((await run(["snapshot", "import", snapshot, "--data", data])).status).toBe(0);
}, 120_000);

const WORDS = ["no-dsa", "will not fix", "no fix planned", "important"];

test.each(["table", "json", "csv", "sarif", "html"])("the %s report says why a flaw has no fix", async (format) => {
  const report = await scan("open.csv", "--format", format);
  for (const words of WORDS) expect(report).toContain(words);
});

test("so do a kept system's findings", async () => {
  await run(["scan", join(files, "open.csv"), "--system", "plant", "--data", data]);
  for (const format of ["table", "json", "csv"]) {
    const { stdout } = await run(["findings", "--data", data, "--format", format]);
    for (const words of WORDS) expect(stdout, format).toContain(words);
  }
});

test("an SBOM's module stream picks the fix", async () => {
  const fixOf = async (file: string) =>
    JSON.parse(await scan(file, "--format", "json")).results.find(({ cve_id }) => cve_id === "CVE-2023-2454")
      .patched_in;
  expect(await Promise.all(["12.json", "13.json"].map(fixOf)))
    .toEqual([expect.stringMatching(/^(0:)?12\.15-/), expect.stringMatching(/^(0:)?13\.11-/)]);
});

test("ends of life from every batch reach the report of a scan on a server, each once", async () => {
  const { key } = JSON.parse((await run(["key", "create", "--plan", "pro", "--data", data, "--json"])).stdout);
  const server = await start(["serve", "--data", data, "--listen", "127.0.0.1:0"]);
  const { stdout, status } = await run(
    [
      "scan",
      join(files, "long.csv"),
      "--server",
      server.url,
      "--format",
      "json",
      "--fail-on",
      "eol",
      "--allow-unchecked",
    ],
    { env: { REDOUBT_API_KEY: key } },
  );
  await server.stop();
  expect(JSON.parse(stdout).end_of_life.map(({ product, cycle }) => `${product} ${cycle}`).sort())
    .toEqual(["Debian 10", "PHP 5.6", "Python 2.7"]);
  expect(status).toBe(2);
}, 60_000);
