/** Compares scans with answers that were worked out without Redoubt. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import type { Dataset } from "../../src/dataset/mod.ts";
import { scanComponents } from "./scan.ts";
import type { Component, ScanResponse } from "../../src/model/mod.ts";

/** Findings as `component CVE` lines, set against those expected. */
export interface Agreement {
  expected: number;
  recall: number;
  precision: number;
  missed: string[];
  extra: string[];
}

export function agreementOf(expected: Set<string>, found: Set<string>): Agreement {
  const missed = [...expected].filter((line) => !found.has(line)).sort();
  const extra = [...found].filter((line) => !expected.has(line)).sort();
  const agreed = expected.size - missed.length;
  return { expected: expected.size, recall: agreed / expected.size, precision: agreed / found.size, missed, extra };
}

type Row = Record<"vendor" | "product" | "version" | "cve_id" | "cve_ids" | "affected" | "patched_in", string>;

export function readAnswers<T = Row>(data: string, name: string): T[] {
  return parse(readFileSync(join(data, "answers", name)), { delimiter: "\t", columns: true, quote: false });
}

function componentOf({ vendor, product, version }: Row): Component {
  return { vendor, product, version, slug: `${vendor} ${product} ${version}` };
}

/** Each case says whether one CVE affects one component. Gives those that don't hold. */
export async function checkCases(dataset: Dataset, data: string): Promise<{ total: number; failed: string[] }> {
  const rows = readAnswers(data, "cases.tsv");
  const failed: string[] = [];
  for (const row of rows) {
    const component = componentOf(row);
    if (!holds(row, await scanComponents(dataset, [component]))) failed.push(`${component.slug} ${row.cve_id}`);
  }
  return { total: rows.length, failed };
}

/** "Not affected" has to mean judged and clear, unless no advisory names the product at all. */
function holds(row: Row, { results, unchecked, warnings }: ScanResponse): boolean {
  const finding = results.find(({ cve_id }) => cve_id === row.cve_id);
  if (row.affected === "yes") return finding !== undefined && [finding.patched_in, ""].includes(row.patched_in);
  return !finding && unchecked.every(({ reason }) => reason === "unknown_product") &&
    !warnings.some((warning) => warning.includes(row.cve_id));
}

/** Every CVE of each package version, as osv-scanner reports them. */
export async function checkEcosystems(dataset: Dataset, data: string): Promise<Agreement> {
  const rows = readAnswers(data, "ecosystems.tsv");
  const { results } = await scanComponents(dataset, rows.map(componentOf));
  const expected = rows.flatMap((row) =>
    row.cve_ids.split(",").filter(Boolean).map((id) => `${componentOf(row).slug} ${id}`)
  );
  return agreementOf(new Set(expected), new Set(results.map(({ slug, cve_id }) => `${slug} ${cve_id}`)));
}

/** The files that osv-scanner was given. */
export function peersFiles(data: string): string[] {
  const ecosystems = new Set(readAnswers(data, "ecosystems.tsv").map(({ vendor }) => vendor));
  return [...ecosystems].map((name) => join(data, "upstream", "osv", `${name}.zip`));
}
