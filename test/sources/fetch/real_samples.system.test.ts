// The built-in catalogue's own names and patterns, with each URL replaced by a real sample on a loopback server.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { pack } from "tar-stream";
import { expect, test } from "vitest";
import { writeKeyPair } from "../../../src/snapshot/mod.ts";
import { publicCatalogue } from "../../../src/sources/fetch/mod.ts";
import { nameOf } from "../../../src/sources/fetch/series.ts";
import { writeFiles } from "../../support/fixtures.ts";
import { run, tempDir } from "../../support/program.ts";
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
