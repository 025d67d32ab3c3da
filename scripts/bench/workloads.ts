/** Requests that range over all that a server holds, so that no small cache could answer them. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CveRecord, type IpRecord, SEVERITIES } from "../../src/model/mod.ts";
import type { Server } from "./processes.ts";
import { Random, times } from "./random.ts";
import type { Site } from "./site.ts";

export interface Workload {
  name: string;
  /** The least share of the baseline's rate that it should reach. */
  goal: number;
  /** The least share of the last release's rate that it should keep. */
  keeps: number;
  paths: string[];
  file: string;
}

interface Page<T> {
  data: T[];
  total_pages: number;
}

const IDS = 100_000;
const QUERIES = 20_000;

/** The rows of evenly spaced pages of a list, and its number of pages. */
async function sample<T>(
  read: (page: number) => Promise<string>,
  pages: number,
): Promise<{ rows: T[]; pages: number }> {
  const { total_pages }: Page<T> = JSON.parse(await read(1));
  const rows: T[] = [];
  for (let page = 1; page <= total_pages; page += Math.ceil(total_pages / pages)) {
    rows.push(...(JSON.parse(await read(page)) as Page<T>).data);
  }
  return { rows, pages: total_pages };
}

/** One to three filters, with values taken from a record so that the list is seldom empty. */
function listQuery(random: Random, record: CveRecord): string {
  const filters = [
    `vendor=${encodeURIComponent(record.vendor || "none")}`,
    `severity=${random.pick(SEVERITIES)}`,
    `cvss_min=${record.cvss_score ?? 5}`,
    `cvss_max=${record.cvss_score ?? 5}`,
    `epss_min=${record.epss}`,
    `has_exploit=${record.has_exploit}`,
    `has_patch=${record.has_patch}`,
    `cisa_kev=${random.chance(0.5)}`,
    `cwe_id=${record.cwe_id || "CWE-79"}`,
    `published_since=${record.publish_date || "2020-01-01"}`,
    `changed_since=${record.changed_at}`,
  ];
  const chosen = new Set(times(1 + random.below(3), () => random.pick(filters)));
  return `/api/v1/cve?${[...chosen].join("&")}&page=${1 + random.skewed(3)}`;
}

/** One to three words of a record, so that each word comes up as often as records use it. */
function searchQuery(random: Random, record: CveRecord): string {
  const words = `${record.vendor} ${record.description}`.match(/[a-z\d]{2,30}/gi) ?? ["none"];
  const chosen = times(1 + random.below(3), () => random.pick(words));
  return `/api/v1/cve?q=${chosen.join("+")}&page=${1 + random.skewed(3)}`;
}

async function sampleCves(site: Site, server: Server, pages: number): Promise<CveRecord[]> {
  const read = (page: number): Promise<string> => site.text(server, `/api/v1/cve?epss_min=0&limit=100&page=${page}`);
  return (await sample<CveRecord>(read, pages)).rows;
}

/** Files of word searches, and of filtered lists drawn from the same records. */
export async function makeSearches(site: Site, server: Server): Promise<{ searches: string; lists: string }> {
  const random = new Random("searches");
  const cves = await sampleCves(site, server, 200);
  const write = (name: string, query: typeof listQuery): string =>
    writePaths(site, name, times(QUERIES, () => query(random, random.pick(cves))));
  return { searches: write("searches", searchQuery), lists: write("lists", listQuery) };
}

export async function makeWorkloads(site: Site, server: Server): Promise<Workload[]> {
  const random = new Random("workloads");
  const cves = await sampleCves(site, server, 1000);
  const feed = await sample<IpRecord>((page) => site.text(server, `/api/v1/ip/feed?page=${page}`), 100);
  const workloads: [string, number, number, string[]][] = [
    ["GET /cve/{id}", 0.6, 0.75, times(IDS, () => `/api/v1/cve/${random.pick(cves).cve_id}`)],
    ["GET /ip/{ip}", 0.6, 0.75, times(IDS, () => `/api/v1/ip/${random.pick(feed.rows).ip}`)],
    ["GET /cve, mixed filters", 0.4, 0.5, times(QUERIES, () => listQuery(random, random.pick(cves)))],
    [
      "GET /ip/feed, any page",
      0.7,
      0.75,
      times(QUERIES, () => `/api/v1/ip/feed?page=${1 + random.below(feed.pages - 1)}`),
    ],
  ];
  return workloads.map(([name, goal, keeps, paths], at) => ({
    name,
    goal,
    keeps,
    paths,
    file: writePaths(site, `${at}`, paths),
  }));
}

export function writePaths(site: Site, name: string, paths: string[]): string {
  const file = join(site.dir, `paths-${name}.txt`);
  writeFileSync(file, paths.join("\n") + "\n");
  return file;
}
