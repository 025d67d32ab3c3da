/** Mixed traffic with repeated swaps, to show that nothing fails and nothing piles up. */
import { setTimeout } from "node:timers/promises";
import { middle, openFiles, residentMib, type Server } from "./processes.ts";
import { Random, times } from "./random.ts";
import { compare, single } from "./results.ts";
import { scanBody } from "./scan.ts";
import type { Site } from "./site.ts";
import { makeWorkloads, writePaths } from "./workloads.ts";
import { paceFor, startLoad } from "./wrk.ts";

const RATE = 3000;
const BETWEEN_SWAPS_MS = 4000;

/** The site holds snapshots 1 and 2, with 1 live. Swaps go back and forth between them, by import and by rollback. */
export async function soak(site: Site, seconds: number): Promise<void> {
  await using server = await site.serve();
  const random = new Random("soak");
  const [cves, ips, lists, feed] = await makeWorkloads(site, server);
  const mix = [...times(12, () => cves!), ...times(12, () => ips!), ...times(5, () => lists!), feed!];
  const paths = writePaths(site, "soak", times(100_000, () => random.pick(random.pick(mix).paths)));
  const target = { url: server.url, key: site.key, paths };
  const load = startLoad({ ...target, seconds, pace: await paceFor(RATE, target) });
  let isOver = false;
  const ended = load.result.finally(() => isOver = true);
  const heavy = heavyRequests(site, server, () => isOver);

  const samples: { mib: number; files: number }[] = [];
  while (!isOver) {
    if (samples.length % 2 === 0) await site.import(2);
    else await site.redoubt("snapshot", "rollback", "--data", site.data);
    await setTimeout(BETWEEN_SWAPS_MS);
    if (!isOver) samples.push({ mib: residentMib(server.pid), files: openFiles(server.pid) });
  }
  const [light, { sent, failed }] = await Promise.all([ended, heavy]);
  single("swaps", { value: samples.length, unit: "" });
  single("lookups, lists and feed pages", { value: light.requests, unit: "" });
  single("scans, blocklists and scrapes", { value: sent, unit: "" });
  single("failed requests", { value: light.failed + failed, unit: "", atMost: 0 });
  const third = Math.ceil(samples.length / 3);
  for (const [field, what, unit] of [["mib", "memory", "MiB"], ["files", "open files", ""]] as const) {
    const level = (part: typeof samples): number => middle(part.map((sample) => sample[field]));
    const [baseline, ours] = [level(samples.slice(0, third)), level(samples.slice(-third))];
    compare(`${what}, last third beside the first`, { ours, baseline, unit, atMost: 1.1 });
  }
}

async function heavyRequests(
  site: Site,
  server: Server,
  isOver: () => boolean,
): Promise<{ sent: number; failed: number }> {
  const requests: [string, string?][] = [["/api/v1/scan", scanBody()], ["/api/v1/ip/blocklist?min_confidence=25"], [
    "/metrics",
  ]];
  const tally = { sent: 0, failed: 0 };
  while (!isOver()) {
    await site.text(server, ...requests[tally.sent++ % requests.length]!).catch(() => tally.failed++);
    await setTimeout(300);
  }
  return tally;
}
