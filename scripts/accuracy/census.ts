/**
 * Scans each name that the CVE list and KEV use, at a version that the CVE's record calls affected, and at its fix.
 * The samples are drawn by rule from the upstream files, with none of Redoubt's readers.
 */
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Dataset } from "../../src/dataset/mod.ts";
import type { Component } from "../../src/model/mod.ts";
import { listFiles, walkFile } from "../../src/sources/mod.ts";
import { type Outcome, outcomeIn } from "./expected.ts";
import { scanComponents } from "./scan.ts";

const RECORDS = "upstream/cve5/vulnrichment.tar.gz";
const CATALOGUE = "upstream/kev/known_exploited_vulnerabilities-2026-08-07.json";
const PLAIN = /^\d+(?:\.\d+)+$/;
const NO_NAME = /^\s*(?:n\/?a|unknown|unspecified|none|[-*?]|)\s*$/i;

interface Entry {
  vendor?: string;
  product?: string;
  cpes?: string[];
  versions?: { status?: string; version?: string; lessThan?: string; lessThanOrEqual?: string; changes?: unknown[] }[];
}

interface CpeMatch {
  criteria: string;
  vulnerable: boolean;
  versionStartIncluding?: string;
  versionEndExcluding?: string;
}

interface CveRecord {
  cveMetadata: { cveId: string; state: string };
  containers: {
    cna: { affected?: Entry[]; cpeApplicability?: { nodes: { cpeMatch: CpeMatch[] }[] }[] };
    adp?: { affected?: Entry[] }[];
  };
}

interface Sample {
  cve: string;
  component: Component;
}

const GROUPS = ["KEV's names", "CNAs' CPEs", "Starts of ranges of builds", "CNAs' names", "Fix versions"] as const;
type Group = typeof GROUPS[number];

/** For each group, the samples by their outcome. */
export type Census = Record<Group, { total: number } & Record<Outcome["kind"], string[]>>;

const order = new Intl.Collator("en", { numeric: true });

function isBelow(a: string, b: string): boolean {
  return order.compare(a.replace(/(?:\.0)+$/, ""), b.replace(/(?:\.0)+$/, "")) < 0;
}

/** A range of builds starts at a placeholder such as `10.0.0`, which no system has, so the build before its fix is used. */
function inRange(start: string, fix: string): string {
  const [, branch, revision] = /^(\d+\.\d+\.\d{4,})\.0*([1-9]\d*)$/.exec(fix) ?? [];
  const last = `${branch}.${Number(revision) - 1}`;
  return branch && isBelow(start, last) ? last : start;
}

/** The first version that an entry calls affected in plain numbers: a listed one, or the start or last of a range. */
function affectedIn({ versions = [] }: Entry, pick = inRange): string | undefined {
  return versions.flatMap(({ status, version = "", lessThan, lessThanOrEqual = "", changes }) => {
    if (status !== "affected" || changes) return [];
    if (lessThan) {
      return PLAIN.test(version) && PLAIN.test(lessThan) && isBelow(version, lessThan) ? pick(version, lessThan) : [];
    }
    return [lessThanOrEqual || version].filter((text) => PLAIN.test(text));
  }).find((version) => versions.every(({ lessThan }) => lessThan !== version));
}

function fixIn({ versions = [] }: Entry): string | undefined {
  return versions.find(({ status, lessThan = "", changes }) =>
    status === "affected" && !changes && PLAIN.test(lessThan)
  )
    ?.lessThan;
}

/** A record may name several products. KEV's is the one whose name is in KEV's or holds it, else the only one. */
function entryNamed(entries: Entry[], { vendor, product }: { vendor: string; product: string }): Entry | undefined {
  const plain = (name = ""): string => name.toLowerCase().replace(/\(.*?\)|[^a-z0-9]/g, "") || "|";
  const named = entries.filter((each) => affectedIn(each)).find((each) =>
    plain(product).includes(plain(each.product)) || plain(each.product).includes(plain(product))
  );
  const own = entries.filter((each) => plain(each.vendor).startsWith(plain(vendor)));
  return named ??
    (new Set(own.map((each) => plain(each.product))).size === 1 || /^Multiple/.test(product)
      ? own.find((each) => affectedIn(each))
      : undefined);
}

/** A name is drawn with the highest CVE id that gives it a version; a CPE for each version, and KEV's for each entry. */
async function draw(data: string): Promise<Record<Group, Map<string, Sample>>> {
  const samples = Object.fromEntries(GROUPS.map((group) => [group, new Map()])) as Record<Group, Map<string, Sample>>;
  const listed: Record<string, string>[] = JSON.parse(readFileSync(join(data, CATALOGUE), "utf8")).vulnerabilities;
  const kev = new Map(listed.map((entry) => [entry.cveID, entry]));

  function drawFrom({ cveMetadata: { cveId: cve, state }, containers: { cna, adp = [] } }: CveRecord): void {
    const add = (group: Group, component: Component, name = `${component.vendor}|${component.product}`): void => {
      const earlier = samples[group].get(name);
      if (component.version && (!earlier || isBelow(earlier.cve, cve))) samples[group].set(name, { cve, component });
    };
    const addCpe = (criteria: string, entry: Entry): void => {
      if (!criteria.startsWith("cpe:2.3:")) return;
      const [, , part, vendor = "", product = ""] = criteria.split(":");
      const addAt = (group: Group, version: string | undefined): void => {
        const cpe = `cpe:2.3:${part}:${vendor}:${product}:${version}:*:*:*:*:*:*:*`;
        add(group, { vendor, product, version, cpe }, cpe);
      };
      const [version, start] = [affectedIn(entry), affectedIn(entry, (start) => start)];
      addAt("CNAs' CPEs", version);
      // A placeholder need not give a finding, but must not be clear either.
      if (start !== version) addAt("Starts of ranges of builds", start);
    };
    if (state !== "PUBLISHED") return;
    for (const entry of cna.affected ?? []) {
      const { vendor = "", product = "", cpes = [] } = entry;
      const products = new Set(cpes.map((cpe) => cpe.split(":").slice(3, 5).join()));
      if (products.size === 1) addCpe(cpes[0]!, entry);
      if (NO_NAME.test(vendor) || NO_NAME.test(product)) continue;
      add("CNAs' names", { vendor, product, version: affectedIn(entry) });
      add("Fix versions", { vendor, product, version: fixIn(entry) });
    }
    const matches = cna.cpeApplicability?.flatMap(({ nodes }) => nodes).flatMap(({ cpeMatch }) => cpeMatch) ?? [];
    for (const { vulnerable, criteria, versionStartIncluding: version, versionEndExcluding: lessThan } of matches) {
      const entry = { versions: [{ status: "affected", version, lessThan }] };
      const affected = vulnerable && lessThan && affectedIn(entry);
      // Microsoft may fix one flaw in two builds, one after the other.
      const isFix = matches.some((other) => other.criteria === criteria && other.versionEndExcluding === affected);
      if (affected && !isFix) addCpe(criteria, entry);
    }
    const { vendorProject: vendor, product } = kev.get(cve) ?? {};
    if (!vendor || !product) return;
    const entries = [cna, ...adp].flatMap(({ affected = [] }) => affected);
    const entry = entryNamed(entries, { vendor, product });
    if (entry) add("KEV's names", { vendor, product, version: affectedIn(entry) }, cve);
  }

  const [file] = await listFiles([join(data, RECORDS)]);
  await walkFile(file!, {
    workDir: tmpdir(),
    progress: () => {},
    async visit(entry): Promise<void> {
      if (/CVE-[\d-]+\.json$/.test(entry.path)) drawFrom(JSON.parse(await entry.text()));
    },
  });
  return samples;
}

export async function takeCensus(dataset: Dataset, data: string): Promise<Census> {
  const drawn = await draw(data);
  const census = {} as Census;
  for (const group of GROUPS) {
    census[group] = { total: drawn[group].size, affected: [], undecided: [], unchecked: [], refused: [], clear: [] };
    for (const { cve, component } of drawn[group].values()) {
      const { kind } = outcomeIn(await scanComponents(dataset, [component]), cve);
      census[group][kind].push(`${component.vendor}, ${component.product}, ${component.version}: ${cve}`);
    }
  }
  return census;
}
