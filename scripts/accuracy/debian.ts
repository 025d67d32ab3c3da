/** Works out a Debian 12 system's findings from Debian's own records and dpkg, with none of Redoubt's matching. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Dataset } from "../../src/dataset/mod.ts";
import { scanComponents } from "./scan.ts";
import { listFiles, walkFile } from "../../src/sources/mod.ts";
import { type Agreement, agreementOf } from "./answers.ts";

interface OsvRecord {
  id: string;
  related?: string[];
  withdrawn?: string;
  affected?: { package?: { ecosystem?: string; name?: string }; ranges?: { events: { fixed?: string }[] }[] }[];
}

/** By source package and CVE: the versions that fix it, `""` standing for "not fixed". */
type Fixes = Map<string, Map<string, string[]>>;

/** Debian's record of a CVE has the last word, and an erratum counts where that is silent. */
async function readFixes(archive: string): Promise<Fixes> {
  const [tracker, errata]: [Fixes, Fixes] = [new Map(), new Map()];
  const add = ({ id, related = [], withdrawn, affected = [] }: OsvRecord): void => {
    const [table, cves] = id.startsWith("CVE-")
      ? [tracker, [id]]
      : [errata, related.filter((each) => /^CVE-/.test(each))];
    for (const { package: { ecosystem, name = "" } = {}, ranges = [] } of withdrawn ? [] : affected) {
      if (ecosystem !== "Debian:12") continue;
      const byCve = table.get(name) ?? new Map<string, string[]>();
      const fixes = ranges.map(({ events }) => events.find(({ fixed }) => fixed)?.fixed ?? "");
      for (const cve of cves) table.set(name, byCve.set(cve, [...byCve.get(cve) ?? [], ...fixes]));
    }
  };
  const [file] = await listFiles([archive]);
  await walkFile(file!, {
    workDir: tmpdir(),
    progress: () => {},
    async visit(entry): Promise<void> {
      const text = await entry.text();
      if (text.includes('"Debian:12"')) add(JSON.parse(text));
    },
  });
  for (const [name, byCve] of tracker) errata.set(name, new Map([...errata.get(name) ?? [], ...byCve]));
  return errata;
}

/** Of lines that each hold two versions, those where dpkg calls the first the older. */
function olderByDpkg(pairs: Set<string>): Set<string> {
  const script = 'while read -r a b; do if dpkg --compare-versions "$a" lt "$b"; then echo "$a $b"; fi; done';
  return new Set(
    execFileSync("sh", ["-c", script], { input: [...pairs, ""].join("\n"), encoding: "utf8" }).split("\n"),
  );
}

/** The same list is scanned twice: with each package's source, and as bare names and versions. */
export async function checkDebian(dataset: Dataset, data: string): Promise<Record<"withSources" | "bare", Agreement>> {
  const fixes = await readFixes(join(data, "upstream/osv/Debian.tar.gz"));
  const packages = readFileSync(join(data, "inventories/debian-12-dpkg.tsv"), "utf8").trim().split("\n")
    .map((line) => line.split("\t") as [string, string, string, string])
    // Debian's fix versions say nothing of NodeSource's build.
    .filter(([, version]) => !version.includes("nodesource"));
  const flaws = packages.flatMap(([name, , source, version]) =>
    [...fixes.get(source) ?? []].flatMap(([cve, versions]) => versions.map((fix) => ({ name, cve, version, fix })))
  );
  const older = olderByDpkg(new Set(flaws.filter(({ fix }) => fix).map(({ version, fix }) => `${version} ${fix}`)));
  const expected = new Set(
    flaws.filter(({ cve, version, fix }) =>
      (!fix || older.has(`${version} ${fix}`)) && !dataset.cves?.summary(cve)?.rejected
    )
      .map(({ name, cve }) => `${name} ${cve}`),
  );
  const compare = async (withSources: boolean): Promise<Agreement> => {
    const components = packages.map(([product, version, source, source_version]) =>
      withSources
        ? { vendor: "Debian:12", product, version, source, source_version }
        : { vendor: "dpkg", product, version }
    );
    const { results } = await scanComponents(dataset, components);
    return agreementOf(expected, new Set(results.map(({ slug, cve_id }) => `${slug} ${cve_id}`)));
  };
  return { withSources: await compare(true), bare: await compare(false) };
}
