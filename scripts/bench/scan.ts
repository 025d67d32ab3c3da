/** A scan of real components, beside osv-scanner on the same advisories. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { purlComponent } from "../../src/inventory/components.ts";
import { median, run } from "./processes.ts";
import { Random, times } from "./random.ts";
import { compare, heading, single } from "./results.ts";
import { REAL_DATA, type Site } from "./site.ts";
import { timed } from "./timed.ts";

const COMPONENTS = 1000;
const ROUNDS = 101;
const LEFT_OUT = 4;
const PURL_TYPES: Record<string, string> = {
  "npm": "npm",
  "PyPI": "pypi",
  "Maven": "maven",
  "Go": "golang",
  "RubyGems": "gem",
  "NuGet": "nuget",
  "Packagist": "composer",
  "crates.io": "cargo",
};
const INVENTORIES = ["dropwizard-1.3.15", "laravel-7.12.0", "proton-bridge-1.6.3", "juice-shop-11.1.2"];

interface SbomComponent {
  type: string;
  name: string;
  version: string;
  purl: string;
}

function realComponents(): SbomComponent[] {
  const all = INVENTORIES.flatMap((name): SbomComponent[] =>
    JSON.parse(gunzipSync(readFileSync(join(REAL_DATA, "inventories", `${name}.cdx.json.gz`))).toString()).components
  );
  return [...new Map(all.map(({ name, version, purl }) => [purl, { type: "library", name, version, purl }])).values()]
    .slice(0, COMPONENTS);
}

/** The components as a body for `POST /scan`. */
export function scanBody(components: SbomComponent[] = realComponents()): string {
  return JSON.stringify({
    fingerprint: "0123456789abcdef",
    components: components.map(({ name, version, purl }) => ({
      vendor: purl.slice(4, purl.indexOf("/")),
      product: name,
      version,
      purl,
    })),
  });
}

/** OSV's exports for the ecosystems of language packages. */
export function osvExports(): string[] {
  const folder = join(REAL_DATA, "upstream/osv");
  return readdirSync(folder).filter((name) => name.endsWith(".zip")).map((name) => join(folder, name));
}

/** Lays the advisories out as osv-scanner's offline cache, and returns them. */
function shareAdvisories(cache: string): string[] {
  const zips = osvExports();
  for (const zip of zips) {
    const home = join(cache, "osv-scanner", basename(zip, ".zip"));
    mkdirSync(home, { recursive: true });
    copyFileSync(zip, join(home, "all.zip"));
  }
  return zips;
}

/** The versions of the reference answers, which lie at the ends of ranges, and each again with its last number raised. */
function boundaryComponents(): SbomComponent[] {
  const rows = readFileSync(join(REAL_DATA, "answers/ecosystems.tsv"), "utf8").trim().split("\n").slice(1);
  return rows.map((row) => row.split("\t")).flatMap(([ecosystem = "", name = "", listed = ""]) =>
    [listed, listed.replace(/\d+(?=\D*$)/, (last) => `${BigInt(last) + 1n}`)].map((version) => (
      { type: "library", name, version, purl: purlComponent(PURL_TYPES[ecosystem]!, name, version).purl! }
    ))
  );
}

export async function measureScan(site: Site, peer: string): Promise<void> {
  await site.build(1, shareAdvisories(site.dir));
  await site.import(1);
  heading("1,000 components of real applications, beside osv-scanner");
  await measureComponents(site, realComponents(), { peer, goal: 200 });
  heading("982 versions with thousands of findings, beside osv-scanner");
  await measureComponents(site, boundaryComponents(), { peer, goal: 400 });
}

async function measureComponents(
  site: Site,
  components: SbomComponent[],
  { peer, goal }: { peer: string; goal: number },
): Promise<void> {
  const sbom = join(site.dir, "bom.cdx.json");
  writeFileSync(sbom, JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.4", version: 1, components }));
  let peerMib = 0;
  const baseline = await median(3, async () => {
    const env = { OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: site.dir };
    const { seconds, peakMib } = await run([peer, "scan", "source", "--offline", "--format", "json", "-L", sbom], {
      env,
      allow: [1],
    });
    peerMib = peakMib;
    return 1000 * seconds;
  });
  let ownMib = 0;
  const cold = await median(5, async () => {
    const { seconds, peakMib } = await site.redoubt("scan", sbom, "--data", site.data, "--json");
    ownMib = peakMib;
    return 1000 * seconds;
  });
  const faster = { baseline, unit: "ms", inverted: true };
  compare("a cold `redoubt scan`", { ours: cold, ...faster, atLeast: 5 });
  compare("its peak memory", { ours: ownMib, baseline: peerMib, unit: "MiB", inverted: true });

  await using server = await site.serve();
  const random = new Random("scans");
  const timeScan = (): Promise<number> => {
    // No answer repeats whole.
    const leftOut = times(LEFT_OUT, () => random.pick(components));
    const body = scanBody(components.filter((component) => !leftOut.includes(component)));
    return timed(() => site.text(server, "/api/v1/scan", body));
  };
  compare("`POST /scan`, the server's first", { ours: await timeScan(), ...faster });
  compare(`\`POST /scan\`, median of ${ROUNDS}`, { ours: await median(ROUNDS, timeScan), ...faster, atLeast: goal });
  const { matched_cves } = JSON.parse(await site.text(server, "/api/v1/scan", scanBody(components)));
  single("CVEs found", { value: matched_cves, unit: "" });
}
