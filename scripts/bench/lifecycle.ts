/** Building, importing, restarting and swapping. */
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { alternate, median, run, type Server } from "./processes.ts";
import { compare, single } from "./results.ts";
import { type Inputs, REAL_DATA, type Site } from "./site.ts";
import type { Workload } from "./workloads.ts";
import { paceFor, startLoad } from "./wrk.ts";

const MIB = 1 << 20;
/** 2 GB. */
const MOST_BUILD_MIB = 1907;
const WRK_START_MS = 1500;

function filesUnder(dir: string): string[] {
  return readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/** Builds snapshot 1, in turns with the baseline. Returns the baseline's seconds. */
async function compareBuilds(site: Site, inputs: Pick<Inputs, "paths" | "args">, rounds: number): Promise<number> {
  let peakMib = 0;
  const seconds = await alternate(rounds, {
    baseline: async () => (await run([...site.programs.baseline, "parse", ...inputs.paths])).seconds,
    ours: async () => {
      const build = await site.build(1, inputs.args);
      peakMib = Math.max(peakMib, build.peakMib);
      return build.seconds;
    },
  });
  compare("`snapshot build`", { ...seconds, unit: "s", atMost: 4 });
  single("its peak memory, with its helpers", { value: peakMib, unit: "MiB", atMost: MOST_BUILD_MIB });
  single("the snapshot's size", { value: statSync(site.snapshot(1)).size / MIB, unit: "MiB" });
  return seconds.baseline;
}

export async function measureBuild(site: Site, inputs: Inputs): Promise<void> {
  const baseline = await compareBuilds(site, inputs, 3);
  const alone = await site.build(1, [...inputs.args, "--jobs", "1"]);
  compare("`snapshot build --jobs 1`", { ours: alone.seconds, baseline, unit: "s" });
  single("its peak memory", { value: alone.peakMib, unit: "MiB" });
}

/** One build and one import of all the reference data on vulnerabilities. */
export async function measureAllSources(site: Site): Promise<void> {
  const paths = [join(REAL_DATA, "upstream"), join(REAL_DATA, "advisories")];
  await compareBuilds(site, { paths, args: paths }, 1);
  await measureImport(site);
}

export async function measureImport(site: Site): Promise<void> {
  const unpacked = join(site.dir, "unpacked");
  const baseline = await median(3, async () => {
    const unzip = await run(["unzip", "-q", site.snapshot(1), "-d", unpacked]);
    const hash = await run(["sha256sum", ...filesUnder(unpacked)]);
    rmSync(unpacked, { recursive: true });
    return unzip.seconds + hash.seconds;
  });
  const { seconds, peakMib } = await site.import(1);
  compare("`snapshot import`", { ours: seconds, baseline, unit: "s", atMost: 6 });
  single("its peak memory", { value: peakMib, unit: "MiB" });
}

/** Call it while the data directory holds one snapshot, whose files are then the live ones. */
export async function measureRestart(site: Site): Promise<void> {
  const files = filesUnder(join(site.data, "installed"));
  const baseline = await median(3, async () => (await run(["sha256sum", ...files])).seconds);
  const ours = await median(3, async () => {
    const started = performance.now();
    await using server = await site.serve();
    await site.text(server, "/api/v1/cve?cisa_kev=true");
    return (performance.now() - started) / 1000;
  });
  compare("restart to first answer", { ours, baseline, unit: "s", atMost: 3 });
  single("the live files' size", {
    value: files.reduce((sum, file) => sum + statSync(file).size, 0) / MIB,
    unit: "MiB",
  });
}

/** Imports snapshot 2 beside a server that is under half of the load that it can take. */
export async function measureSwap(
  site: Site,
  { server, workload, fullRate }: { server: Server; workload: Workload; fullRate: number },
): Promise<void> {
  const target = { url: server.url, key: site.key, paths: workload.file };
  const load = { ...target, pace: await paceFor(fullRate / 2, target) };
  const calm = await startLoad({ ...load, seconds: 15 }).result;
  const during = startLoad({ ...load, seconds: 600 });
  // wrk reads its paths before it sends any, or heeds a signal.
  await setTimeout(WRK_START_MS);
  const { seconds, peakMib } = await site.import(2, server).finally(during.stop);
  const swap = await during.result;
  compare("p99 during a swap, at half load", { ours: swap.p99Ms, baseline: calm.p99Ms, unit: "ms", atMost: 3 });
  compare("that load, beside the full rate", { ours: calm.rate, baseline: fullRate, unit: "/s" });
  compare("requests a second meanwhile", { ours: swap.rate, baseline: calm.rate, unit: "/s" });
  single("failed requests", { value: swap.failed + calm.failed, unit: "", atMost: 0 });
  single("that import's time", { value: seconds, unit: "s" });
  single("peak memory of server and import together", { value: peakMib, unit: "MiB", atMost: 900 });
}
