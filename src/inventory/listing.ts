/** From what a file lists to an inventory. Every reader's result passes through here. */
import type { Work } from "../base/mod.ts";
import type { Component, Inventory, ListedComponent, Package, Warning } from "../model/mod.ts";
import { packageId } from "../naming/mod.ts";
import { packageOf, withResolvedNames } from "./package.ts";

/** What a reader found, in the file's own words. */
export interface Listing extends Partial<Omit<Inventory, "packages" | "owned">> {
  components: ListedComponent[];
  /** They are a scan request's, and go to the scan just as the API would get them: not renamed, and not merged. */
  isRequest?: true;
}

/** What the user knows and the file may not say. */
export interface InventoryOptions {
  /** The release of all the distribution's packages, and of components with no vendor. It outranks the file. */
  distro?: string;
  /** The vendor of components that have none. */
  vendor?: string;
  /** Which column of a table holds what, each as in `version=Current Version`. */
  column?: string[];
  /** Whether a quoted CSV cell that looks like several rows is kept as one, or split into them. */
  multiline?: "keep" | "split";
}

export function* inventoryOf(listing: Listing, options: InventoryOptions = {}): Work<Inventory> {
  const { components, os, subject, unread = [], warnings = [], isRequest } = listing;
  const release = os && [os.name, os.version].filter(Boolean).join("-");
  const packages: Package[] = [];
  const owned: Inventory["owned"] = [];
  for (const { owner, ...component } of components) {
    const named = isRequest ? namedAsSent(component) : compact(withResolvedNames(component));
    const pkg = completed(named, { ...options, release });
    if (owner) owned.push({ ...pkg, listed: { ...pkg.listed, owner } });
    else packages.push(pkg);
    yield;
  }
  if (isRequest) return { packages, unread, warnings };
  const distinct = withDistinctSlugs(yield* mergeRepeats(packages));
  const repeats = packages.length - distinct.length;
  const notes: Warning[] = [];
  if (owned.length > 0) notes.push({ code: "owned_packages", names: owned.map(({ product }) => product) });
  if (repeats > 0) notes.push({ code: "repeats", repeats, total: packages.length });
  return {
    packages: distinct,
    ...owned.length > 0 && { owned },
    os,
    subject,
    unread,
    // Each of a target's files may give the same one.
    warnings: [...new Map([...warnings, ...notes].map((each) => [JSON.stringify(each), each])).values()],
  };
}

/** The package that one component of a scan request is. */
export function requestedPackage(component: Component): Package {
  return packageOf(namedAsSent(component));
}

function namedAsSent(component: Component): Component {
  return component.product || !(component.purl || component.cpe) ? component : compact(withResolvedNames(component));
}

/** A component with only those optional members that have a value. */
export function compact({ vendor, product, ...optional }: Component): Component {
  return { vendor, product, ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value?.length)) };
}

/** What is added goes into `listed`, so that a server which is sent that gets the same package. */
function completed(listed: Component, { distro, vendor, release }: InventoryOptions & { release?: string }): Package {
  const hasOnlyText = !listed.vendor && !listed.purl && !listed.cpe;
  const pkg = packageOf(hasOnlyText && vendor ? { ...listed, vendor } : listed);
  const isDistros = pkg.key.kind === "distro" && !(pkg.namedBy === "text" && /^red ?hat.|^canonical/i.test(pkg.vendor));
  const wanted = distro && (isDistros || (hasOnlyText && !vendor)) ? distro : isDistros && !pkg.distro && release;
  return wanted ? { ...pkg, distro: wanted, listed: { ...pkg.listed, distro: wanted } } : pkg;
}

function* mergeRepeats(packages: Package[]): Work<Package[]> {
  const groups = new Map<string, Package[]>();
  for (const pkg of packages) {
    const { key, namedBy, cpe, version, otherVersions, distro, source, sourceVersion, listed } = pkg;
    const names = [packageId(key), namedBy, cpe, listed.vendor, listed.product, listed.slug, listed.version];
    const identity = JSON.stringify([names, version, otherVersions, distro, source, sourceVersion, listed.module]);
    groups.get(identity)?.push(pkg) ?? groups.set(identity, [pkg]);
    yield;
  }
  return [...groups.values()].map((copies) => copies.length === 1 ? copies[0]! : merged(copies));
}

function merged(copies: Package[]): Package {
  const union = (member: "purls" | "cpes" | "bomRefs" | "locations" | "hosts"): string[] => [
    ...new Set(copies.flatMap((copy) => copy[member])),
  ];
  const [[purl, ...purls], [cpe, ...cpes]] = [union("purls"), union("cpes")];
  const places = { bom_refs: union("bomRefs"), locations: union("locations"), hosts: union("hosts") };
  return packageOf(compact({ ...copies[0]!.listed, purl, purls, cpe, cpes, ...places }));
}

/** Readers of a report join on name and version, so different packages that share both get a slug. */
function withDistinctSlugs(packages: Package[]): Package[] {
  const origin = ({ distro, listed }: Package): string => distro ?? listed.vendor;
  const firstOfName = new Map<string, Package>();
  return packages.map((pkg) => {
    const { product, version, slug } = pkg.listed;
    const name = JSON.stringify([product, version]);
    const first = firstOfName.get(name) ?? pkg;
    firstOfName.set(name, first);
    // A WordPress plugin is looked up by its slug.
    if (slug || origin(first) === origin(pkg) || pkg.key.kind === "wordpress") return pkg;
    return { ...pkg, listed: { ...pkg.listed, slug: `${product} (${origin(pkg) || "no vendor"})` } };
  });
}
