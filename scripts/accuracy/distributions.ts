/**
 * Scans each package that the distributions' advisories and the reports of malware name, at a version that they call
 * affected. The samples are drawn by rule from the files, with none of Redoubt's readers.
 */
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Dataset } from "../../src/dataset/mod.ts";
import type { Component } from "../../src/model/mod.ts";
import { listFiles, walkFile } from "../../src/sources/mod.ts";
import { type Outcome, outcomeIn } from "./expected.ts";
import { scanComponents } from "./scan.ts";

const FOLDERS = ["redhat", "rocky", "suse", "ubuntu", "debian", "malicious"];
/** OSV's ecosystems and the tails of Red Hat's CPE names, as an SBOM would give their releases. */
const RELEASES: [RegExp, string][] = [
  [/^Red Hat:(?:enterprise_linux|rhel_(?:els|eus|aus|e4s|tus)):([\d.]+)(?::.*)?$/, "rhel-$1"],
  [/^Rocky Linux:(\d+)$/, "rocky-$1"],
  [/^SUSE:Linux Enterprise (?:Server|Module).* (\d\d) SP(\d).*$/, "sles-$1.$2"],
  [/^openSUSE:Leap ([\d.]+)$/, "opensuse-leap-$1"],
  [/^Ubuntu:(?:Pro:)?([\d.]+)(?::LTS)?$/, "ubuntu-$1"],
];
/** Below every real version. */
const OLD = "0.0.1-1";

interface OsvRecord {
  id: string;
  withdrawn?: string;
  related?: string[];
  upstream?: string[];
  affected?: {
    package: { ecosystem: string; name: string };
    versions?: string[];
    ranges?: { events: { introduced?: string; fixed?: string }[] }[];
    ecosystem_specific?: { binaries?: Record<string, string>[] };
  }[];
}

interface Branch {
  branches?: Branch[];
  product?: { product_id: string; product_identification_helper?: { cpe?: string; purl?: string } };
}

interface Vex {
  document: { tracking: { current_release_date: string } };
  product_tree?: Branch & {
    relationships?: {
      full_product_name: { product_id: string };
      product_reference: string;
      relates_to_product_reference: string;
    }[];
  };
  vulnerabilities?: { cve: string; product_status?: { known_affected?: string[] } }[];
}

type Tracker = Record<string, Record<string, { releases: Record<string, { status: string; fixed_version?: string }> }>>;

interface Sample {
  id: string;
  component: Component;
}

/** For each source, its samples by their outcome. */
export type DistributionCensus = Record<string, { total: number } & Record<Outcome["kind"], string[]>>;

function releaseOf(ecosystem: string): string | undefined {
  const [pattern, release] = RELEASES.find(([each]) => each.test(ecosystem)) ?? [];
  return pattern && ecosystem.replace(pattern, release!);
}

/** A tilde puts a version just below itself, for dpkg and rpm alike. */
function justBelow(fix: string | undefined): string {
  return fix === undefined ? OLD : `${fix}~`;
}

function* osvSamples({ id, withdrawn, related = [], upstream = [], affected = [] }: OsvRecord): Generator<Sample> {
  if (withdrawn || id.startsWith("LSN-")) return;
  const cve = /CVE-\d+-\d+/.exec([id, ...upstream, ...related].join(" "))?.[0];
  for (const { package: { ecosystem, name }, versions = [], ranges = [], ecosystem_specific } of affected) {
    const events = ranges[0]?.events ?? [];
    if (id.startsWith("MAL-")) {
      const version = versions[0] ?? events[0]!.introduced!.replace(/^0$/, "0.0.1");
      yield { id, component: { vendor: ecosystem, product: name, version } };
    }
    const vendor = releaseOf(ecosystem);
    // An Ubuntu notice gives all its CVEs to all its releases.
    if (!vendor || !cve || id.startsWith("USN-") || /-debug(?:info|source)/.test(name)) continue;
    const version = justBelow(events.find(({ fixed }) => fixed)?.fixed);
    const binaries = ecosystem.includes("SUSE") ? Object.entries(ecosystem_specific?.binaries?.[0] ?? {}) : [];
    yield { id: cve, component: { vendor, product: name, version, source: name } };
    for (const [product, fix] of binaries) yield { id: cve, component: { vendor, product, version: justBelow(fix) } };
  }
}

function* vexSamples({ product_tree: tree = {}, vulnerabilities = [] }: Vex): Generator<Sample> {
  const leaves = ({ branches = [], product }: Branch): NonNullable<Branch["product"]>[] =>
    product ? [product] : branches.flatMap(leaves);
  const helpers = new Map(leaves(tree).map((each) => [each.product_id, each.product_identification_helper ?? {}]));
  for (const { cve, product_status } of vulnerabilities) {
    const open = new Set(product_status?.known_affected);
    for (const { full_product_name, product_reference, relates_to_product_reference } of tree.relationships ?? []) {
      const vendor = releaseOf(helpers.get(relates_to_product_reference)?.cpe?.replace(/^.*?redhat/, "Red Hat") ?? "");
      const { purl = "" } = helpers.get(product_reference) ?? {};
      const product = /^pkg:rpm\/redhat\/([^/@?]+)(?:$|[@?])/.exec(purl)?.[1];
      if (!vendor || !product || !open.has(full_product_name.product_id) || purl.includes(":flatpak")) continue;
      const module = /rpmmod=([^&]+)/.exec(purl)?.[1];
      yield { id: cve, component: { vendor, product, version: module ? `${OLD}.module` : OLD, module } };
    }
  }
}

function* trackerSamples(tracker: Tracker): Generator<Sample> {
  for (const [product, flaws] of Object.entries(tracker)) {
    for (const [id, { releases }] of Object.entries(flaws)) {
      for (const [release, { fixed_version: fix }] of Object.entries(releases)) {
        if (fix !== "0") yield { id, component: { vendor: `debian ${release}`, product, version: justBelow(fix) } };
      }
    }
  }
}

/** Each package of each release is drawn once, with its highest flaw. Of one CVE's VEX documents, the newest counts. */
async function draw(folder: string): Promise<Sample[]> {
  const samples: Sample[] = [];
  const documents = new Map<string, { date: string; samples: Sample[] }>();
  for (const file of await listFiles([folder])) {
    await walkFile(file, {
      workDir: tmpdir(),
      progress: () => {},
      async visit(entry): Promise<void> {
        if (!entry.name.endsWith(".json")) return;
        const json = JSON.parse(await entry.text());
        if (json.document) {
          const [cve, date] = [json.document.tracking.id, json.document.tracking.current_release_date];
          if (date > (documents.get(cve)?.date ?? "")) documents.set(cve, { date, samples: [...vexSamples(json)] });
        } else if (entry.name.startsWith("tracker-")) samples.push(...trackerSamples(json));
        else if (json.id) samples.push(...osvSamples(json));
      },
    });
  }
  const keyOf = ({ component }: Sample): string => `${component.vendor}|${component.product}`;
  const ordered = samples.sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
  const distinct = new Map(ordered.map((sample) => [keyOf(sample), sample]));
  return [...distinct.values(), ...[...documents.values()].flatMap((document) => document.samples)];
}

export async function takeDistributionCensus(dataset: Dataset, data: string): Promise<DistributionCensus> {
  const census: DistributionCensus = {};
  for (const folder of FOLDERS) {
    const drawn = await draw(join(data, "advisories", folder));
    const samples = drawn.filter(({ id }) => !id.startsWith("CVE-") || !dataset.cves?.summary(id)?.rejected);
    census[folder] = { total: samples.length, affected: [], undecided: [], unchecked: [], refused: [], clear: [] };
    for (const { id, component } of samples) {
      const { kind } = outcomeIn(await scanComponents(dataset, [component]), id);
      census[folder][kind].push(`${component.vendor}, ${component.product}, ${component.version}: ${id}`);
    }
  }
  return census;
}
