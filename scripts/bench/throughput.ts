import { Buffer } from "node:buffer";
import { join } from "node:path";
import { alternate, type Server, startServer } from "./processes.ts";
import { compare, figure, single } from "./results.ts";
import type { Programs, Site } from "./site.ts";
import { makeSearches, type Workload } from "./workloads.ts";
import { rateOf } from "./wrk.ts";

const ROUNDS = 7;
const WARM_UP_SECONDS = 2;
const SIZE_SAMPLE = 300;

export interface Target {
  site: Site;
  server: Server;
  programs: Programs;
  seconds: number;
}

/** Measures a workload against constant bytes of its mean size, in alternating rounds. Returns Redoubt's rate. */
export async function measureThroughput(
  workload: Workload,
  { site, server, programs, seconds }: Target,
): Promise<number> {
  let bytes = 0;
  for (const path of workload.paths.slice(-SIZE_SAMPLE)) bytes += Buffer.byteLength(await site.text(server, path));
  const size = Math.round(bytes / SIZE_SAMPLE);
  const constant = (mode: string): Promise<Server> =>
    startServer([...programs.baseline, mode, `${size}`], join(site.dir, "baseline.log"));
  const rate = ({ url }: Server, seconds: number): Promise<number> =>
    rateOf({ url, key: site.key, paths: workload.file, seconds });

  await using oak = await constant("oak");
  await using bare = await constant("bare");
  for (const each of [server, oak, bare]) await rate(each, WARM_UP_SECONDS);
  const rates = await alternate(ROUNDS, { ours: () => rate(server, seconds), baseline: () => rate(oak, seconds) });
  const work = `\`${workload.name}\`, ${figure(size / 1000, "kB")}`;
  compare(work, { ...rates, unit: "/s", atLeast: workload.goal });
  single("the runtime's bare server at that size", { value: await rate(bare, seconds), unit: "/s" });
  return rates.ours;
}

export async function measureSearch({ site, server, seconds }: Omit<Target, "programs">): Promise<void> {
  const { searches, lists } = await makeSearches(site, server);
  const rate = (paths: string): Promise<number> => rateOf({ url: server.url, key: site.key, paths, seconds });
  const rates = await alternate(ROUNDS, { ours: () => rate(searches), baseline: () => rate(lists) });
  compare("`GET /cve?q=`, beside a filtered list", { ...rates, unit: "/s", atLeast: 0.5 });
}
