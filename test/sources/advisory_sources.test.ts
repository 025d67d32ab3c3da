// What every source of advisories owes: its terms, its place in updates, and a clear answer to damage.
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { describe, expect, test } from "vitest";
import { diffSnapshots } from "../../src/builder/mod.ts";
import { publicCatalogue } from "../../src/sources/fetch/mod.ts";
import { requireNoLoss } from "../../src/store/shrink.ts";
import { cve, osvPackage, osvRecord } from "../support/advisories.ts";
import { buildDataset } from "../support/dataset.ts";
import { nvdCve, nvdFeed, writeFiles } from "../support/fixtures.ts";
import { run, tempDir } from "../support/program.ts";
import { csafFile, cvrfFile, lifecycleFile } from "../support/publishers.ts";
import { release } from "../support/releases.ts";
import { webServer } from "../support/web.ts";

/** In a list of records' numbers, one that is unusable. */
const BAD = 0;
const NVD = { "nvd.json": nvdFeed([nvdCve(cve(9999))]) };
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const cutOff = (content) => content.slice(0, Math.floor(content.length * 0.8));

async function tarball(entries: [name: string, content: string][]) {
  const archive = pack();
  for (const [name, content] of entries) archive.entry({ name }, content);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

/** One file for each record. The bad one is the first, cut short. */
const archiveOf = (record, folder = "") => (numbers: number[]) =>
  tarball(numbers.map((number) => {
    const json = JSON.stringify(record(number || 1));
    return [`${folder}record-${number}.json`, number === BAD ? json.slice(0, -2) : json];
  }));

const osv = (prefix: string, ecosystem: string, events = "introduced 0, fixed 1.0-2") => (number: number) =>
  osvRecord(`${prefix}-2024-${1000 + number}`, [osvPackage(ecosystem, "pump", events)]);

const csaf = (namespace: string) => (number: number) => {
  const advisory = csafFile(number, "Acme", ["Pump|<2.0"]);
  advisory.document.publisher.namespace = namespace;
  return advisory;
};

const vex = (namespace: string, name: string, cpe?: string) => (number: number) => ({
  document: { csaf_version: "2.0", publisher: { namespace }, tracking: { id: cve(number) } },
  product_tree: {
    full_product_names: [
      { product_id: "os", name, product_identification_helper: { cpe } },
      { product_id: "pump", name: "pump" },
    ],
    relationships: [{
      category: "default_component_of",
      product_reference: "pump",
      relates_to_product_reference: "os",
      full_product_name: { product_id: "os:pump", name: "pump" },
    }],
  },
  vulnerabilities: [{ cve: cve(number), product_status: { known_affected: ["os:pump"] } }],
});
const redHatVex = vex("https://www.redhat.com", "RHEL 9", "cpe:/o:redhat:enterprise_linux:9");
const suseVex = vex("https://www.suse.com/", "SUSE Linux Enterprise Server 15 SP5");

const byNumber = (numbers: number[], entry) => Object.fromEntries(numbers.map(entry));
const cvrf = (numbers) =>
  cvrfFile("2024-Mar", byNumber(numbers, (number) => [number, ["Windows Server 2019|5000001|10.0.17763.5"]]));
const lifecycles = (numbers) =>
  JSON.stringify(lifecycleFile(numbers.map((n) => ({ name: `p${n}`, label: "Pump", cycles: n ? ["1|true"] : [] }))));
const tracker = (numbers) =>
  JSON.stringify(byNumber(numbers, (number) => [
    `pump${number}`,
    number === BAD ? "lost" : { [cve(number)]: { releases: { bookworm: { status: "open" } } } },
  ]));

/** `table` is one that its records fill. `download` is the end of its URL in the catalogue. */
const SOURCES = [
  { id: "msrc", licence: "None stated", credit: "Microsoft", days: 40, file: cvrf },
  { id: "cisa-csaf", licence: "TLP:WHITE", credit: "CISA", file: archiveOf(csaf("https://www.cisa.gov/")) },
  { id: "csaf", licence: "each advisory", credit: "publisher", days: null, file: archiveOf(csaf("https://a.example")) },
  { id: "endoflife", licence: "MIT", credit: "endoflife.date", days: 180, file: lifecycles, table: "lifecycle" },
  { id: "debian-tracker", licence: "None stated", credit: "Debian", file: tracker, download: "/data/json" },
  { id: "redhat-vex", licence: "CC-BY-4.0", credit: "Red Hat", file: archiveOf(redHatVex), download: "/1.tar.zst" },
  { id: "suse-vex", licence: "CC-BY-4.0", credit: "SUSE", file: archiveOf(suseVex), download: "/csaf-vex.tar.bz2" },
  {
    id: "suse",
    licence: "CC-BY-4.0",
    credit: "SUSE",
    file: archiveOf(osv("SUSE-SU", "SUSE:Linux Enterprise Server 15")),
    download: "/osv.tar.bz2",
  },
  {
    id: "openssf-malicious",
    licence: "Apache-2.0",
    credit: "OpenSSF",
    file: archiveOf(osv("MAL", "npm", "introduced 0"), "malicious-packages-0123abc/osv/malicious/npm/pump/"),
    download: "/ossf/malicious-packages/archive/HEAD.tar.gz",
  },
];

describe.each(SOURCES)("$id", ({ id, licence, credit, days = 30, file, table = "affected" }) => {
  const holding = async (numbers: number[]) => ({ ...NVD, download: await file(numbers) });

  test("has its terms in the manifest, and is in a delta, a diff and the shrink guard", async () => {
    const few = await release(1, { files: await holding([1]) });
    const many = await release(2, { base: few, files: await holding(upTo(20)) });
    expect(many.manifest.sources.find((source) => source.id === id)).toMatchObject({
      records: 20,
      licence: expect.stringContaining(licence),
      credit: expect.stringContaining(credit),
      max_age_days: days,
    });

    const diff = await diffSnapshots(few.full, many.delta, { workDir: tempDir(), onChange() {} });
    expect(diff.tables[table]).toEqual({ added: 19, removed: 0, changed: 0 });
    expect(diff.sources).toMatchObject([{ id, from: { records: 1 }, to: { records: 20 } }]);

    expect(() => requireNoLoss(many.manifest, few.manifest)).not.toThrow();
    expect(() => requireNoLoss(few.manifest, many.manifest)).toThrow(`the source "${id}" (20 to 1)`);
  });

  test("one bad record is reported, and the others are kept", async () => {
    const { manifest, report } = await release(1, { files: await holding([1, BAD, 2]) });
    expect(report.sources.find((source) => source.id === id).records).toBe(2);
    expect(report.sources.flatMap(({ skipped }) => skipped)).toMatchObject([{ count: 1 }]);
    expect(manifest.coverage.unreadable).toMatchObject([{ source: id, records: 1 }]);
  });

  test("a cut-off download fails the build", async () => {
    await expect(buildDataset({ ...NVD, download: cutOff(await file(upTo(20))) })).rejects.toThrow(/read ".*download/);
  });
});

test.each([
  ["a CSAF advisory", csaf("https://a.example")],
  ["Red Hat's VEX", redHatVex],
  ["SUSE's VEX", suseVex],
])("%s that is a file of its own fails the build if it is cut off", async (_, record) => {
  await expect(buildDataset({ ...NVD, "a.json": JSON.stringify(record(1)).slice(0, -9) })).rejects.toThrow("a.json");
});

test("a compressed record that is cut off long after its start fails the build", async () => {
  const record = { ...osv("MAL", "npm")(1), details: upTo(400_000).join() };
  const cut = cutOff(gzipSync(Buffer.from(JSON.stringify(record))));
  await expect(buildDataset({ ...NVD, "a.json.gz": cut })).rejects.toThrow('a.json.gz": it is truncated');
});

// Files are known by their content, so gzip stands in for the compressions that Node cannot write.
test("the catalogue's own paths and patterns fetch the distributions' and OpenSSF's files", async () => {
  const wanted = SOURCES.filter(({ download }) => download);
  const bodies = {
    "/archive_latest.txt": "1.tar.zst\n",
    "/APKINDEX.tar.gz": await tarball([["DESCRIPTION", "v3"], ["APKINDEX", "C:Q1a=\nP:libpump\no:pump\n\n"]]),
  };
  for (const { download, file } of wanted) bodies[download] = await file([1, 2]);
  const { url } = await webServer(({ url }, response) => {
    const body = !url.includes("/v3.24/") && Object.entries(bodies).find(([end]) => url.endsWith(end))?.[1];
    response.writeHead(body ? 200 : 404).end(body || undefined);
  });
  const ids = [...wanted.map(({ id }) => id), "alpine-packages"];
  const sources = publicCatalogue().sources.filter(({ id }) => ids.includes(id.replace(/^osv-/, "")));
  for (const source of sources) {
    source.enabled = true;
    for (const file of source.files) file.url = file.url.replace(/^https:\/\/[^/]+/, url);
  }
  const [catalogue, out] = [join(writeFiles({ catalogue: { format: 1, sources } }), "catalogue"), tempDir()];
  const fetched = await run(["snapshot", "fetch", "--catalogue", catalogue, "--out", out], { env: { no_proxy: "*" } });
  expect(fetched).toMatchObject({ status: 0 });

  const { report } = await buildDataset({}, { paths: [out] });
  expect(Object.fromEntries(report.sources.map(({ id, records }) => [id, records])))
    .toEqual({ ...Object.fromEntries(wanted.map(({ id }) => [id, 2])), "alpine-packages": 1 });
  expect(report.warnings).toEqual([]);
}, 60_000);
