/** Builds the reference data, scans with it, and prints how well the findings agree with independent answers. */
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { buildPayload } from "../src/builder/mod.ts";
import { type Dataset, deriveIndexes, openDataset } from "../src/dataset/mod.ts";
import { readInventory } from "../src/inventory/mod.ts";
import { scanInventory } from "./accuracy/scan.ts";
import { type Agreement, checkCases, checkEcosystems } from "./accuracy/answers.ts";
import { checkDebian } from "./accuracy/debian.ts";

const MAX_DIFFERENCES = 40;

const print = (line: string): void => void process.stdout.write(`${line}\n`);
const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

function printAgreement(title: string, { expected, recall, precision, missed, extra }: Agreement): void {
  print(`${title}: ${expected} expected, recall ${percent(recall)}, precision ${percent(precision)}`);
  for (const [label, lines] of Object.entries({ missed, extra })) {
    for (const line of lines.slice(0, MAX_DIFFERENCES)) print(`  ${label}: ${line}`);
    if (lines.length > MAX_DIFFERENCES) print(`  and ${lines.length - MAX_DIFFERENCES} more ${label}`);
  }
}

async function printFigures(dataset: Dataset, data: string): Promise<void> {
  const { total, failed } = await checkCases(dataset, data);
  print(`Cases: ${total - failed.length} of ${total} hold`);
  for (const line of failed) print(`  failed: ${line}`);
  printAgreement("Ecosystems, against osv-scanner", await checkEcosystems(dataset, data));
  const { withSources, bare } = await checkDebian(dataset, data);
  printAgreement("Debian 12 with source packages, against dpkg", withSources);
  printAgreement("Debian 12 as names and versions only, against dpkg", bare);

  for (const name of readdirSync(join(data, "inventories")).filter((name) => name !== "README.md")) {
    const inventory = readInventory(readFileSync(join(data, "inventories", name)));
    const { checked, matched_cves, advisories, unchecked } = await scanInventory(dataset, inventory);
    const reasons = [...new Set(unchecked.map(({ reason }) => reason))]
      .map((reason) => `, ${unchecked.filter((each) => each.reason === reason).length} ${reason}`);
    print(`${name}: ${matched_cves} CVEs, ${advisories.length} advisories; ${checked} checked${reasons.join("")}`);
  }
}

const data = process.argv[2] ?? fileURLToPath(new URL("../../shared/data", import.meta.url));
if (!existsSync(join(data, "answers"))) {
  process.stderr.write(
    `No reference data in "${data}". Name a folder that holds upstream/, answers/ and inventories/.\n`,
  );
  process.exit(1);
}
const workDir = mkdtempSync(join(tmpdir(), "redoubt-accuracy-"));
try {
  process.stderr.write("Building the reference data, which takes a minute or two.\n");
  const payload = join(workDir, "payload.db");
  await buildPayload(payload, { paths: [join(data, "upstream")], workDir });
  deriveIndexes(payload, workDir);
  const dataset = await openDataset(workDir);
  await printFigures(dataset, data).finally(() => dataset.close());
} finally {
  rmSync(workDir, { recursive: true, force: true });
}
