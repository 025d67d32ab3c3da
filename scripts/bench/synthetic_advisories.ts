/** Writes seeded reports of malware and an archive of Red Hat's VEX, in their publishers' formats. */
import { createWriteStream, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createZstdCompress } from "node:zlib";
import { pack } from "tar-stream";
import { Random, times } from "./random.ts";

export interface AdvisorySize {
  reports: number;
  documents: number;
}

export const SOURCE_PACKAGES = 1500;
const DATE = "2026-01-01T00:00:00Z";
const REPOSITORIES = ["appstream", "baseos", "crb"];
const STREAMS = [
  "rhel_els:7",
  ...["8", "9", "10"].map((major) => `enterprise_linux:${major}`),
  ...["8.4", "8.6", "8.8", "9.0", "9.2", "9.4"].map((minor) => `rhel_eus:${minor}`),
];
const KERNEL_BINARIES = 45;
/** One document in so many is as large as that of a flaw in glibc, with all its language packs. */
const LARGE_EVERY = 1000;
const LARGE_BINARIES = 1000;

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

/** A package in one stream, and its status. */
interface Entry {
  stream: string;
  rpm: string;
  status: "fixed" | "known_affected" | "known_not_affected";
}

/** A status holds for a source package and all its binaries. A fix is listed again for each repository. */
function entriesOf(source: string, binaries: number, random: Random): Entry[] {
  const names = times(binaries, (each) => `${source}-part${each}`);
  const open = random.chance(0.5) ? "known_affected" : "known_not_affected";
  const isFixed = random.chance(0.4);
  return STREAMS.flatMap((stream): Entry[] => {
    if (!isFixed || random.chance(0.4)) {
      const status = random.chance(0.7) ? open : "known_not_affected";
      return [`${source}?arch=src`, ...names.map((name) => `${name}?upstream=${source}`)].map((rpm) => ({
        stream,
        rpm,
        status,
      }));
    }
    const version = `1.${random.below(50)}-${random.below(20)}.el${stream.split(":")[1]!.replace(".", "_")}`;
    const built = [
      `${source}@${version}?arch=src&epoch=0`,
      ...names.map((name) => `${name}@${version}?epoch=0&upstream=${source}`),
    ];
    return REPOSITORIES.flatMap((each) => built.map((rpm) => ({ stream: `${stream}::${each}`, rpm, status: "fixed" })));
  });
}

/** A quarter of all flaws are the kernel's, which is `package0`. A few other packages have most of the rest. */
function vex(index: number, random: Random): object {
  const isKernel = index % 4 === 0;
  const [cve, source] = [`CVE-2025-${10_000 + index}`, `package${isKernel ? 0 : 1 + random.skewed(SOURCE_PACKAGES)}`];
  const binaries = index % LARGE_EVERY === 1 ? LARGE_BINARIES : isKernel ? KERNEL_BINARIES : 2 + random.skewed(24);
  const entries = entriesOf(source, binaries, random);
  const leaf = (id: string, helper: object): object => (
    {
      category: "product_version",
      name: id,
      product: { name: id, product_id: id, product_identification_helper: helper },
    }
  );
  const idsOf = (status: Entry["status"]): string[] =>
    entries.filter((each) => each.status === status).map(({ stream, rpm }) => `${stream}:${rpm}`);
  const [fixed, known_affected] = [idsOf("fixed"), idsOf("known_affected")];
  const distinct = (member: "stream" | "rpm"): string[] => [...new Set(entries.map((each) => each[member]))];
  return {
    document: {
      category: "csaf_vex",
      csaf_version: "2.0",
      publisher: { namespace: "https://www.redhat.com" },
      tracking: { id: cve, current_release_date: DATE },
    },
    product_tree: {
      branches: [
        ...distinct("stream").map((stream) => leaf(stream, { cpe: `cpe:/o:redhat:${stream}` })),
        ...distinct("rpm").map((rpm) => leaf(rpm, { purl: `pkg:rpm/redhat/${rpm}` })),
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
      product_status: { fixed, known_affected, known_not_affected: idsOf("known_not_affected") },
      remediations: [
        { category: "vendor_fix", url: `https://example.org/RHSA-2025:${index}`, product_ids: fixed },
        { category: "no_fix_planned", details: "Will not fix", product_ids: known_affected },
      ],
      threats: [{ category: "impact", details: "Moderate", product_ids: [...fixed, ...known_affected] }],
    }],
  };
}

async function writeArchive(path: string, count: number, make: (index: number) => object): Promise<void> {
  const archive = pack();
  const written = pipeline(archive, createZstdCompress(), createWriteStream(path));
  for (let index = 0; index < count; index++) {
    await new Promise((done) => archive.entry({ name: `${index}.json` }, JSON.stringify(make(index)), done));
  }
  archive.finalize();
  await written;
}

export async function writeAdvisories(dir: string, { reports, documents }: AdvisorySize): Promise<void> {
  mkdirSync(dir, { recursive: true });
  const random = new Random("vex");
  await writeArchive(join(dir, "malware.tar.zst"), reports, report);
  await writeArchive(join(dir, "vex.tar.zst"), documents, (index) => vex(index, random));
}
