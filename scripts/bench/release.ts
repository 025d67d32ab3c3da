/** This checkout beside an earlier release, on the same sources and the same requests. */
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { alternate, type Server, watchMemory } from "./processes.ts";
import { compare, single } from "./results.ts";
import { osvExports, scanBody } from "./scan.ts";
import { inputsOf, Site } from "./site.ts";
import { measureSearch } from "./throughput.ts";
import { makeWorkloads } from "./workloads.ts";
import { rateOf } from "./wrk.ts";

/** Many short rounds, since a shared machine's speed changes from second to second. */
const ROUNDS = 11;

interface Running {
  site: Site;
  server: Server;
}

export async function measureAgainstRelease(
  site: Site,
  { released, work, seconds }: { released: string; work: string; seconds: number },
): Promise<void> {
  // A release may not read a newer snapshot format, so each program builds its own.
  const install = async (site: Site): Promise<void> => {
    await site.build(1, [...inputsOf("full", work).args, ...osvExports()]);
    await site.import(1);
    rmSync(site.snapshot(1));
  };
  const digest = createHash("sha256").update(readFileSync(released)).digest("hex").slice(0, 12);
  const oldSite = await Site.kept(join(work, `released-${digest}`), { ...site.programs, redoubt: [released] }, install);
  await install(site);

  await using server = await site.serve();
  await using oldServer = await oldSite.serve();
  const [ours, theirs] = [{ site, server }, { site: oldSite, server: oldServer }];
  const [peak, oldPeak] = [watchMemory([server.pid]), watchMemory([oldServer.pid])];
  const report = async (name: string, atLeast: number, rate: (running: Running) => Promise<number>): Promise<void> => {
    const measure = { ours: () => rate(ours), baseline: () => rate(theirs) };
    // The first round only warms both up.
    await alternate(1, measure);
    compare(name, { ...await alternate(ROUNDS, measure), unit: "/s", atLeast });
  };

  for (const { name, keeps, file } of await makeWorkloads(site, server)) {
    await report(
      `\`${name}\``,
      keeps,
      ({ site, server }) => rateOf({ url: server.url, key: site.key, paths: file, seconds }),
    );
  }
  const body = scanBody();
  await report("`POST /scan`, 1,000 components", 0.75, (running) => scanRate(running, { body, seconds }));
  await measureSearch({ site, server, seconds });
  single("peak memory while serving those", { value: peak(), unit: "MiB", atMost: 400 });
  single("the same, of the release", { value: oldPeak(), unit: "MiB" });
}

/** Scans a second, sent one after another. */
async function scanRate(
  { site, server }: Running,
  { body, seconds }: { body: string; seconds: number },
): Promise<number> {
  const started = performance.now();
  let count = 0;
  for (; performance.now() - started < 1000 * seconds; count++) await site.text(server, "/api/v1/scan", body);
  return 1000 * count / (performance.now() - started);
}
