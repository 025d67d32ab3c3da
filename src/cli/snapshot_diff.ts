import { createReadStream } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { codeOf, printable, table } from "../base/mod.ts";
import {
  type Change,
  DIFF_SECTIONS,
  type DiffOptions,
  type DiffSection,
  diffSnapshots,
  type DiffSummary,
  hasSections,
  type SourceChange,
} from "../builder/mod.ts";
import { FileWriter } from "../io/mod.ts";
import type { SourceEntry } from "../model/mod.ts";
import { readPublicKey } from "../snapshot/mod.ts";
import { collect, jsonOption, parsePositiveInteger, report } from "./common.ts";
import { workFolder } from "./work_folder.ts";

interface DiffFlags {
  trust?: string[];
  limit: number;
  json?: boolean;
}

type Compare = (onChange: DiffOptions["onChange"]) => Promise<DiffSummary>;

const HEADINGS: Record<DiffSection, string> = {
  kev_added: "New in KEV",
  kev_removed: "No longer in KEV",
  cves_added: "CVEs added",
  cves_removed: "CVEs removed",
  cves_changed: "CVEs changed",
  advisories_added: "Advisories added",
  advisories_removed: "Advisories removed",
  advisories_changed: "Advisories changed",
  addresses_added: "Addresses added",
  addresses_removed: "Addresses removed",
  addresses_changed: "Addresses changed",
  epss_changed: "EPSS scores changed",
};
/** Titles for the tables that are only counted. Any other such table is shown by its name. */
const TABLE_TITLES: Record<string, string> = {
  affected: "Match ranges",
  naming: "Product names",
  logo: "Logos",
  ip_meta: "Address details",
  lifecycle: "End-of-life dates",
};
const WIDTH = { value: 30, vendor: 24, detail: 120 };

export function addDiff(parent: Command): void {
  parent.command("diff")
    .description("show what changed between two snapshots, new KEV entries first")
    .argument("<old>", "a full snapshot")
    .argument("<new>", "a full snapshot, or a delta on the old one")
    .option("--trust <pubkey>", "also check that this key signed both; may be repeated", collect)
    .option("--limit <n>", "the most lines in each section; --json has all", parsePositiveInteger, 20)
    .addOption(jsonOption())
    .action(async (from: string, to: string, flags: DiffFlags) => {
      const trusted = flags.trust && await Promise.all(flags.trust.map(readPublicKey));
      using work = workFolder(tmpdir());
      const compare: Compare = (onChange) => diffSnapshots(from, to, { trusted, workDir: work.path, onChange });
      await (flags.json ? printJson(compare, work.path) : printText(compare, flags.limit));
    });
}

/** Each section is gathered in a file, since all of them together may not fit in memory. */
async function printJson(compare: Compare, workDir: string): Promise<void> {
  const writers = new Map(DIFF_SECTIONS.map((section) => [section, new FileWriter(join(workDir, section))]));
  const summary = await compare((section, change) => {
    const writer = writers.get(section)!;
    writer.write(`${writer.size > 0 ? "," : ""}\n    ${JSON.stringify(change)}`);
  }).finally(() => writers.forEach((writer) => writer[Symbol.dispose]()));
  async function* pieces(): AsyncGenerator<string | Uint8Array> {
    yield JSON.stringify(summary, null, 2).slice(0, -"\n}".length);
    for (const section of DIFF_SECTIONS) {
      yield `,\n  "${section}": [`;
      yield* createReadStream(join(workDir, section));
      yield summary.counts[section] > 0 ? "\n  ]" : "]";
    }
    yield "\n}\n";
  }
  await pipeline(pieces, process.stdout, { end: false }).catch((error) => {
    if (codeOf(error) !== "EPIPE") throw error;
  });
}

async function printText(compare: Compare, limit: number): Promise<void> {
  const shown = new Map(DIFF_SECTIONS.map((section) => [section, [] as string[][]]));
  const summary = await compare((section, change) => {
    if (shown.get(section)!.length < limit) shown.get(section)!.push(cellsOf(change));
  });
  const { from, to, counts, sources } = summary;
  const others = Object.entries(summary.tables)
    .filter(([name, { added, removed, changed }]) => !hasSections(name) && added + removed + changed > 0)
    .map(([name, { added, removed, changed }]) => [
      TABLE_TITLES[name] ?? name,
      `${added} added, ${removed} removed, ${changed} changed`,
    ]);
  report({}, summary, () => [
    `${from.name}-${from.sequence} (built ${from.built_at}) to ${to.name}-${to.sequence} (built ${to.built_at})`,
    summary.signatures_checked ? "Signatures and hashes are good." : "Hashes are good; --trust checks signatures too.",
    ...summary.same_content ? ["", "The two hold the same records."] : [],
    ...DIFF_SECTIONS.flatMap((name) => section(HEADINGS[name], shown.get(name)!, counts[name])),
    ...section("Other tables changed", others, others.length),
    ...section("Sources changed", sources.slice(0, limit).map(sourceCells), sources.length),
  ]);
}

function section(heading: string, rows: string[][], count: number): string[] {
  if (count === 0) return [];
  const more = count > rows.length ? [`and ${count - rows.length} more`] : [];
  return ["", `${heading}: ${count}`, ...[...table(rows), ...more].map((line) => `  ${line}`)];
}

function cellsOf({ id, severity, vendor, description, sources, fields }: Change): string[] {
  const changes = Object.entries(fields ?? {}).map(([name, { from, to }]) => {
    const values = [from, to].map((value) => String(value ?? "") || "none");
    const isShort = values.every((text) => text.length <= WIDTH.value && !text.includes("[object"));
    return isShort && name !== "match_ranges" ? `${name} ${values.join(" -> ")}` : name;
  });
  const detail = fields ? changes.join("; ") : description ?? sources?.join(", ") ?? "";
  return [id, severity, vendor && clip(vendor, WIDTH.vendor), clip(detail, fields ? Infinity : WIDTH.detail)]
    .filter((cell) => cell !== undefined);
}

function clip(text: string, width: number): string {
  const characters = [...printable(text)];
  return characters.length <= width ? characters.join("") : `${characters.slice(0, width - 3).join("")}...`;
}

function sourceCells({ id, from, to }: SourceChange): string[] {
  const state = ({ records, date }: SourceEntry): string => `${records} records, ${date || "undated"}`;
  if (!from || !to) return [id, `${to ? "new" : "LOST"}: ${state((to ?? from)!)}`];
  const terms = from.licence === to.licence ? "" : `; licence now ${to.licence}`;
  return [id, `${state(from)} -> ${state(to)}${terms}`];
}
