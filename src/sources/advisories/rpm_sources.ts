/** How the binary packages in one of Red Hat's documents belong to its source packages. */
import { groupBy } from "../../base/mod.ts";
import type { BinaryPackage, Statement } from "../../model/mod.ts";
import type { Stream } from "./linux_streams.ts";

export interface Rpm {
  name: string;
  /** With its epoch, or `""`. */
  version: string;
  module?: string;
  isSource?: boolean;
  /** Its source package, where the document names it. */
  source?: string;
}

/** A package in one stream. */
export interface Entry {
  id: string;
  rpm: Rpm;
  stream: Stream;
}

const EPOCH = /^\d+:/;

/** Unless the document says, a binary is built from the one source package that has its version and release. */
export function binariesAmong(entries: Entry[]): BinaryPackage[] {
  const buildOf = ({ rpm, stream }: Entry): string => `${stream.space}|${rpm.version.replace(EPOCH, "")}`;
  const sources = new Map<string, Set<string>>();
  for (const entry of entries.filter(({ rpm }) => rpm.isSource && rpm.version)) {
    sources.set(buildOf(entry), (sources.get(buildOf(entry)) ?? new Set<string>()).add(entry.rpm.name));
  }
  const binaries = new Map<string, BinaryPackage>();
  for (const entry of entries) {
    const { rpm: { name, source: named }, stream: { space: distro } } = entry;
    const [source, other] = named ? [named] : sources.get(buildOf(entry)) ?? [];
    if (source === undefined || other !== undefined || source === name) continue;
    binaries.set(`${distro}|${name}|${source}`, { distro, name: name.toLowerCase(), source: source.toLowerCase() });
  }
  return [...binaries.values()];
}

/**
 * Leaves out a binary of which the same is said as of its source, since a scan looks there too. The kernel has a quarter
 * of all flaws, and some fifty binaries. Only one that is named after its source is left out, as a scan finds that
 * source even where a release has built the binary from several. A module's streams have other binaries each.
 */
export function withoutRestatedBinaries(statements: Statement[], binaries: BinaryPackage[]): Statement[] {
  const byPackage = groupBy(statements, ({ space, product }) => `${space}|${product.toLowerCase()}`);
  const said = new Map(Array.from(byPackage, ([key, all]) => [key, all.map(gistOf).sort().join()]));
  for (const { distro, name, source } of binaries) {
    const gist = said.get(`${distro}|${name}`) ?? "";
    if (name.startsWith(`${source}-`) && gist === said.get(`${distro}|${source}`) && !gist.includes("module")) {
      byPackage.delete(`${distro}|${name}`);
    }
  }
  return [...byPackage.values()].flat();
}

/** A scan compares a source's versions without their epoch. */
function gistOf(statement: Statement): string {
  const ranges = statement.ranges?.map(({ fixed }) => fixed?.replace(EPOCH, ""));
  return JSON.stringify({ ...statement, product: undefined, ranges });
}
