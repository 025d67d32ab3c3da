/** A fleet of Debian hosts: scanning all at once, and kept as systems. The baseline is one host on an earlier release. */
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { alternate, median, type Server, watchMemory } from "./processes.ts";
import { Random, times } from "./random.ts";
import { compare, heading, single } from "./results.ts";
import { REAL_DATA, Site } from "./site.ts";

const SYSTEMS = 5000;
const HOSTS_AT_ONCE = 1000;
const CHANGED_PACKAGES = 4;
const UPLOADS_AT_ONCE = 3;
const FLAW = "CVE-2023-45853";

const upstream = (...paths: string[]): string[] => paths.map((path) => join(REAL_DATA, "upstream", path));
const FIRST = upstream("osv/Debian.tar.gz", "debian", "kev/known_exploited_vulnerabilities-2025-08-25.json");
const SECOND = upstream("osv/Debian.tar.gz", "debian", "kev", "epss/epss_scores-2024-01-13.csv.gz");

let packages: string[][] | undefined;

/** A real host's packages, of which each host has a few at a later revision, so that no answer repeats whole. */
function hostBody(host: number): string {
  packages ??= readFileSync(join(REAL_DATA, "inventories/debian-12-dpkg.tsv"), "utf8").trim().split("\n")
    .map((line) => line.split("\t"));
  const random = new Random(`host ${host}`);
  const changed = new Map(times(CHANGED_PACKAGES, () => [random.below(packages!.length), `.${1 + random.below(3)}`]));
  const components = packages.map(([product, version, source, sourceVersion], at) => {
    const later = changed.get(at) ?? "";
    return { vendor: "Debian:12", product, version: version + later, source, source_version: sourceVersion + later };
  });
  return JSON.stringify({ fingerprint: `host-${host}`.padEnd(16, "-"), components });
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Another client looks up a CVE again and again. Gives the time of `work`, and that client's longest wait. */
async function withLookups(site: Site, server: Server, work: () => Promise<unknown>): Promise<[number, number]> {
  let [isDone, longest] = [false, 0];
  const lookUp = async (): Promise<void> => {
    for (; !isDone; await setTimeout(10)) {
      longest = Math.max(longest, await timed(() => site.text(server, "/api/v1/cve/CVE-2021-44228")));
    }
  };
  const [ms] = await Promise.all([timed(work).finally(() => isDone = true), lookUp()]);
  return [ms, longest];
}

export async function measureFleet(site: Site, { released, work }: { released: string; work: string }): Promise<void> {
  const old = await Site.create(join(work, "fleet-released"), { ...site.programs, redoubt: [released] });
  for (const each of [site, old]) await each.build(1, FIRST).then(() => each.import(1));
  await site.build(2, SECOND);
  await site.redoubt("key", "update", site.key, "--role", "admin", "--data", site.data);

  heading("One host, and many at once, beside the released executable");
  const baseline = await measureScans(site, old);
  rmSync(old.dir, { recursive: true });
  await using server = await site.serve();
  const peak = watchMemory([server.pid]);
  for (const [from, to] of [[0, SYSTEMS / 10], [SYSTEMS / 10, SYSTEMS]] as const) {
    heading(`${to} kept systems, beside one host's scan by the released executable`);
    await measureUploads(site, server, { from, to });
    await measureKept(site, server, { baseline, swap: from === 0 ? () => site.import(2) : () => rollBack(site) });
  }
  single("peak memory of the server", { value: peak(), unit: "MiB", atMost: 600 });
}

function rollBack(site: Site): Promise<unknown> {
  return site.redoubt("snapshot", "rollback", "--data", site.data);
}

/** Returns the release's time for one host. */
async function measureScans(site: Site, old: Site): Promise<number> {
  await using server = await site.serve();
  await using oldServer = await old.serve();
  const bodies = times(HOSTS_AT_ONCE, hostBody);
  let next = 0;
  const scan = (site: Site, server: Server) => (): Promise<number> =>
    timed(() => site.text(server, "/api/v1/scan", bodies[next++]));
  const measure = { ours: scan(site, server), baseline: scan(old, oldServer) };
  compare("one host, a server's first", { ...await alternate(1, measure), unit: "ms", inverted: true, atLeast: 1 });
  const warm = await alternate(51, measure);
  compare("one host, median of 51", { ...warm, unit: "ms", inverted: true, atLeast: 3 });

  const peak = watchMemory([server.pid]);
  let answered = 0;
  const send = async (body: string): Promise<void> => {
    const response = await site.request(server, "/api/v1/scan", body);
    await response.arrayBuffer();
    if (response.ok) answered++;
  };
  const [ms, wait] = await withLookups(site, server, () => Promise.all(bodies.map(send)));
  single(`${HOSTS_AT_ONCE} hosts at once: answered with 200`, { value: answered, unit: "", atLeast: HOSTS_AT_ONCE });
  single("their time", { value: ms / 1000, unit: "s", atMost: 15 });
  single("the longest wait of a lookup meanwhile", { value: wait, unit: "ms" });
  single("peak memory", { value: peak(), unit: "MiB", atMost: 600 });
  return warm.baseline;
}

async function measureUploads(site: Site, server: Server, { from, to }: { from: number; to: number }): Promise<void> {
  let next = from;
  const upload = async (): Promise<void> => {
    for (let host = next++; host < to; host = next++) {
      await site.text(server, `/api/v1/systems/host-${host}?tag=room-${host % 20}`, hostBody(host), "PUT");
    }
  };
  const ms = await timed(() => Promise.all(times(UPLOADS_AT_ONCE, upload)));
  single("an upload", { value: ms / (to - from), unit: "ms" });
  single("`systems.db`", { value: statSync(join(site.data, "systems.db")).size / 2 ** 20, unit: "MiB" });
}

async function measureKept(
  site: Site,
  server: Server,
  { baseline, swap }: { baseline: number; swap: () => Promise<unknown> },
): Promise<void> {
  const ask = async <T>(path: string): Promise<T> => JSON.parse(await site.text(server, `/api/v1${path}`));
  const status = (): Promise<{ snapshot: { id: string }; systems: { judged_with: string } }> => ask("/status");
  const until = async (isDone: (now: Awaited<ReturnType<typeof status>>) => boolean): Promise<void> => {
    while (!isDone(await status())) await setTimeout(20);
  };
  const before = (await status()).snapshot.id;
  // The command ends only after the judging.
  const swapped = swap();
  await Promise.race([swapped, until(({ snapshot }) => snapshot.id !== before)]);
  const [ours, wait] = await withLookups(site, server, () => until(({ systems }) => systems.judged_with !== before));
  await swapped;
  compare("judging them after a swap", { ours, baseline, unit: "ms", atMost: 100 });
  single("the longest wait of a lookup meanwhile", { value: wait, unit: "ms" });
  single("open findings", { value: (await ask<{ findings: { open: number } }>("/overview")).findings.open, unit: "" });
  for (const [path, atMost] of [[`/findings?id=${FLAW}`, 2], ["/overview", 2], ["/findings"], ["/systems"]] as const) {
    compare(`\`GET ${path}\``, { ours: await median(11, () => timed(() => ask(path))), baseline, unit: "ms", atMost });
  }
}
