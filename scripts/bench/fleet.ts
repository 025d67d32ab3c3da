/** A fleet of Debian hosts: scanning all at once, and kept as systems. The baseline is one host on an earlier release. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { collectedHostBody, FIRST, hostBody, SECOND, withLookups } from "./hosts.ts";
import { measureSystems } from "./kept.ts";
import { alternate, type Server, watchMemory } from "./processes.ts";
import { times } from "./random.ts";
import { compare, heading, single } from "./results.ts";
import { Site } from "./site.ts";
import { timed } from "./timed.ts";

const HOSTS_AT_ONCE = 1000;
const ROUNDS = { starts: 9, swaps: 5, warm: 301 };
/** Lets a start or a swap finish its work in the background. */
const SETTLE_MS = 500;

let hosts = 0;

function scanNextHost(site: Site, server: Server): Promise<number> {
  const body = hostBody(hosts++);
  return timed(() => site.text(server, "/api/v1/scan", body));
}

export async function measureFleet(
  site: Site,
  { released, work, month }: { released: string; work: string; month: boolean },
): Promise<void> {
  const old = await Site.create(join(work, "fleet-released"), { ...site.programs, redoubt: [released] });
  for (const each of [site, old]) {
    await each.build(1, FIRST);
    await each.import(1);
    await each.build(2, SECOND);
  }
  heading("One host, and many at once, beside the released executable");
  const first = await alternate(ROUNDS.starts, { ours: () => firstScan(site), baseline: () => firstScan(old) });
  compare("one host, a server's first", { ...first, unit: "ms", inverted: true, atLeast: 1 });
  const baseline = await measureScans(site, old);
  rmSync(old.dir, { recursive: true });
  await measureSystems(site, { baseline, month });
}

async function firstScan(site: Site): Promise<number> {
  await using server = await site.serve();
  await setTimeout(SETTLE_MS);
  return await scanNextHost(site, server);
}

/** Returns the release's time for one host. */
async function measureScans(site: Site, old: Site): Promise<number> {
  await using server = await site.serve();
  await using oldServer = await old.serve();
  const onBoth = (rounds: number, measure: typeof scanNextHost): ReturnType<typeof alternate> =>
    alternate(rounds, { ours: () => measure(site, server), baseline: () => measure(old, oldServer) });
  const warm = await onBoth(ROUNDS.warm, scanNextHost);
  compare(`one host, median of ${ROUNDS.warm}`, { ...warm, unit: "ms", inverted: true, atLeast: 3 });
  const swapped = await onBoth(ROUNDS.swaps, async (site, server) => {
    await site.import(2);
    await site.rollBack();
    await setTimeout(SETTLE_MS);
    return scanNextHost(site, server);
  });
  compare("one host, a snapshot's first", { ...swapped, unit: "ms", inverted: true, atLeast: 1 });
  for (const count of [HOSTS_AT_ONCE / 10, HOSTS_AT_ONCE]) {
    await measureAtOnce(
      site,
      server,
      times(count, () => hostBody(hosts++)),
    );
  }
  heading("Hosts that send purls and places");
  await measureAtOnce(site, server, times(HOSTS_AT_ONCE, collectedHostBody));
  return warm.baseline;
}

async function measureAtOnce(site: Site, server: Server, bodies: string[]): Promise<void> {
  const count = bodies.length;
  const peak = watchMemory([server.pid]);
  let answered = 0;
  const send = async (body: string): Promise<void> => {
    const response = await site.request(server, "/api/v1/scan", body);
    await response.arrayBuffer();
    if (response.ok) answered++;
  };
  const [ms, wait] = await withLookups(site, server, () => Promise.all(bodies.map(send)));
  single(`${count} hosts at once: answered with 200`, { value: answered, unit: "", atLeast: count });
  single("their time", { value: ms / 1000, unit: "s", atMost: 15 });
  single("the longest wait of a lookup meanwhile", { value: wait, unit: "ms" });
  single("peak memory", { value: peak(), unit: "MiB", atMost: 600 });
}
