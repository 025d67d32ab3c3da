import process from "node:process";
import { type Command, InvalidArgumentError, Option } from "commander";
import { printable, RedoubtError, table } from "../base/mod.ts";
import { readCertificates } from "../io/mod.ts";
import {
  allFormats,
  applySelection,
  type Catalogue,
  type FetchReport,
  fetchSources,
  formatCatalogue,
  ipInputs,
  publicCatalogue,
  readCatalogue,
  type Selection,
  type SourceOutcome,
} from "../sources/mod.ts";
import { jsonOption, parseDuration, report, warn } from "./common.ts";
import { showProgress } from "./progress.ts";
import { parseWait } from "./sync.ts";

interface FetchFlags extends Selection {
  out?: string;
  catalogue?: string;
  list?: boolean;
  printCatalogue?: boolean;
  caFile?: string;
  timeout: number;
  retries: number;
  retryWait: number;
  json?: boolean;
}

/** Apart from 1, so that a script can tell "some sources are older" from "nothing was done". */
const SOME_FAILED = 2;

export function addFetch(parent: Command): void {
  parent.command("fetch")
    .description("download the sources that a snapshot is built from")
    .option("--out <dir>", "the folder to fill, or to bring up to date")
    .option("--catalogue <file>", "use this catalogue in place of the built-in one")
    .option("--only <ids>", "fetch these sources and no others, as in nvd,kev,osv-*", parseIds)
    .option("--with <ids>", "also fetch these sources, which accepts their licences", parseIds)
    .option("--without <ids>", "leave these sources out", parseIds)
    .option("--allow-restrictive", "also fetch every source with a restrictive licence")
    .option("--list", "list the sources and their licences; download nothing")
    .option("--print-catalogue", "print the catalogue, to edit; download nothing")
    .option("--ca-file <file>", "also trust the certificates in this PEM file")
    .addOption(new Option("--timeout <time>", "the longest silence").argParser(parseWait).default(60_000, "60s"))
    .option("--retries <n>", "how often to try a failed download again", parseRetries, 4)
    .addOption(
      new Option("--retry-wait <time>", "the first pause before a retry; it doubles").argParser(parseDuration)
        .default(2000, "2s"),
    )
    .addOption(jsonOption())
    .addHelpText("after", `\nExit status: 0 if all is current, ${SOME_FAILED} if a source failed, 1 for other errors.`)
    .action(runFetch);
}

function parseIds(text: string, previous: string[] = []): string[] {
  return [...previous, ...text.split(",").map((id) => id.trim())];
}

function parseRetries(text: string): number {
  if (!/^\d{1,2}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 0 to 99.");
  return Number(text);
}

async function runFetch(flags: FetchFlags): Promise<void> {
  const whole = flags.catalogue === undefined ? publicCatalogue() : await readCatalogue(flags.catalogue);
  const catalogue = applySelection(whole, flags);
  if (flags.list) return list(catalogue, flags);
  if (flags.printCatalogue) return report(flags, catalogue, () => formatCatalogue(catalogue).trimEnd().split("\n"));
  const { out } = flags;
  if (!out) throw new RedoubtError("usage", "Give the folder to download to with --out, or --list to see the sources.");
  if (!catalogue.sources.some(({ enabled }) => enabled)) {
    throw new RedoubtError("usage", "No source is selected. Name one with --with; --list shows them.");
  }

  const result = await fetchWithProgress(catalogue, { ...flags, out });
  report(flags, result, () => summary(result.sources));
  if (result.not_refreshed.length > 0 && !flags.only) {
    const ids = result.not_refreshed.join(", ");
    warn(`Not selected, but still in "${out}" and so in its builds: ${ids}. Delete a source's folder to drop it.`);
  }
  const failed = result.sources.filter(({ outcome }) => outcome === "failed");
  for (const { file, message, kept_old_copy } of failed.flatMap(({ failures }) => failures)) {
    warn(`${file}: ${message}. ${kept_old_copy ? "The last good copy stays." : "There is no earlier copy."}`);
  }
  if (failed.length === 0) return;
  const ids = printable(failed.map(({ id }) => id).join(", "));
  process.stderr.write(`${failed.length} of ${result.sources.length} sources failed: ${ids}. Run the fetch again.\n`);
  process.exitCode = SOME_FAILED;
}

async function fetchWithProgress(
  { sources }: Catalogue,
  flags: FetchFlags & { out: string },
): Promise<FetchReport> {
  const ca = flags.caFile === undefined ? undefined : readCertificates(flags.caFile);
  using progress = showProgress();
  return await fetchSources(sources, {
    out: flags.out,
    formats: allFormats(await ipInputs({ ipLists: [], sourcesFiles: [] })),
    ca,
    stallMs: flags.timeout,
    retries: flags.retries,
    backoffMs: flags.retryWait,
    onProgress: progress.update,
    onWarning: warn,
  });
}

/** Leaves out URLs and headers, which may hold keys. */
function list(catalogue: Catalogue, flags: FetchFlags): void {
  const sources = catalogue.sources.map(({ id, gives = "", licence, credit, enabled, restrictive = false }) => (
    { id, gives, licence, credit, enabled, restrictive }
  ));
  const rows = sources.map((
    { id, gives, licence = "As the data states", enabled, restrictive },
  ) => [id, enabled ? "yes" : restrictive ? "opt-in" : "no", licence, gives]);
  report(flags, { sources }, () => table([["SOURCE", "FETCHED", "LICENCE", "GIVES"], ...rows]));
}

function summary(sources: SourceOutcome[]): string[] {
  return table([
    ["SOURCE", "OUTCOME", "FILES", "DOWNLOADED", "CONFIRMED"],
    ...sources.map((source) => [
      source.id,
      source.outcome,
      source.files,
      `${(source.downloaded_bytes / 1e6).toFixed(1)} MB`,
      source.fetched_at || "never",
    ]),
  ]);
}
