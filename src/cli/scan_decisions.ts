/** The site's decisions and the files of `--vex`, applied to a scan. */
import { codeOf, messageOf, quote } from "../base/mod.ts";
import { siteOnServer } from "../client/mod.ts";
import { type Decision, type Inventory, MAX_SITE_PAGE, type ScanOutcome, type VexReport } from "../model/mod.ts";
import { readDecisions } from "../systems/mod.ts";
import { readVex, triageScan, type VexDocument } from "../triage/mod.ts";
import type { DataOrServer } from "./data_or_server.ts";
import { withVexFile } from "./site/vex.ts";

/** The refusals of a key that may not read decisions. They need no warning in a scan that keeps nothing. */
const NOT_OFFERED = ["role_required", "sandbox_key"];

export interface VexFile {
  file: string;
  document: VexDocument;
}

interface Options {
  source: DataOrServer;
  inventory: Inventory;
  files: VexFile[];
  system?: { name: string; tags: string[] };
}

export async function readVexFiles(files: string[] = []): Promise<VexFile[]> {
  const read: VexFile[] = [];
  for (const file of files) read.push({ file, document: await withVexFile(file, readVex) });
  return read;
}

/** Decisions that can't be read hide nothing, so the scan goes on without them. */
export async function withDecisions(
  scanned: ScanOutcome,
  { source, files, ...options }: Options,
): Promise<ScanOutcome> {
  const warnings: string[] = [];
  const hasFlaws = scanned.results.length + scanned.advisories.length > 0 || scanned.undecided !== undefined;
  const decisions = !hasFlaws ? [] : await decisionsAt(source, options.system?.name).catch((error) => {
    if (options.system || !NOT_OFFERED.includes(codeOf(error) ?? "")) {
      // The server's advice, to change the key's role, would end a host's nightly uploads.
      const why = codeOf(error) === "role_required"
        ? "This key may not read them. They still apply to the kept system's findings."
        : messageOf(error);
      warnings.push(`None of the site's decisions were applied. ${why}`);
    }
    return [];
  });
  const documents = files.map(({ document }) => document);
  const { outcome, reports } = await triageScan(scanned, { ...options, decisions, documents, now: Date.now() });
  warnings.push(...reports.flatMap((report, place) => unmatchedNote(files[place]!.file, report)));
  return { ...outcome, warnings: [...warnings, ...outcome.warnings] };
}

async function decisionsAt(source: DataOrServer, system: string | undefined): Promise<Decision[]> {
  if ("data" in source) return await readDecisions(source.data);
  const site = siteOnServer(await source.connect());
  const query = { state: "active", system, site_wide: system ? undefined : true, limit: MAX_SITE_PAGE } as const;
  const decisions: Decision[] = [];
  for (let page = 1, pages = 1; page <= pages; page++) {
    const { data, total_pages } = await site.decisions({ ...query, page });
    decisions.push(...data);
    pages = total_pages;
  }
  return decisions;
}

function unmatchedNote(file: string, { statements, unmatched }: VexReport): string[] {
  const first = statements.find(({ result }) => result === "unmatched");
  if (!first) return [];
  const counted = `${unmatched} of the ${statements.length} statements in ${quote(file)} matched nothing.`;
  return [`${counted} The first is on ${first.id}: ${first.why[0]}`];
}
