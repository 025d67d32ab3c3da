/** Mixed traffic with repeated swaps, to show that nothing fails and nothing piles up. */
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { messageOf } from "../../src/base/mod.ts";
import { FIRST, hostBody, SECOND, uploadHosts, writeNewFlaws } from "./hosts.ts";
import { middle, openFiles, residentMib, type Server } from "./processes.ts";
import { Random, times } from "./random.ts";
import { compare, single } from "./results.ts";
import { REAL_DATA, type Site } from "./site.ts";
import { makeWorkloads, writePaths } from "./workloads.ts";
import { paceFor, startLoad } from "./wrk.ts";

const RATE = 3000;
const SYSTEMS = 500;
const BETWEEN_SWAPS_MS = 4000;
const BETWEEN_REQUESTS_MS = 200;
const [ROUNDS_A_CHANGE, ROUNDS_A_DECISION] = [7, 5];
const EXTRA = { vendor: "Debian:12", product: "nginx", version: "1.22.1-1" };
const DECISION = { id: "CVE-2023-45853", package: "zlib1g", status: "false_positive", reason: "For the soak" };
const LEVELS = [["mib", "memory", "MiB"], ["files", "open files", ""], ["database", "`systems.db`", "MiB"]] as const;

type Tally = Record<"sent" | "failed", number>;

/** Swaps go back and forth, by import and by rollback, while systems report and decisions come and go. */
export async function soak(site: Site, seconds: number): Promise<void> {
  const addresses = join(REAL_DATA, "threat-ip");
  await site.build(1, [...FIRST, addresses]);
  await site.build(2, [...SECOND, addresses, writeNewFlaws(site.dir, 1)]);
  await site.import(1);
  await site.redoubt("key", "update", site.key, "--role", "admin", "--data", site.data);
  await using server = await site.serve();
  await uploadHosts(site, server, times(SYSTEMS, (host) => host));
  const random = new Random("soak");
  const [cves, ips, lists, feed] = await makeWorkloads(site, server);
  const mix = [...times(12, () => cves!), ...times(12, () => ips!), ...times(5, () => lists!), feed!];
  const paths = writePaths(site, "soak", times(100_000, () => random.pick(random.pick(mix).paths)));
  const target = { url: server.url, key: site.key, paths };
  const load = startLoad({ ...target, seconds, pace: await paceFor(RATE, target) });
  let isOver = false;
  const ended = load.result.finally(() => isOver = true);
  const repeat = async (step: (round: number) => Promise<unknown>): Promise<Tally> => {
    const tally = { sent: 0, failed: 0 };
    for (; !isOver; await setTimeout(BETWEEN_REQUESTS_MS)) {
      await step(tally.sent++).catch((error) => (tally.failed++, console.error(messageOf(error))));
    }
    return tally;
  };
  const changes = new SiteChanges(site, server);
  const heavy: [string, string?][] = [["/api/v1/scan", hostBody(0)], ["/api/v1/ip/blocklist?min_confidence=25"], [
    "/metrics",
  ]];
  const tallies = {
    "scans, blocklists and scrapes": repeat((round) => site.text(server, ...heavy[round % heavy.length]!)),
    "uploads": repeat((round) => changes.upload(round)),
    "decisions, and polls for events": repeat((round) =>
      round % ROUNDS_A_DECISION === 0 ? changes.decide() : changes.follow()
    ),
  };

  const samples: Record<"mib" | "files" | "database", number>[] = [];
  let swaps = 0;
  while (!isOver) {
    await (swaps++ % 2 === 0 ? site.import(2) : site.rollBack());
    await setTimeout(BETWEEN_SWAPS_MS);
    if (!isOver) {
      samples.push({ mib: residentMib(server.pid), files: openFiles(server.pid), database: site.databaseMib() });
    }
  }
  const light = await ended;
  let { failed } = light;
  single("swaps", { value: swaps, unit: "" });
  single("lookups, lists and feed pages", { value: light.requests, unit: "" });
  for (const [name, tally] of Object.entries(tallies)) {
    single(name, { value: (await tally).sent, unit: "" });
    failed += (await tally).failed;
  }
  single("decisions made or ended", { value: changes.decisions, unit: "" });
  single("failed requests", { value: failed, unit: "", atMost: 0 });
  single("events", { value: await changes.follow(), unit: "" });
  single("events lost", { value: changes.lostEvents(swaps), unit: "", atMost: 0 });
  const third = Math.ceil(samples.length / 3);
  for (const [field, what, unit] of LEVELS) {
    const level = (part: typeof samples): number => middle(part.map((sample) => sample[field]));
    const [baseline, ours] = [level(samples.slice(0, third)), level(samples.slice(-third))];
    compare(`${what}, last third beside the first`, { ours, baseline, unit, atMost: 1.1 });
  }
}

/** Changes the site in ways whose events are known, and follows the events as a SIEM would. */
class SiteChanges {
  readonly #events: { sequence: number; type: string }[] = [];
  readonly #withExtra = new Set<number>();
  #changed = 0;
  #decision: number | undefined;
  decisions = 0;

  constructor(private readonly site: Site, private readonly server: Server) {}

  /** Most reports repeat the last. The others gain or lose a package that has flaws in both snapshots. */
  async upload(round: number): Promise<void> {
    const host = round % SYSTEMS;
    if (round % ROUNDS_A_CHANGE === 0) {
      if (!this.#withExtra.delete(host)) this.#withExtra.add(host);
      this.#changed++;
    }
    const { components } = JSON.parse(hostBody(host));
    const body = JSON.stringify({ components: [...components, ...this.#withExtra.has(host) ? [EXTRA] : []] });
    await this.site.text(this.server, `/api/v1/systems/host-${host}`, body, "PUT");
  }

  async decide(): Promise<void> {
    const id = this.#decision;
    const text =
      await (id === undefined
        ? this.site.text(this.server, "/api/v1/decisions", JSON.stringify(DECISION))
        : this.site.text(this.server, `/api/v1/decisions/${id}`, undefined, "DELETE"));
    this.#decision = id === undefined ? JSON.parse(text).decision_id : undefined;
    this.decisions++;
  }

  /** Reads the events that are new, and returns how many it has in all. */
  async follow(): Promise<number> {
    for (;;) {
      const path = `/api/v1/events?limit=1000&after=${this.#events.at(-1)?.sequence ?? 0}`;
      const { data } = JSON.parse(await this.site.text(this.server, path));
      if (data.length === 0) return this.#events.length;
      this.#events.push(...data);
    }
  }

  /** Gaps in the sequence, and events that are missing or doubled. */
  lostEvents(swaps: number): number {
    const expected = { "system.added": SYSTEMS, "system.changed": this.#changed, "snapshot.digest": swaps };
    const count = (type: string): number => this.#events.filter((event) => event.type === type).length;
    const gaps = this.#events.at(-1)!.sequence - this.#events.length;
    return Object.entries(expected).reduce((sum, [type, total]) => sum + Math.abs(total - count(type)), gaps);
  }
}
