/** Measures the built executable, each figure beside its baseline. docs/performance.md has the method. */
import { mkdirSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { runScript } from "../lib/output.ts";
import { measureAdvisories } from "./advisories.ts";
import { measureChecksums } from "./checksums.ts";
import { measureCollect } from "./collect.ts";
import { measureFleet } from "./fleet.ts";
import { measureFloods } from "./floods.ts";
import { measureAllSources, measureBuild, measureImport, measureRestart, measureSwap } from "./lifecycle.ts";
import { measureLimits } from "./limits.ts";
import { watchMemory } from "./processes.ts";
import { measureAgainstRelease } from "./release.ts";
import { heading, single } from "./results.ts";
import { measureScan } from "./scan.ts";
import { inputsOf, makePrograms, Site } from "./site.ts";
import { soak } from "./soak.ts";
import { measureSearch, measureThroughput } from "./throughput.ts";
import { makeWorkloads } from "./workloads.ts";

const PARTS = ["full", "tenth", "scan", "collect", "real"];
const FURTHER_PARTS = ["release", "fleet", "checksums", "advisories", "floods", "build", "soak"];
const SOAK_SECONDS = 600;

const command = new Command("npm run bench --")
  .addArgument(
    new Argument("[part...]", "what to measure").choices([...PARTS, ...FURTHER_PARTS]).default(PARTS),
  )
  .option(
    "--work <dir>",
    "where the data goes; synthetic sources are kept for the next run",
    join(tmpdir(), "redoubt-bench"),
  )
  .option("--seconds <n>", "the length of each round of load", Number, 1)
  .option("--peer <path>", "the osv-scanner program", "osv-scanner")
  .option("--released <path>", "the executable of an earlier release, for the parts named release and fleet")
  .option("--stress", "after the real part, try the limits")
  .option("--month", "after the fleet part, bring its systems 30 snapshots")
  .option("--keep", "keep each part's snapshots and data directory")
  .parse();
const { work, seconds, peer, released, keep, stress, month = false } = command.opts<
  { work: string; seconds: number; peer: string; released?: string; keep?: boolean; stress?: boolean; month?: boolean }
>();
const parts = command.processedArgs[0] as string[];
if (parts.some((part) => ["release", "fleet"].includes(part)) && !released) {
  command.error("The parts named release and fleet need --released.");
}
mkdirSync(work, { recursive: true });
const { executable, deno } = await makePrograms(work);

async function measureSet(set: string, site: Site): Promise<void> {
  const inputs = inputsOf(set, work);
  heading(`${set}: the executable`);
  await measureBuild(site, inputs);
  await measureImport(site);
  await measureRestart(site);
  await site.build(2, inputs.nextArgs);
  // The full set also runs on Deno, to show what the choice of runtime costs.
  for (const programs of set === "full" ? [executable, deno] : [executable]) {
    if (programs === deno) heading(`${set}: on Deno`);
    await using server = await site.serve(programs);
    const peak = watchMemory([server.pid]);
    const workloads = await makeWorkloads(site, server);
    const rates: number[] = [];
    for (const workload of workloads) {
      rates.push(await measureThroughput(workload, { site, server, programs, seconds }));
    }
    await measureSearch({ site, server, seconds });
    single("peak memory while serving those", { value: peak(), unit: "MiB", atMost: 400 });
    if (programs === executable) await measureSwap(site, { server, workload: workloads[0]!, fullRate: rates[0]! });
  }
}

await runScript(async () => {
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`);
  for (const part of parts) {
    const site = await Site.create(join(work, part), executable);
    if (part === "scan") {
      await measureScan(site, peer);
    } else if (part === "collect") {
      await measureCollect(executable.redoubt, site.dir);
    } else if (part === "release") {
      heading("The full set, beside the released executable");
      await measureAgainstRelease(site, { released: released!, work, seconds });
    } else if (part === "fleet") {
      await measureFleet(site, { released: released!, work, month });
    } else if (part === "advisories") {
      heading("200,000 reports of malware and 10,000 VEX documents, beside a quarter of each");
      await measureAdvisories(site, work);
    } else if (part === "build") {
      heading("All the sources, beside only decompressing and parsing them");
      await measureAllSources(site);
    } else if (part === "soak") {
      heading("A soak of ten minutes");
      await soak(site, SOAK_SECONDS);
    } else if (part === "floods") {
      await measureFloods(executable.redoubt, site.dir);
    } else if (part === "checksums") {
      heading("The full set, beside a build that does not check what it reads");
      await measureChecksums(site, { work, seconds });
    } else {
      await measureSet(part, site);
      if (part === "real" && stress) await site.rollBack().then(() => measureLimits(site));
    }
    if (!keep) rmSync(site.dir, { recursive: true });
  }
  return "";
});
