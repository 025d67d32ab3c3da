import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { DAY_MS, isFullDisk, messageOf, RedoubtError, table } from "../base/mod.ts";
import { buildSnapshot, type Built, nextSequence, rememberSequence } from "../builder/mod.ts";
import { manifestSchema } from "../model/mod.ts";
import { collect, jsonOption, parseDuration, parsePositiveInteger, report, warn } from "./common.ts";
import { showProgress } from "./progress.ts";
import { loadSigningKey, passphraseOption, type PassphraseOptions } from "./signing_key.ts";
import { workFolder } from "./work_folder.ts";

const MOST_JOBS = 64;

interface Flags extends PassphraseOptions {
  key: string;
  out: string;
  name: string;
  sequence?: number;
  expires: number;
  base?: string;
  ipList?: string[];
  sources?: string[];
  workDir?: string;
  jobs?: number;
  json?: boolean;
}

export function addBuild(parent: Command): void {
  parent.command("build")
    .description("build a signed snapshot from source files")
    .argument("[path...]", "files and folders; archives and compressed files are read too")
    .option("--ip-list <type=file>", "a plain address list and its threat type (repeatable)", collect)
    .option("--sources <file>", "a sources file that declares address lists (repeatable)", collect)
    .requiredOption("--key <file>", "the signing key")
    .addOption(passphraseOption())
    .requiredOption("--out <file>", "the file to write, or a folder to write NAME-SEQUENCE.snapshot.zip in")
    .option("--name <name>", "the dataset's name", parseName, "main")
    .option("--sequence <n>", "its place in the order of snapshots (default: the last plus one)", parsePositiveInteger)
    .addOption(
      new Option("--expires <duration>", "when it turns stale").argParser(parseDuration).default(14 * DAY_MS, "14d"),
    )
    .option("--base <snapshot>", "also write a delta from this earlier snapshot")
    .option("--work-dir <dir>", "where to keep temporary files (default: beside the output)")
    .option("--jobs <n>", "how many processes read and merge (default: one for each core, up to 4)", parseJobs)
    .addOption(jsonOption())
    .action(build);
}

function parseName(name: string): string {
  if (manifestSchema.shape.name.safeParse(name).success) return name;
  throw new InvalidArgumentError("Use up to 64 letters, digits, dots, dashes and underscores.");
}

function parseJobs(text: string): number {
  const jobs = parsePositiveInteger(text);
  if (jobs > MOST_JOBS) throw new InvalidArgumentError(`Give at most ${MOST_JOBS}.`);
  return jobs;
}

async function build(paths: string[], flags: Flags): Promise<void> {
  if (paths.length === 0 && !flags.ipList && !flags.sources) {
    throw new RedoubtError("no_records", "Cannot build: name at least one file or folder, --ip-list or --sources.");
  }
  const { name, base } = flags;
  const key = await loadSigningKey(flags.key, flags);
  const isFolder = flags.out.endsWith("/") || statSync(flags.out, { throwIfNoEntry: false })?.isDirectory();
  const outFor = (sequence: number): string =>
    isFolder ? join(flags.out, `${name}-${sequence}.snapshot.zip`) : flags.out;
  const sequence = flags.sequence ?? await nextSequence(name, { keyFile: flags.key, out: outFor(1), base });
  const out = outFor(sequence);
  let built: Built;
  {
    using work = workFolder(flags.workDir ?? dirname(out));
    using progress = showProgress();
    const inputs = { paths, ipLists: flags.ipList, sourcesFiles: flags.sources, workDir: work.path };
    built = await buildSnapshot(out, {
      ...inputs,
      key,
      name,
      sequence,
      base,
      jobs: flags.jobs ?? "auto",
      lifetimeMs: flags.expires,
      progress: progress.update,
    }).catch((cause: unknown) => {
      if (!isFullDisk(cause)) throw cause;
      const message = `Cannot build "${out}": the disk is full. Free some space, or give --work-dir on another disk.`;
      throw new RedoubtError("no_space", message, { cause });
    });
  }
  await rememberSequence(flags.key, built.manifest).catch((error: unknown) =>
    built.report.warnings.push(
      `Cannot note the sequence beside the key, so give --sequence next time: ${messageOf(error)}`,
    )
  );
  built.report.warnings.forEach(warn);
  const result = { file: out, delta: built.delta ?? null, manifest: built.manifest, ...built.report };
  report(flags, result, () => describe(out, built));
}

function describe(out: string, { manifest, delta, report }: Built): string[] {
  const { sources, cves, ips } = report;
  const share = (count: number): string => `${(100 * count / cves).toFixed(1)}%`;
  const skipped = sources.flatMap(({ id, skipped }) =>
    skipped.map(({ reason, count, example }) => [id, count, example ? `${reason} (such as ${example})` : reason])
  );
  const section = (header: string[], rows: (string | number)[][]): string[] =>
    rows.length > 0 ? [...table([header, ...rows]), ""] : [];
  return [
    ...section(
      ["SOURCE", "DATE", "FILES", "READ", "MERGED", "SUPERSEDED", "SKIPPED"],
      sources.map((
        { id, date, files, read, merged, superseded },
      ) => [id, date.slice(0, 10) || "unknown", files, read, merged, superseded, read - merged - superseded]),
    ),
    ...section(["SOURCE", "SKIPPED", "WHY"], skipped),
    ...section(["NOT DATA"], report.not_data.map((path) => [path])),
    ...section(
      ["FIELD", "RECORDS", "COVERAGE"],
      Object.entries(report.coverage).map(([field, count]) => [field, count, share(count)]),
    ),
    `Wrote ${out}: "${manifest.name}" sequence ${manifest.sequence}, with ${cves} CVEs and ${ips} addresses and ranges.`,
    ...delta ? [`Wrote the delta ${delta}.`] : [],
  ];
}
