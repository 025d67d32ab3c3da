/** A fleet kept as systems. */
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { SECOND, uploadHosts, withLookups, writeNewFlaws } from "./hosts.ts";
import { median, type Server, watchMemory } from "./processes.ts";
import { times } from "./random.ts";
import { compare, heading, single } from "./results.ts";
import type { Site } from "./site.ts";
import { timed } from "./timed.ts";

const SYSTEMS = 5000;
const DAYS = 30;
const CHANGED_A_DAY = 50;
const FLAW = "CVE-2023-45853";

/** The site has built snapshots 1 and 2, and 1 is live. `baseline` is the time of one host's scan by the release. */
export async function measureSystems(
  site: Site,
  { baseline, month }: { baseline: number; month: boolean },
): Promise<void> {
  await site.redoubt("key", "update", site.key, "--role", "admin", "--data", site.data);
  await using server = await site.serve();
  for (const [from, to] of [[0, SYSTEMS / 10], [SYSTEMS / 10, SYSTEMS]] as const) {
    heading(`${to} kept systems, beside one host's scan by the released executable`);
    const peak = watchMemory([server.pid]);
    const ms = await timed(() => uploadHosts(site, server, times(to - from, (at) => from + at)));
    single("an upload", { value: ms / (to - from), unit: "ms" });
    single("`systems.db`", { value: site.databaseMib(), unit: "MiB" });
    await measureKept(site, server, { baseline, swap: () => from === 0 ? site.import(2) : site.rollBack() });
    single("peak memory of the server", { value: peak(), unit: "MiB", atMost: 600 });
  }
  if (month) await measureMonth(site, server, baseline);
}

/** Each day brings a snapshot with new flaws, and some hosts report other versions. */
async function measureMonth(site: Site, server: Server, baseline: number): Promise<void> {
  heading(`${SYSTEMS} kept systems after ${DAYS} snapshots`);
  const peak = watchMemory([server.pid]);
  for (let day = 1; day <= DAYS; day++) {
    await site.build(2 + day, [...SECOND, writeNewFlaws(site.dir, day)]);
    const swap = (): Promise<unknown> => site.import(2 + day);
    await (day < DAYS ? swap() : measureKept(site, server, { baseline, swap }));
    rmSync(site.snapshot(2 + day));
    await uploadHosts(site, server, times(CHANGED_A_DAY, (at) => day * CHANGED_A_DAY + at), day);
  }
  const files = readdirSync(site.data, { recursive: true, encoding: "utf8" }).map((path) =>
    statSync(join(site.data, path))
  );
  single("`systems.db`", { value: site.databaseMib(), unit: "MiB" });
  single("the data directory", {
    value: files.reduce((sum, { size }) => sum + size, 0) / 1e6,
    unit: "MB",
    atMost: 2000,
  });
  single("peak memory of the server", { value: peak(), unit: "MiB", atMost: 600 });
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
