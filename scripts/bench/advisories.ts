/** How time and memory grow with reports of malware and Red Hat's VEX. The baseline is a set of a tenth of the size. */
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { watchMemory } from "./processes.ts";
import { times } from "./random.ts";
import { compare, single } from "./results.ts";
import type { Site } from "./site.ts";
import { type AdvisorySize, SOURCE_PACKAGES, writeAdvisories } from "./synthetic_advisories.ts";

const GROWTH = 10;
const MEMORY_GROWTH = 2.5;
const LARGE: AdvisorySize = { reports: 200_000, documents: 60_000 };
const SMALL: AdvisorySize = { reports: LARGE.reports / GROWTH, documents: LARGE.documents / GROWTH };

type Figures = Record<"buildSeconds" | "buildMib" | "importMib" | "serverMib", number>;

/** They are kept in `work` for later runs. */
async function sourcesOf(size: AdvisorySize, work: string): Promise<string> {
  const dir = join(work, `advisories-${size.reports}-sources`);
  if (!existsSync(dir)) {
    await writeAdvisories(`${dir}.partial`, size);
    renameSync(`${dir}.partial`, dir);
  }
  return dir;
}

/** The server scans every source package of one release, and as many reported packages. */
async function figuresOf(site: Site, sequence: number, sources: string): Promise<Figures> {
  const build = await site.build(sequence, [sources]);
  const imported = await site.import(sequence);
  await using server = await site.serve();
  const peak = watchMemory([server.pid]);
  const components = times(SOURCE_PACKAGES, (index) => [
    { vendor: "rhel 9.2", product: `package${index}-part0`, version: "0:1.40-1.el9_2" },
    { vendor: "npm", product: `malware-${index}`, version: "1.0.0" },
  ]).flat();
  const answer = await site.text(server, "/api/v1/scan", JSON.stringify({ fingerprint: "b".repeat(16), components }));
  const { results, advisories } = JSON.parse(answer);
  if (results.length === 0 || advisories.length !== SOURCE_PACKAGES) throw new Error("The scan lacks findings.");
  return { buildSeconds: build.seconds, buildMib: build.peakMib, importMib: imported.peakMib, serverMib: peak() };
}

export async function measureAdvisories(site: Site, work: string): Promise<void> {
  const small = await figuresOf(site, 1, await sourcesOf(SMALL, work));
  const large = await figuresOf(site, 2, await sourcesOf(LARGE, work));
  const growth = (title: string, figure: keyof Figures, unit: string, atMost: number): void =>
    compare(title, { ours: large[figure], baseline: small[figure], unit, atMost });
  growth("`snapshot build`", "buildSeconds", "s", GROWTH);
  growth("its peak memory, with its helpers", "buildMib", "MiB", MEMORY_GROWTH);
  growth("peak memory of `snapshot import`", "importMib", "MiB", MEMORY_GROWTH);
  growth("peak memory of the server, in a scan", "serverMib", "MiB", MEMORY_GROWTH);
  single("the same, at the large size", { value: large.serverMib, unit: "MiB", atMost: 400 });
}
