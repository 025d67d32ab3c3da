import type { Component, InventorySubject, OperatingSystem, Warning } from "../../model/mod.ts";
import { isDistroPurl, isDistroSupplier, parsePurl, parseRelease, type Purl, squash } from "../../naming/mod.ts";
import { purlComponent } from "../components.ts";
import { requireAtMost } from "../limits.ts";
import type { Listing } from "../listing.ts";

const MAX_SYSTEMS = 100;

/** One entry of an SBOM of any format, as the document words it. */
export interface Entry {
  kind: "package" | "operating-system" | "file";
  component: Component;
}

/** Turns an SBOM's entries into components. Its operating system becomes the release of its distribution's packages. */
export function listingOf(entries: Entry[], subject?: InventorySubject): Listing {
  const names = entries.filter(isBareFile).map(({ component }) => component.product);
  const warnings: Warning[] = names.length > 0 ? [{ code: "bare_files", names }] : [];
  const listed = entries.filter((entry) => !isBareFile(entry));
  const systems = listed.filter((entry) => entry.kind === "operating-system" && !distroPurlOf(entry));
  const releases = new Map(systems.map(({ component }) => [releaseOf(component), systemOf(component)]));
  requireAtMost(releases.size, MAX_SYSTEMS, "operating systems");

  const withPackages = new Set<string>();
  const packages = listed.map((entry) => {
    const purl = releases.size > 0 ? distroPurlOf(entry) : undefined;
    const own = purl ? [...releases].filter(([, system]) => couldBeOf(purl, system)).map(([release]) => release) : [];
    own.forEach((release) => withPackages.add(release));
    const isSettled = releases.size > 1 && own.length === 1 && !purl!.qualifiers.distro && !entry.component.distro;
    return isSettled ? { ...entry, component: { ...entry.component, distro: own[0] } } : entry;
  });
  // A distribution is judged by its packages: its own CPE would match every flaw that any of them ever had. A kernel or
  // a firmware is typed as an operating system too, and is scanned itself.
  const covered = new Set(systems.filter(({ component }) => withPackages.has(releaseOf(component))));
  const [only, second] = withPackages.size > 0 ? withPackages : releases.keys();
  return {
    components: withSuppliers(packages.filter((entry) => !covered.has(entry)).map(({ component }) => named(component))),
    os: only === undefined || second !== undefined || isForeign(only, withPackages, listed)
      ? undefined
      : releases.get(only),
    subject,
    warnings,
  };
}

/** Most tools give an rpm's Vendor tag as its publisher, but some give the author. The distribution's name shows which. */
function withSuppliers(components: Component[]): Component[] {
  const isNamedRpm = ({ vendor, purl = "" }: Component): boolean =>
    vendor !== "" && purl.startsWith("pkg:rpm/") && !purl.startsWith(`pkg:rpm/${vendor}/`);
  if (!components.some((each) => isNamedRpm(each) && (isDistroSupplier(each.vendor) || /fedora/i.test(each.vendor)))) {
    return components;
  }
  return components.map((each) => isNamedRpm(each) ? { supplier: each.vendor, ...each } : each);
}

/** Every Go program holds the standard library of its compiler, which older versions of syft only note in passing. */
export function goStandardLibraries(compilers: Iterable<string>): Entry[] {
  return [...new Set(compilers)].filter(Boolean).map((compiler) => ({
    kind: "package",
    component: purlComponent("golang", "stdlib", compiler.replace(/^go|\s.*$/gs, "")),
  }));
}

/** The inventory's system is taken for the release of its distribution's packages, so it must be theirs. */
function isForeign(release: string, withPackages: Set<string>, entries: Entry[]): boolean {
  return !withPackages.has(release) && entries.some(distroPurlOf);
}

function systemOf({ product: name, version = "" }: Component): OperatingSystem {
  return { name, version };
}

function releaseOf({ product, version }: Component): string {
  return [product, version].filter(Boolean).join("-");
}

function couldBeOf(
  { type, namespace, qualifiers: { distro = "" } }: Purl,
  { name, version }: OperatingSystem,
): boolean {
  const known = parseRelease(`${name} ${version}`)?.distro;
  if (known) return known.scheme === (type === "deb" ? "dpkg" : type === "rpm" ? "rpm" : "apk");
  if (/kernel|^linux$/i.test(name)) return false;
  const owner = squash(namespace || distro.split("-")[0]!);
  return squash(name).includes(owner) || owner.includes(squash(name));
}

function distroPurlOf({ component }: Entry): Purl | undefined {
  const purl = parsePurl(component.purl ?? "");
  return purl && isDistroPurl(purl) ? purl : undefined;
}

function isBareFile({ kind, component }: Entry): boolean {
  return kind === "file" && !component.version && !component.purl && !component.cpe;
}

/** An entry with no name still counts, and comes back as unchecked. */
function named(component: Component): Component {
  return component.product || component.purl || component.cpe ? component : { ...component, product: "(no name)" };
}
