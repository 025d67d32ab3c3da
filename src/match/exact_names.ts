/** A component's `purl` and `cpe`, which say exactly what it is. */
import { PackageURL } from "packageurl-js";
import type { Component } from "../model/mod.ts";
import { type Cpe, ecosystemNamed, parseCpe } from "../naming/mod.ts";
import { withCpeUpdate } from "../versions/mod.ts";
import { quoted } from "./subject.ts";

const DISTRO_TYPES = new Set(["deb", "rpm", "apk", "alpine"]);
/** These say where code is kept, and nothing of a registry. */
const PLAIN_TYPES = new Set(["generic", "github", "gitlab", "bitbucket"]);

export interface Resolved extends Component {
  /** `vendor` is a purl's type or namespace, so it is no maker. */
  isPackage?: boolean;
  name?: Cpe;
  warning?: string;
}

/** The component as its purl, else its CPE, names it. Its own version, release and source outrank theirs. */
export function withExactNames(component: Component): Resolved {
  const { purl, cpe } = component;
  if (!purl && !cpe) return component;
  const url = purl ? readPurl(purl) : undefined;
  if (url && !PLAIN_TYPES.has(url.type) && !(cpe && !isKnownType(url.type))) return fromPurl(component, url);

  const name = cpe ? parseCpe(cpe.trim()) : undefined;
  const unread = purl && !url ? purl : cpe && !name ? cpe : undefined;
  const warning = unread && `${quoted(unread)} is no valid purl or CPE name, and was ignored.`;
  const version = component.version || url?.version || undefined;
  if (name) {
    const named = name.version === "*" || name.version === "-" ? undefined : withCpeUpdate(name.version, name.update);
    // An inventory may keep only the CPE's version field, and lose its update.
    const full = version === undefined || version === name.version ? named : version;
    return { ...component, vendor: name.vendor, product: name.product, version: full, name, warning };
  }
  if (!url) return { ...component, warning };
  const vendor = url.namespace ?? (component.vendor === url.type ? "" : component.vendor);
  return { ...component, vendor, product: url.name, version, warning };
}

function readPurl(purl: string): PackageURL | undefined {
  try {
    // The library reads qualifiers as a form's, where `+` is a space.
    return PackageURL.fromString(purl.trim().replaceAll("+", "%2B"));
  } catch {
    return undefined;
  }
}

/** Whether advisories are filed under the type. Conan's C libraries have theirs under CPE names. */
function isKnownType(type: string): boolean {
  if (type === "conan") return false;
  return DISTRO_TYPES.has(type) || type.startsWith("wordpress") || ecosystemNamed(type) !== undefined;
}

function fromPurl(component: Component, { type, namespace, name, version, qualifiers }: PackageURL): Resolved {
  const resolved: Resolved = { ...component, isPackage: true, version: component.version || version || undefined };
  if (!DISTRO_TYPES.has(type)) {
    const isPlugin = type.startsWith("wordpress");
    const product = namespace && !isPlugin ? `${namespace}/${name}` : name;
    return { ...resolved, vendor: isPlugin ? "wordpress" : type, product, slug: undefined };
  }
  const { epoch, distro, upstream = "" } = qualifiers ?? {};
  if (epoch && resolved.version && !resolved.version.includes(":")) resolved.version = `${epoch}:${resolved.version}`;
  // For rpm it is a file's name, `openssl-3.0.7-27.el9.src.rpm`.
  const [source, sourceVersion] = upstream.replace(/-([^-]+-[^-]+)\.(?:no)?src\.rpm$/, "@$1").split("@");
  const isSameSource = !component.source || component.source === source;
  return {
    ...resolved,
    vendor: namespace ?? type,
    product: name,
    distro: component.distro || distro,
    source: component.source || source,
    source_version: component.source_version || (isSameSource ? sourceVersion : undefined),
  };
}
