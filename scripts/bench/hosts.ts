/** A fleet of Debian hosts, and the snapshots that judge them. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { purlComponent } from "../../src/inventory/components.ts";
import type { Component } from "../../src/model/mod.ts";
import type { Server } from "./processes.ts";
import { Random, times } from "./random.ts";
import { REAL_DATA, type Site } from "./site.ts";
import { timed } from "./timed.ts";

const CHANGED_PACKAGES = 4;
const UPLOADS_AT_ONCE = 3;
const NEW_FLAWS_A_DAY = 10;

const upstream = (...paths: string[]): string[] => paths.map((path) => join(REAL_DATA, "upstream", path));
export const FIRST: string[] = upstream(
  "osv/Debian.tar.gz",
  "debian",
  "kev/known_exploited_vulnerabilities-2025-08-25.json",
);
export const SECOND: string[] = upstream("osv/Debian.tar.gz", "debian", "kev", "epss/epss_scores-2024-01-13.csv.gz");

let rows: string[][] | undefined;

/** Each package of a real host: its name and version, and those of its source. */
function packages(): string[][] {
  return rows ??= readFileSync(join(REAL_DATA, "inventories/debian-12-dpkg.tsv"), "utf8").trim().split("\n")
    .map((line) => line.split("\t"));
}

/** Each host has a few packages at a later revision, so that no answer repeats whole. They differ from day to day. */
function componentsOf(host: number, day: number): Component[] {
  const random = new Random(`host ${host} on day ${day}`);
  const changed = new Map(times(CHANGED_PACKAGES, () => [random.below(packages().length), `.${1 + random.below(3)}`]));
  return packages().map(([product = "", version, source, sourceVersion], at) => {
    const later = changed.get(at) ?? "";
    return { vendor: "Debian:12", product, version: version + later, source, source_version: sourceVersion + later };
  });
}

function bodyOf(host: number, components: Component[]): string {
  return JSON.stringify({ fingerprint: `host-${host}`.padEnd(16, "-"), components });
}

export function hostBody(host: number, day = 0): string {
  return bodyOf(host, componentsOf(host, day));
}

/** As `redoubt scan --host --server` sends it, with purls and places. It is twice the size. */
export function collectedHostBody(host: number): string {
  const places = { locations: ["/var/lib/dpkg/status"], hosts: [`host-${host}`] };
  const components = componentsOf(host, 0).map(({ product, version, source, source_version }) => {
    const qualifiers = { arch: "amd64", distro: "debian-12", upstream: `${source}@${source_version}` };
    const { purl } = purlComponent("deb", `debian/${product}`, version, qualifiers);
    return { vendor: "debian", product, version, purl, ...places };
  });
  return bodyOf(host, components);
}

/** Writes the advisories that have come out by `day`. Each hits every host, and the later revisions fix half. */
export function writeNewFlaws(parent: string, day: number): string {
  const dir = join(parent, "new-flaws");
  mkdirSync(dir, { recursive: true });
  const random = new Random("new flaws");
  const records = times(day * NEW_FLAWS_A_DAY, (at) => {
    const [, , name, version] = random.pick(packages());
    const events = [{ introduced: "0" }, ...at % 2 === 0 ? [{ fixed: `${version}.1` }] : []];
    const affected = [{ package: { ecosystem: "Debian:12", name }, ranges: [{ type: "ECOSYSTEM", events }] }];
    return [`CVE-2099-${10_000 + at}`, affected] as const;
  });
  for (const [id, affected] of records) {
    writeFileSync(join(dir, `${id}.json`), JSON.stringify({ id, modified: "2025-01-01T00:00:00Z", affected }));
  }
  return dir;
}

/** Keeps these hosts as systems. */
export async function uploadHosts(site: Site, server: Server, hosts: number[], day = 0): Promise<void> {
  const queue = hosts.values();
  const upload = async (): Promise<void> => {
    for (const host of queue) {
      await site.text(server, `/api/v1/systems/host-${host}?tag=room-${host % 20}`, hostBody(host, day), "PUT");
    }
  };
  await Promise.all(times(UPLOADS_AT_ONCE, upload));
}

/** Another client looks up a CVE again and again. Gives the time of `work`, and that client's longest wait. */
export async function withLookups(site: Site, server: Server, work: () => Promise<unknown>): Promise<[number, number]> {
  let [isDone, longest] = [false, 0];
  const lookUp = async (): Promise<void> => {
    for (; !isDone; await setTimeout(10)) {
      longest = Math.max(longest, await timed(() => site.text(server, "/api/v1/cve/CVE-2021-44228")));
    }
  };
  const [ms] = await Promise.all([timed(work).finally(() => isDone = true), lookUp()]);
  return [ms, longest];
}
