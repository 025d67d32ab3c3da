// The built-in catalogue's own names and patterns, with each URL replaced by a real sample on a loopback server.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { writeKeyPair } from "../../../src/snapshot/mod.ts";
import { publicCatalogue } from "../../../src/sources/fetch/mod.ts";
import { nameOf } from "../../../src/sources/fetch/series.ts";
import { writeFiles } from "../../support/fixtures.ts";
import { run, tempDir } from "../../support/program.ts";
import { csafFile } from "../../support/publishers.ts";
import { DATA } from "../../support/real_data.ts";
import { KEY } from "../../support/releases.ts";
import { sendFile, webServer } from "../../support/web.ts";

const SAMPLES = {
  "nvd": "upstream/nvd/nvdcve-2.0-modified-2023-12-11.json.gz",
  "cve-list": "upstream/cve5/cvelistV5-sample.zip",
  "kev": "upstream/kev/known_exploited_vulnerabilities-2026-08-07.json",
  "osv-nuget": "upstream/osv/NuGet.zip",
  "nuclei": "upstream/nuclei/cves.json",
  "sigma": "upstream/sigma/sigma-cve-rules.zip",
  "elastic": "upstream/elastic/elastic-cve-rules.zip",
  "yara": "upstream/yara/signature-base-cve-rules.zip",
  "wazuh": "upstream/wazuh/wazuh-cve-rules.zip",
  "attack": "upstream/attack/AttackToCveMappings.csv",
  "dshield": "threat-ip/dshield/block.txt",
  "spamhaus_drop": "threat-ip/spamhaus/drop_v4.json",
  "feodo": "threat-ip/abuse-ch/feodo-ipblocklist.csv",
  "urlhaus": "threat-ip/abuse-ch/urlhaus-online-excerpt.csv",
  "c2intelfeeds": "threat-ip/c2intelfeeds/IPC2s-30day.csv",
  "phishing_database": "threat-ip/phishing/phishing-IPs-ACTIVE.txt",
  "tor_exits": "threat-ip/tor/exit-addresses",
  "x4b_vpn": "threat-ip/vpn/ipv6.txt",
  "misp_googlebot": "threat-ip/known-good/googlebot.json",
};

/** As GitHub packs a repository: under one top folder, and with more than its data. */
async function asRepository(zip) {
  const archive = pack();
  for (const [name, content] of Object.entries({ ...unzipSync(zip), "scripts/test.py": [] })) {
    archive.entry({ name: `repository-0123abc/${name}` }, Buffer.from(content));
  }
  archive.finalize();
  return gzipSync(await buffer(archive));
}

test("real files pass through fetch into a snapshot that credits each source once", async () => {
  const served = {};
  const { url } = await webServer((request, response) => sendFile(request, response, served[request.url]));
  const sources = publicCatalogue().sources.filter(({ id }) => id in SAMPLES);
  for (const source of sources) {
    const [file, sample] = [source.files.at(-1), readFileSync(join(DATA, SAMPLES[source.id]))];
    served[`/${source.id}`] = file.keep ? await asRepository(sample) : sample;
    source.files = [{ ...file, url: `${url}/${source.id}`, name: nameOf(file) }];
  }
  const [catalogue, out] = [join(writeFiles({ catalogue: { format: 1, sources } }), "catalogue"), tempDir()];
  const options = ["--catalogue", catalogue, "--out", out, "--allow-restrictive", "--json"];
  const fetched = JSON.parse((await run(["snapshot", "fetch", ...options], { env: { no_proxy: "*" } })).stdout);
  expect(Object.fromEntries(fetched.sources.map(({ id, failures }) => [id, failures])))
    .toEqual(Object.fromEntries(Object.keys(SAMPLES).map((id) => [id, []])));

  const { secretFile } = await writeKeyPair(tempDir(), KEY);
  const built = JSON.parse(
    (await run(["snapshot", "build", out, "--key", secretFile, "--out", tempDir(), "--json"])).stdout,
  );
  const terms = ({ id, licence, credit }) => ({ id, licence, credit });
  expect(built.sources.filter(({ records }) => records > 0).map(terms))
    .toEqual(expect.arrayContaining(sources.filter(({ licence }) => licence).map(terms)));
  expect(built.warnings.filter((warning) => /not read/i.test(warning))).toEqual([]);
}, 180_000);

/** What the publishers of advisories serve, by URL. */
async function publishedAdvisories(): Promise<Record<string, Uint8Array>> {
  const real = (path: string) => readFileSync(join(DATA, "advisories", path));
  const repository = (files: Record<string, Uint8Array>) => asRepository(zipSync(files, { level: 0 }));
  const [redHat, suse] = ["security.access.redhat.com/data/csaf/v2/vex-feed", "ftp.suse.com/pub/projects/security"];
  const months = JSON.parse(real("windows/updates.json").toString()).value.map(({ ID, CvrfUrl }) => [
    CvrfUrl.replace("https://", ""),
    gunzipSync(real(`windows/cvrf/${ID === "2026-Jul" ? ID : "2017-May-B"}.xml.gz`)),
  ]);
  const reports = Object.entries(unzipSync(real("malicious/all.zip"))).map((
    [name, json],
  ) => [`osv/malicious/npm/x/${name}`, json]);
  const advisory = csafFile(1, "Acme", ["Logic|<2"]);
  advisory.document.publisher.namespace = "https://www.cisa.gov/";
  return {
    ...Object.fromEntries(months),
    [`${redHat}/archive_latest.txt`]: Buffer.from("vex-archive.tar.zst\n"),
    [`${redHat}/vex-archive.tar.zst`]: real("redhat/csaf-vex-feed-mirror-form.tar.gz"),
    [`${suse}/osv.tar.bz2`]: real("suse/SUSE.zip"),
    [`${suse}/csaf-vex.tar.bz2`]: real("suse/csaf-sample.tar.gz"),
    "security-tracker.debian.org/tracker/data/json": real("debian/tracker-excerpt-3.json"),
    "endoflife.date/api/v1/products/full": gunzipSync(real("eol/products-full-2025-08-27.json.gz")),
    "github.com/ossf/malicious-packages/archive/HEAD.tar.gz": await repository(Object.fromEntries(reports)),
    "github.com/cisagov/CSAF/archive/HEAD.tar.gz": await repository({
      "csaf_files/OT/white/2030/icsa-30-001-01.json": Buffer.from(JSON.stringify(advisory)),
    }),
  };
}

test("the publishers' advisories are fetched from where they lie, and reach a delta and a diff", async () => {
  const ids = [
    "cisa-csaf",
    "debian-tracker",
    "endoflife",
    "msrc",
    "openssf-malicious",
    "osv-suse",
    "redhat-vex",
    "suse-vex",
  ];
  const served = await publishedAdvisories();
  const { url } = await webServer((request, response) => {
    const file = served[request.url.slice(1)];
    return file ? sendFile(request, response, file) : response.writeHead(404).end();
  });
  const sources = publicCatalogue().sources.filter(({ id }) => ids.includes(id)).map((source) => (
    {
      ...source,
      enabled: true,
      files: source.files.map((file) => ({ ...file, url: file.url.replace("https:/", url) })),
    }
  ));
  const [catalogue, out] = [join(writeFiles({ catalogue: { format: 1, sources } }), "catalogue"), tempDir()];
  const fetched = await run(["snapshot", "fetch", "--catalogue", catalogue, "--out", out, "--json"], {
    env: { no_proxy: "*" },
  });
  expect(JSON.parse(fetched.stdout).sources.flatMap(({ failures }) => failures)).toEqual([]);

  const [{ secretFile, publicFile }, dir] = [await writeKeyPair(tempDir(), KEY), tempDir()];
  const [first, second] = [1, 2].map((sequence) => join(dir, `main-${sequence}.snapshot.zip`));
  const build = (...args: string[]) => run(["snapshot", "build", ...args, "--key", secretFile, "--out", dir, "--json"]);
  await build(join(out, "debian-tracker"));
  const built = JSON.parse((await build(out, "--base", first)).stdout);
  const inManifest = ids.map((id) => id.replace("osv-", ""));
  expect(built.sources.filter(({ licence, records }) => licence && records > 0).map(({ id }) => id).sort())
    .toEqual(inManifest.sort());
  expect(readdirSync(dir).filter((name) => name.includes("delta"))).toHaveLength(1);
  const { stdout } = await run(["snapshot", "diff", first, second, "--trust", publicFile]);
  for (const id of inManifest.filter((id) => id !== "debian-tracker")) expect(stdout).toContain(id);
}, 180_000);
