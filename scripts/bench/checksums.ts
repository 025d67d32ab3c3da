/** The executable beside one that does not check what it reads, on the same data and the same requests. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { installedPlatform, packExecutable } from "../lib/executable.ts";
import { alternate, type Server } from "./processes.ts";
import { compare } from "./results.ts";
import { inputsOf, Site } from "./site.ts";
import { makeWorkloads } from "./workloads.ts";
import { rateOf } from "./wrk.ts";

const ROUNDS = 9;

export async function measureChecksums(
  { programs }: Site,
  { work, seconds }: { work: string; seconds: number },
): Promise<void> {
  const unchecked = join(work, "unchecked");
  await packExecutable(unchecked, installedPlatform(), "scripts/bench/unchecked.ts");
  const site = await Site.kept(join(work, "checked-site"), programs, async (site) => {
    await site.build(1, inputsOf("full", work).args);
    await site.import(1);
  });
  const twin = await Site.kept(join(work, "unchecked-site"), { ...programs, redoubt: [unchecked] }, (twin) => {
    cpSync(site.data, twin.data, { recursive: true });
    return Promise.resolve(void (twin.key = site.key));
  });

  await using server = await site.serve();
  await using twinServer = await twin.serve();
  for (const { name, file } of await makeWorkloads(site, server)) {
    const rate = ({ url }: Server) => (): Promise<number> => rateOf({ url, key: site.key, paths: file, seconds });
    const measure = { ours: rate(server), baseline: rate(twinServer) };
    // The first round only warms both up.
    await alternate(1, measure);
    compare(`\`${name}\``, { ...await alternate(ROUNDS, measure), unit: "/s", atLeast: 0.9 });
  }
}
