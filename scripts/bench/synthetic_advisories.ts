/** Writes seeded reports of malware and an archive of Red Hat's VEX, in their publishers' formats. */
import { createWriteStream, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { pack } from "tar-stream";
import { Random, times } from "./random.ts";

export interface AdvisorySize {
  reports: number;
  documents: number;
}

export const SOURCE_PACKAGES = 1500;
const DATE = "2026-01-01T00:00:00Z";
const ARCHITECTURES = ["aarch64", "ppc64le", "s390x", "x86_64"];
const STREAMS = ["enterprise_linux:8", "enterprise_linux:9", "rhel_eus:8.8", "rhel_eus:9.2", "rhel_e4s:9.0"];

function report(index: number): object {
  const name = `malware-${index}`;
  const versions = index % 2
    ? { versions: ["1.0.0"] }
    : { ranges: [{ type: "SEMVER", events: [{ introduced: "0" }] }] };
  return {
    modified: DATE,
    schema_version: "1.5.0",
    id: `MAL-2025-${index}`,
    aliases: [`GHSA-${index}`],
    summary: `Malicious code in ${name} (npm)`,
    details: "A host that has this package should be taken to be compromised. ".repeat(8),
    affected: [{ package: { ecosystem: "npm", name }, ...versions }],
  };
}

/** Each build is listed for each architecture. A few packages have most of the flaws, as the kernel does. */
function vex(index: number, random: Random): object {
  const [cve, source] = [`CVE-2025-${10_000 + index}`, `package${random.skewed(SOURCE_PACKAGES)}`];
  const binaries = times(2 + random.skewed(24), (each) => `${source}-part${each}`);
  const entries = STREAMS.flatMap((stream) => {
    if (random.chance(0.3)) return [{ stream, rpm: `${source}?arch=src`, isFixed: false }];
    const version = `1.${random.below(50)}-1.el${stream.split(":")[1]!.replace(".", "_")}`;
    const built = binaries.flatMap((name) => ARCHITECTURES.map((arch) => `${name}@${version}?arch=${arch}`));
    return [`${source}@${version}?arch=src`, ...built].map((rpm) => ({ stream, rpm, isFixed: true }));
  });
  const leaf = (id: string, helper: object): object => (
    {
      category: "product_version",
      name: id,
      product: { name: id, product_id: id, product_identification_helper: helper },
    }
  );
  const idsOf = (isFixed: boolean): string[] =>
    entries.filter((each) => each.isFixed === isFixed).map(({ stream, rpm }) => `${stream}:${rpm}`);
  return {
    document: {
      category: "csaf_vex",
      csaf_version: "2.0",
      publisher: { namespace: "https://www.redhat.com" },
      tracking: { id: cve, current_release_date: DATE },
    },
    product_tree: {
      branches: [
        ...STREAMS.map((stream) => leaf(stream, { cpe: `cpe:/o:redhat:${stream}` })),
        ...entries.map(({ rpm }) => leaf(rpm, { purl: `pkg:rpm/redhat/${rpm}` })),
      ],
      relationships: entries.map(({ stream, rpm }) => ({
        category: "default_component_of",
        full_product_name: { name: `${rpm} in ${stream}`, product_id: `${stream}:${rpm}` },
        product_reference: rpm,
        relates_to_product_reference: stream,
      })),
    },
    vulnerabilities: [{
      cve,
      notes: [{ category: "description", text: `A flaw was found in ${source}.` }],
      product_status: { fixed: idsOf(true), known_affected: idsOf(false) },
      remediations: [
        { category: "vendor_fix", url: `https://example.org/RHSA-2025:${index}`, product_ids: idsOf(true) },
        { category: "no_fix_planned", details: "Will not fix", product_ids: idsOf(false) },
      ],
      threats: [{ category: "impact", details: "Moderate" }],
    }],
  };
}

async function writeArchive(path: string, count: number, make: (index: number) => object): Promise<void> {
  const archive = pack();
  const written = pipeline(archive, createGzip({ level: 1 }), createWriteStream(path));
  for (let index = 0; index < count; index++) {
    await new Promise((done) => archive.entry({ name: `${index}.json` }, JSON.stringify(make(index)), done));
  }
  archive.finalize();
  await written;
}

export async function writeAdvisories(dir: string, { reports, documents }: AdvisorySize): Promise<void> {
  mkdirSync(dir, { recursive: true });
  const random = new Random("vex");
  await writeArchive(join(dir, "malware.tar.gz"), reports, report);
  await writeArchive(join(dir, "vex.tar.gz"), documents, (index) => vex(index, random));
}
