/** A scan of real components, beside osv-scanner on the same advisories. */
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { median, run } from "./processes.ts";
import { compare, single } from "./results.ts";
import { REAL_DATA, type Site } from "./site.ts";

const COMPONENTS = 1000;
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
export function scanBody(): string {
  return JSON.stringify({
    fingerprint: "0123456789abcdef",
    components: realComponents().map(({ name, version, purl }) => ({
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

export async function measureScan(site: Site, peer: string): Promise<void> {
  const components = realComponents();
  const sbom = join(site.dir, "bom.cdx.json");
  writeFileSync(sbom, JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.4", version: 1, components }));
  await site.build(1, shareAdvisories(site.dir));
  await site.import(1);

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
  compare("a cold `redoubt scan`", { ours: cold, baseline, unit: "ms", inverted: true, atLeast: 5 });
  compare("its peak memory", { ours: ownMib, baseline: peerMib, unit: "MiB", inverted: true });

  await using server = await site.serve();
  const body = scanBody();
  const timeScan = async (): Promise<number> => {
    const started = performance.now();
    await site.text(server, "/api/v1/scan", body);
    return performance.now() - started;
  };
  compare("`POST /scan`, the server's first", { ours: await timeScan(), baseline, unit: "ms", inverted: true });
  compare("`POST /scan`, median of 21", {
    ours: await median(21, timeScan),
    baseline,
    unit: "ms",
    inverted: true,
    atLeast: 200,
  });
  single("CVEs found", { value: JSON.parse(await site.text(server, "/api/v1/scan", body)).matched_cves, unit: "" });
}
