/** Checks the tables of answers that say, row by row, whether one flaw affects one component. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RedoubtError } from "../../src/base/mod.ts";
import type { Dataset } from "../../src/dataset/mod.ts";
import { readInventory } from "../../src/inventory/mod.ts";
import type { Component, ScanResponse } from "../../src/model/mod.ts";
import { readAnswers } from "./answers.ts";
import { scanComponents, scanInventory } from "./scan.ts";

/** A row names either a component or, in `file`, an inventory beside the table. */
interface Row extends Partial<Record<"vendor" | "product" | "version" | "purl" | "cpe" | "file" | "fixed", string>> {
  cve: string;
  expect: "affected" | "clear" | "not-silent";
}

export interface Outcome {
  kind: "affected" | "undecided" | "unchecked" | "refused" | "clear";
  fixed?: string;
}

export interface Checked {
  total: number;
  failed: string[];
}

/** `name` is a table in the folder `answers` that has the columns `cve` and `expect`. */
export async function checkExpected(dataset: Dataset, data: string, name: string): Promise<Checked> {
  const rows = readAnswers<Row>(data, name);
  const failed: string[] = [];
  for (const row of rows) {
    const outcome = row.file
      ? await outcomeOfFile(dataset, join(data, "answers", dirname(name), row.file), row.cve)
      : outcomeIn(await scanComponents(dataset, [componentOf(row)]), row.cve);
    if (holds(row, outcome)) continue;
    const subject = row.file ?? [row.vendor, row.product, row.version, row.purl, row.cpe].filter(Boolean).join(", ");
    const [expected, got] = [[row.expect, row.fixed], [outcome.kind, outcome.fixed]]
      .map((words) => words.filter(Boolean).join(" until "));
    failed.push(`${subject}: ${row.cve} should be ${expected}, and is ${got}`);
  }
  return { total: rows.length, failed };
}

/** What a scan's answer says of one flaw, which may be given by any of its ids. */
export function outcomeIn({ results, advisories, undecided = [], unchecked }: ScanResponse, id: string): Outcome {
  const finding = [...results, ...advisories]
    .find((row) => ("cve_id" in row ? row.cve_id : row.advisory_id) === id || row.aliases?.includes(id));
  if (finding) return { kind: "affected", fixed: finding.patched_in };
  if (undecided.some(({ ids }) => ids.includes(id))) return { kind: "undecided" };
  return { kind: unchecked.length > 0 ? "unchecked" : "clear" };
}

async function outcomeOfFile(dataset: Dataset, file: string, id: string): Promise<Outcome> {
  try {
    return outcomeIn(await scanInventory(dataset, await readInventory(readFileSync(file))), id);
  } catch (error) {
    if (error instanceof RedoubtError) return { kind: "refused" };
    throw error;
  }
}

function componentOf({ vendor = "", product = "", version, purl, cpe }: Row): Component {
  return { vendor, product, ...version && { version }, ...purl && { purl }, ...cpe && { cpe } };
}

function holds({ expect, fixed }: Row, outcome: Outcome): boolean {
  if (expect === "not-silent") return outcome.kind !== "clear";
  if (expect === "clear") return outcome.kind !== "affected" && outcome.kind !== "refused";
  return outcome.kind === "affected" && (!fixed || plain(fixed) === plain(outcome.fixed!));
}

/** A leading `V`, an epoch of 0 and zero padding make no difference. */
function plain(version: string): string {
  return version.toLowerCase().replace(/^(?:v|0:)/, "").replace(/(?<!\d)0+(?=\d)/g, "");
}
