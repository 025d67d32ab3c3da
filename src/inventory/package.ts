/** The one place where a component's purls and CPE names are resolved. */
import type { Component, Package } from "../model/mod.ts";
import {
  type Cpe,
  distroKey,
  ecosystemNamed,
  isDistroPurl,
  type PackageKey,
  packageKeyOf,
  parseCpe,
  parsePurl,
  productKeyOf,
  type Purl,
} from "../naming/mod.ts";
import { withCpeUpdate } from "../versions/mod.ts";
import { reconcileVersions } from "./versions.ts";

/** These say where code is kept or how it was built, and no advisory is filed under them. */
const PLAIN_TYPES = new Set(["generic", "github", "gitlab", "bitbucket"]);
/** No database has advisories for these registries. Their C libraries have theirs under CPE names. */
const UNADVISED_TYPES = new Set(["conan", "conda", "cocoapods", "cpan"]);
const SOURCE_RPM = /-([^-]+-[^-]+)\.(?:no)?src\.rpm$/;
const NONE: never[] = [];

type Names = Omit<Package, "purls" | "cpes" | "bomRefs" | "locations" | "hosts" | "listed">;

/** A purl names the package, else a CPE, else its own text: tools guess CPE names, and people shorten names. */
export function packageOf(listed: Component): Package {
  const [purls, cpes] = [all(listed.purl, listed.purls), all(listed.cpe, listed.cpes)];
  const parsed = purls.flatMap((text) => parsePurl(text) ?? []);
  const cpe = parsed.some(hasAdvisories) ? undefined : cpes.map((text) => parseCpe(text.trim())).find(Boolean);
  const purl = parsed.find(hasAdvisories) ?? parsed.find(({ type }) => !cpe && !PLAIN_TYPES.has(type));
  const names = purl
    ? namedByPurl(listed, purl, parsed)
    : cpe
    ? namedByCpe(listed, cpe, parsed)
    : named(listed, parsed);
  const { bom_refs: bomRefs = NONE, locations = NONE, hosts = NONE } = listed;
  return Object.assign(names, { purls, cpes, bomRefs, locations, hosts, listed });
}

/** The entry of a file, under the name and version that reports should show for it. */
export function withResolvedNames(listed: Component): Component {
  const { namedBy, vendor, product, version, purls, cpes } = packageOf(listed);
  if (namedBy === "purl") return { ...listed, vendor, product, version };
  const purl = parsePurl(purls[0] ?? "");
  return {
    ...listed,
    product: listed.product || purl?.name || purls[0] || cpes[0] || "",
    version: listed.version || purl?.version,
  };
}

function all(first: string | undefined, more: string[] = NONE): string[] {
  return first ? (more.length > 0 ? [...new Set([first, ...more])] : [first]) : more;
}

function hasAdvisories(purl: Purl): boolean {
  const { type } = purl;
  if (UNADVISED_TYPES.has(type)) return false;
  return isDistroPurl(purl) || type.startsWith("wordpress") || ecosystemNamed(type) !== undefined;
}

function named(listed: Component, purls: Purl[]): Names {
  const [purl] = purls;
  const vendor = purl ? purl.namespace || (listed.vendor === purl.type ? "" : listed.vendor) : listed.vendor;
  const product = purl?.name ?? listed.product;
  return {
    key: packageKeyOf(vendor, product),
    namedBy: "text",
    vendor,
    product,
    ...reconcileVersions(listed.version, purls.map(({ version }) => version)),
    ...originAsListed(listed),
  };
}

function namedByCpe(listed: Component, cpe: Cpe, purls: Purl[]): Names {
  const { vendor, product } = cpe;
  const own = cpe.version === "*" || cpe.version === "-" ? "" : withCpeUpdate(cpe.version, cpe.update);
  const versions = reconcileVersions(listed.version, purls.map(({ version }) => version));
  // An inventory may keep only the CPE's version field, and lose its update.
  if (versions.version === "" || versions.version === cpe.version) versions.version = own || versions.version;
  else if (!isSpellingOf(versions.version, cpe.version) && own) {
    versions.otherVersions = [...versions.otherVersions, own];
  }
  const key = productKeyOf(vendor, product);
  return { key, namedBy: "cpe", vendor, product, cpe, ...versions, ...originAsListed(listed) };
}

/** A CPE has only the release, where a version may add an update or a package's revision: `7.7` and `1:7.7p1-2`. */
function isSpellingOf(version: string, release: string): boolean {
  const numbers = (text: string): string => `${text.replace(/^\d+:/, "").match(/\d+/g)?.map(Number).join(".")}.`;
  const [whole, part] = [numbers(version), numbers(release)];
  return whole.startsWith(part) || part.startsWith(whole);
}

function namedByPurl(listed: Component, purl: Purl, purls: Purl[]): Names {
  const sameName = purls.filter(({ type, name }) => type === purl.type && name === purl.name);
  const versions = reconcileVersions(listed.version, sameName.map(versionWithEpoch));
  if (isDistroPurl(purl)) return distroPackage(listed, purl, versions);
  const { type, namespace, name } = purl;
  const isPlugin = type.startsWith("wordpress");
  const path = namespace && !isPlugin ? `${namespace}${type === "maven" ? ":" : "/"}${name}` : name;
  const whole = type === "golang" ? goModule(path, purl.subpath, listed.product) : path;
  // Some tools write purls in lower case, while Go's module paths keep theirs.
  const product = listed.product.toLowerCase() === whole.toLowerCase() ? listed.product : whole;
  const vendor = isPlugin ? "wordpress" : type;
  const key: PackageKey = isPlugin || ecosystemNamed(type)
    ? packageKeyOf(vendor, product)
    : { kind: "library", ecosystem: type, name: product.toLowerCase() };
  return { key, namedBy: "purl", vendor, product, ...versions, ...originAsListed(listed) };
}

/** Some tools put the end of a module's path in the subpath, as in `github.com/jackc/pgx#v5`. */
function goModule(path: string, subpath: string, listed: string): string {
  if (listed.toLowerCase() === `${path}/${subpath}`.toLowerCase()) return `${path}/${subpath}`;
  const major = /^(?:.*\/)?v\d+(?=\/|$)/.exec(subpath)?.[0];
  // `v1` is never part of a module's path, but is a common name for a package.
  return major && !/v[01]$/.test(major) ? `${path}/${major}` : path;
}

function distroPackage(listed: Component, purl: Purl, versions: Pick<Names, "version" | "otherVersions">): Names {
  const { type, namespace, name, qualifiers: { distro = "", upstream = "", epoch, rpmmod, modularitylabel } } = purl;
  const vendor = namespace || type;
  // For rpm it is a file's name, `openssl-3.0.7-27.el9.src.rpm`.
  const [source, sourceVersion] = upstream.replace(SOURCE_RPM, "@$1").split("@");
  const isSameSource = !listed.source || listed.source === source;
  return {
    key: distroKey(type === "deb" ? "dpkg" : type === "rpm" ? "rpm" : "apk", name),
    namedBy: "purl",
    vendor,
    product: name,
    version: withEpoch(versions.version, epoch),
    otherVersions: versions.otherVersions,
    distro: listed.distro || (/^v?\d/.test(distro) && namespace ? `${namespace}-${distro}` : distro) || undefined,
    source: listed.source || source || undefined,
    sourceVersion: listed.source_version || (isSameSource ? sourceVersion : undefined),
    module: moduleStream(listed.module || rpmmod || modularitylabel),
  };
}

/** Tools keep the epoch in the purl's version, in a qualifier, or only in the version beside the purl. */
function versionWithEpoch({ version, qualifiers }: Purl): string {
  return withEpoch(version, qualifiers.epoch);
}

function withEpoch(version: string, epoch: string | undefined): string {
  return version && epoch && !version.includes(":") ? `${epoch}:${version}` : version;
}

function originAsListed(
  { distro, source, source_version, module }: Component,
): Pick<Names, "distro" | "source" | "sourceVersion" | "module"> {
  return { distro, source, sourceVersion: source_version, module: moduleStream(module) };
}

/** A modularity label goes on with the module's own version and context. */
function moduleStream(label: string | undefined): string | undefined {
  return label?.includes(":") ? label.trim().split(":", 2).join(":") : undefined;
}
