/** Checks of matching against Microsoft's updates, CSAF advisories and end-of-life dates. */
import { tmpdir } from "node:os";
import type { Dataset } from "../../src/dataset/mod.ts";
import type { Component } from "../../src/model/mod.ts";
import { isCsaf, readCsaf } from "../../src/sources/csaf/document.ts";
import { readCvrf } from "../../src/sources/microsoft/cvrf.ts";
import { type InputFile, listFiles, walkFile } from "../../src/sources/mod.ts";
import { readAnswers } from "./answers.ts";
import { type Checked, outcomeIn } from "./expected.ts";
import { scanComponents } from "./scan.ts";

export async function checkEndOfLife(dataset: Dataset, data: string): Promise<Checked> {
  const rows = readAnswers<Record<"vendor" | "product" | "version" | "purl" | "eol_date", string>>(data, "eol.tsv");
  const failed: string[] = [];
  for (const { vendor, product, version, purl, eol_date } of rows) {
    const { end_of_life = [] } = await scanComponents(dataset, [{ vendor, product, version, purl: purl || undefined }]);
    const dates = end_of_life.map(({ date }) => date).join();
    if (dates !== eol_date) {
      failed.push(`${product} ${version} should end on ${eol_date}, and ends on ${dates || "no date"}`);
    }
  }
  return { total: rows.length, failed };
}

/** A name that a source uses, at a version that it calls affected and, where it names one, at the fix. */
interface Case {
  component: Component;
  cve: string;
  fixed?: string;
}

export interface PublisherCensus {
  total: number;
  findings: number;
  /** Neither a finding, nor undecided, nor unchecked. */
  silent: string[];
  fixes: number;
  /** Fix versions that are reported as affected. */
  accused: string[];
}

/** Draws one case by rule for each product name in the files under `folder`, and scans it. `every` thins them out. */
export async function publisherCensus(dataset: Dataset, folder: string, { every = 1 } = {}): Promise<PublisherCensus> {
  const cases = new Map<string, Case>();
  async function visit(file: InputFile): Promise<void> {
    const drawn = file.name.endsWith(".xml") ? await microsoftCases(file) : isCsaf(file) ? await csafCases(file) : [];
    for (const each of drawn) cases.set(`${each.component.vendor}\n${each.component.product}`, each);
  }
  for (const file of await listFiles([folder])) await walkFile(file, { visit, progress: () => {}, workDir: tmpdir() });
  const drawn = [...cases.values()].filter((_, at) => at % every === 0);
  const census: PublisherCensus = { total: drawn.length, findings: 0, silent: [], fixes: 0, accused: [] };
  for (const { component, cve, fixed } of drawn) {
    const kindAt = async (version?: string): Promise<string> =>
      outcomeIn(await scanComponents(dataset, [{ ...component, version }]), cve).kind;
    const kind = await kindAt(component.version);
    if (kind === "affected") census.findings++;
    if (kind === "clear") census.silent.push(`${component.vendor}, ${component.product}, ${component.version}: ${cve}`);
    if (fixed === undefined) continue;
    census.fixes++;
    if (await kindAt(fixed) === "affected") {
      census.accused.push(`${component.vendor}, ${component.product}, ${fixed}: ${cve}`);
    }
  }
  return census;
}

/** What comes before 7.5.0 is another product. */
const HAS_EARLIER_BUILD = /^\d+\.\d+\.0*[1-9]\d*(?:\.\d+)?$/;

/** Lowers the last number that is not 0. */
function justBefore(version: string): string {
  return version.replace(/0*([1-9]\d*)((?:\.0+)*)$/, (_, number, zeros) => `${number - 1}${zeros && ".9"}`);
}

async function microsoftCases(file: InputFile): Promise<Case[]> {
  const { products, vulnerabilities } = await readCvrf(file);
  return vulnerabilities.filter(({ id }) => id.startsWith("CVE-")).flatMap(({ id: cve, fixes }) =>
    fixes.filter(({ subType, fixedBuild }) => subType === "Security Update" && HAS_EARLIER_BUILD.test(fixedBuild))
      .flatMap(({ productIds, fixedBuild: fixed }) =>
        productIds.map((id) => products.get(id) ?? "").filter((product) => !/Mariner|Azure Linux/.test(product))
          .map((product) => ({ component: { vendor: "Microsoft", product, version: justBefore(fixed) }, cve, fixed }))
      )
  );
}

async function csafCases(file: InputFile): Promise<Case[]> {
  const { products, vulnerabilities } = readCsaf(await file.json());
  const names = Array.from(products.values(), ({ branches }) => branches[1]?.name);
  return vulnerabilities.flatMap(({ cve, status }) =>
    status.known_affected.flatMap((id): Case[] => {
      const [vendor, product, leaf] = products.get(id)?.branches.map(({ name }) => name) ?? [];
      // Where a release has an entry of its own, the product's general range is not about it.
      if (!cve || !vendor || !product || !leaf || names.some((name) => name?.startsWith(`${product} V`))) return [];
      const [, operator, bound] =
        /^(?:vers:all\/)?\s*([<>]=|<|)\s*v?(\d+(?:\.\d+)+)$/i.exec(leaf.replace(/^all versions prior to/i, "<")) ?? [];
      const any = /\bV(\d[\d.]*\d|\d)/.exec(product)?.[1] ?? "1.0";
      // A version that no rule here reads is sent as the advisory writes it.
      const version = leaf === "vers:all/*"
        ? any
        : !bound
        ? leaf.replace(/^(?:vers:all\/)?\s*[<>]=/, "")
        : operator === "<"
        ? justBefore(bound)
        : bound;
      return [{ component: { vendor, product, version }, cve, fixed: operator === "<" ? bound : undefined }];
    })
  );
}
