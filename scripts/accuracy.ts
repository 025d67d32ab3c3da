/** Builds the reference data, scans with it, and prints how well the findings agree with independent answers. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { buildPayload } from "../src/builder/mod.ts";
import { type Dataset, deriveIndexes, openDataset } from "../src/dataset/mod.ts";
import { readInventory } from "../src/inventory/mod.ts";
import { scanInventory } from "./accuracy/scan.ts";
import { type Agreement, checkCases, checkEcosystems, peersFiles } from "./accuracy/answers.ts";
import { takeCensus } from "./accuracy/census.ts";
import { checkDebian } from "./accuracy/debian.ts";
import { takeDistributionCensus } from "./accuracy/distributions.ts";
import { type Checked, checkExpected } from "./accuracy/expected.ts";
import { checkEndOfLife, publisherCensus } from "./accuracy/publishers.ts";

const MAX_DIFFERENCES = 100;

const print = (line: string): void => void process.stdout.write(`${line}\n`);
const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

function printAgreement(title: string, { expected, recall, precision, missed, extra }: Agreement): void {
  print(`${title}: ${expected} expected, recall ${percent(recall)}, precision ${percent(precision)}`);
  printSome({ missed, extra });
}

function printSome(lists: Record<string, string[]>): void {
  for (const [label, lines] of Object.entries(lists)) {
    for (const line of lines.slice(0, MAX_DIFFERENCES)) print(`  ${label}: ${line}`);
    if (lines.length > MAX_DIFFERENCES) print(`  and ${lines.length - MAX_DIFFERENCES} more ${label}`);
  }
}

function printChecked(title: string, { total, failed }: Checked): void {
  print(`${title}: ${total - failed.length} of ${total} hold`);
  for (const line of failed) print(`  failed: ${line}`);
}

type Check = (dataset: Dataset, data: string) => Promise<void>;

const table = (name: string): Check => async (dataset, data) =>
  printChecked(name, await checkExpected(dataset, data, name));

/** For a snapshot of `upstream/`. */
const UPSTREAM_CHECKS: Record<string, Check> = {
  cases: async (dataset, data) => printChecked("cases.tsv", await checkCases(dataset, data)),
  reported: table("reported.tsv"),
  files: table("files/expected.tsv"),
  async ecosystems(dataset, data): Promise<void> {
    printAgreement("Ecosystems from all sources, against osv-scanner", await checkEcosystems(dataset, data));
  },
  async "same-files"(_, data): Promise<void> {
    const dataset = await datasetIn(join(dir, "same-files"), peersFiles(data));
    printAgreement("Ecosystems from only its own files, against osv-scanner", await checkEcosystems(dataset, data));
    dataset.close();
  },
  async census(dataset, data): Promise<void> {
    const census = await takeCensus(dataset, data);
    for (const [group, { total, affected, undecided, unchecked, clear }] of Object.entries(census)) {
      const counts = `${undecided.length} undecided, ${unchecked.length} unchecked, ${clear.length} clear`;
      print(`${group}: ${total} scanned, ${percent(affected.length / total)} findings, ${counts}`);
      printSome(group === "Fix versions" ? { accused: affected } : { silent: clear });
    }
  },
  async debian(dataset, data): Promise<void> {
    const { withSources, bare } = await checkDebian(dataset, data);
    printAgreement("Debian 12 with source packages, against dpkg", withSources);
    printAgreement("Debian 12 as names and versions only, against dpkg", bare);
  },
  async inventories(dataset, data): Promise<void> {
    for (const name of readdirSync(join(data, "inventories")).filter((name) => name !== "README.md")) {
      const inventory = await readInventory(readFileSync(join(data, "inventories", name)));
      const { checked, matched_cves, advisories, unchecked } = await scanInventory(dataset, inventory);
      const reasons = [...new Set(unchecked.map(({ reason }) => reason))]
        .map((reason) => `, ${unchecked.filter((each) => each.reason === reason).length} ${reason}`);
      print(`${name}: ${matched_cves} CVEs, ${advisories.length} advisories; ${checked} checked${reasons.join("")}`);
    }
  },
};

/** For a snapshot of `upstream/` and `advisories/`. */
const ADVISORY_CHECKS: Record<string, Check> = {
  windows: table("windows.tsv"),
  distributions: table("distributions.tsv"),
  ics: table("ics.tsv"),
  eol: async (dataset, data) => printChecked("eol.tsv", await checkEndOfLife(dataset, data)),
  async publishers(dataset, data): Promise<void> {
    for (const folder of ["windows", "ics"]) {
      const { total, findings, silent, fixes, accused } = await publisherCensus(
        dataset,
        join(data, "advisories", folder),
      );
      print(
        `Census of ${folder}/: ${total} names, ${findings} findings, ${silent.length} silent; ${accused.length} of ${fixes} fixes accused`,
      );
      for (const line of silent) print(`  silent: ${line}`);
      for (const line of accused) print(`  accused: ${line}`);
    }
  },
  malicious: table("malicious.tsv"),
  async "distribution-census"(dataset, data): Promise<void> {
    for (const [source, { total, affected, clear }] of Object.entries(await takeDistributionCensus(dataset, data))) {
      print(`Census of ${source}: ${total} drawn, ${affected.length} found, ${clear.length} silent`);
      for (const line of clear.slice(0, MAX_DIFFERENCES)) print(`  silent: ${line}`);
    }
  },
};

/** Builds and derives only what `dir` lacks. */
async function datasetIn(dir: string, paths: string[]): Promise<Dataset> {
  const [payload, indexes] = [join(dir, "payload.db"), join(dir, "indexes")];
  const unfinished = join(dir, "unfinished");
  const make = async (path: string, write: () => unknown): Promise<void> => {
    if (existsSync(path)) return;
    for (const stale of [unfinished, indexes]) rmSync(stale, { recursive: true, force: true });
    await write();
    renameSync(unfinished, path);
  };
  mkdirSync(dir, { recursive: true });
  await make(payload, () => {
    process.stderr.write("Building the reference data, which can take a minute or two.\n");
    return buildPayload(unfinished, { paths, workDir: dir });
  });
  await make(indexes, () => {
    mkdirSync(unfinished);
    deriveIndexes(payload, unfinished);
  });
  return openDataset(indexes);
}

const command = new Command("npm run accuracy --").argument("[folder]", "the reference data")
  .option("--advisories", "build advisories/ too, and check its answers")
  .option("--only <checks...>", Object.keys({ ...UPSTREAM_CHECKS, ...ADVISORY_CHECKS }).join(", "))
  .option("--keep <dir>", "keep payload.db and indexes/ there, and reuse them; delete one to make it again")
  .parse();
const options = command.opts<{ advisories?: boolean; only?: string[]; keep?: string }>();
const data = command.args[0] ?? fileURLToPath(new URL("../../shared/data", import.meta.url));
if (!existsSync(join(data, "answers"))) {
  command.error(`No reference data in "${data}". Name a folder that holds upstream/, answers/ and inventories/.`);
}
const checks = (options.only ?? Object.keys(options.advisories ? ADVISORY_CHECKS : UPSTREAM_CHECKS))
  .map((name) => UPSTREAM_CHECKS[name] ?? ADVISORY_CHECKS[name] ?? command.error(`There is no check "${name}".`));
const dir = options.keep ?? mkdtempSync(join(tmpdir(), "redoubt-accuracy-"));
try {
  const folders = options.advisories ? ["upstream", "advisories"] : ["upstream"];
  const dataset = await datasetIn(dir, folders.map((name) => join(data, name)));
  for (const check of checks) await check(dataset, data);
  dataset.close();
} finally {
  if (!options.keep) rmSync(dir, { recursive: true, force: true });
}
