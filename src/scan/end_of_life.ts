/** The release cycles of an inventory's packages, and of the systems that they are from. */
import { groupBy, type Work } from "../base/mod.ts";
import { Lifecycles, type MatchContext } from "../match/mod.ts";
import type { EndOfLife, Inventory, OperatingSystem, Package } from "../model/mod.ts";
import { parseRelease, type Release } from "../naming/mod.ts";

/** Of a package, or of an operating system that is not listed as one. */
export type Ending = EndOfLife & ({ package: Package } | { system: OperatingSystem; hosts: string[] });

/** Undefined if the snapshot has no end-of-life dates. */
export function* endingsOf(inventory: Inventory, context: MatchContext, now: number): Work<Ending[] | undefined> {
  const lifecycles = Lifecycles.of(context.index, now);
  if (!lifecycles) return undefined;
  const endings: Ending[] = [];
  for (const pkg of inventory.packages) {
    const end = lifecycles.ofPackage(pkg);
    if (end) endings.push({ ...end, package: pkg });
    yield;
  }
  for (const { system, hosts } of systemsOf(inventory, context)) {
    const end = lifecycles.ofSystem(system);
    const isListed = endings.some(({ product, cycle }) => product === end?.product && cycle === end.cycle);
    if (end && !isListed) endings.push({ ...end, system, hosts: [...hosts] });
  }
  return endings;
}

function systemsOf(
  { os, packages }: Inventory,
  { hints }: MatchContext,
): { system: OperatingSystem; hosts: Set<string> }[] {
  const systems = new Map<string, { system: OperatingSystem; hosts: Set<string> }>();
  const guessed = hints.system ?? hints.commonest(({ release }) => release !== "");
  const installed = packages.filter(({ key }) => key.kind === "distro");
  for (const [distro, ofDistro] of groupBy(installed, ({ distro = "" }) => distro)) {
    for (const [vendor, own] of groupBy(ofDistro, ({ vendor }) => vendor)) {
      const system = systemNamed(distro) ?? systemNamed(vendor) ?? os ?? systemOf(guessed, vendor);
      if (!system) continue;
      const id = `${system.name} ${system.version}`;
      const entry = systems.get(id) ?? systems.set(id, { system, hosts: new Set() }).get(id)!;
      for (const { hosts } of own) for (const host of hosts) entry.hosts.add(host);
    }
  }
  return [...systems.values(), ...os ? [{ system: os, hosts: new Set<string>() }] : []];
}

function systemNamed(text: string): OperatingSystem | undefined {
  const release = parseRelease(text);
  if (!release?.release) return undefined;
  // SUSE's service packs each have an end of their own.
  const version = /\d+(?:\.\d+)+/.exec(text)?.[0] ?? release.release;
  return {
    name: /stream/i.test(text) ? "CentOS Stream" : release.distro.name,
    version: release.distro.name === "SUSE" ? version : release.release,
  };
}

/** `.el8` is the mark of several distributions, so a vendor that names one outranks it. */
function systemOf(marked: Release | undefined, vendor: string): OperatingSystem | undefined {
  const named = parseRelease(vendor)?.distro;
  if (!marked?.release || (named && named.scheme !== marked.distro.scheme)) return undefined;
  return { name: (marked.distro.name === "Red Hat" && named ? named : marked.distro).name, version: marked.release };
}
