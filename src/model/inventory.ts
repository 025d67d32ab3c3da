/** What a scan takes in. */
import type { Cpe, PackageKey } from "../naming/mod.ts";
import type { Component, Places } from "./scan_request.ts";
import type { Warning } from "./wording/mod.ts";

/** One installed thing, with its purls and CPE names resolved. */
export interface Package {
  key: PackageKey;
  /** What gave it its name. A purl was written by a tool, so a name that no advisory has is no typing error. */
  namedBy: "purl" | "cpe" | "text";
  /** The names to look up: those of its purl, else of its CPE, else as listed. */
  vendor: string;
  product: string;
  /** `""` if it has none. */
  version: string;
  /** Versions that its purls or its CPE give, where they disagree with `version`. All of them are judged. */
  otherVersions: string[];
  /** The CPE that named it. */
  cpe?: Cpe;
  /** The release that the inventory states for it, such as `debian-12`. */
  distro?: string;
  /** The source package that a distribution built it from, and that package's version where it differs. */
  source?: string;
  sourceVersion?: string;
  /** An rpm's module stream, such as `postgresql:13`. */
  module?: string;
  purls: string[];
  cpes: string[];
  bomRefs: string[];
  /** The files in which it was found. */
  locations: string[];
  hosts: string[];
  /** As the inventory lists it. Reports echo this, and it resolves to the same package again. */
  listed: Component;
  /** The package that {@link withPlaces} made it from, which many hosts share. */
  unplaced?: Package;
}

/** An entry as a reader gives it. */
export interface ListedComponent extends Component {
  /** The distribution's package that installed it. */
  owner?: string;
}

export interface OperatingSystem {
  /** Such as `debian` and `12.4`. */
  name: string;
  version: string;
}

/** The image, host or application that an inventory describes. */
export interface InventorySubject {
  /** A CycloneDX component type, such as `container` or `application`. */
  type: string;
  name: string;
  version?: string;
  purl?: string;
  bomRef?: string;
  /** The UUID of the CycloneDX document, by which VEX documents link to it. */
  serial?: string;
}

/** A file inside a folder or an image that should list packages, and could not be read. It counts as unchecked. */
export interface UnreadFile {
  location: string;
  /** The reader's error, as a sentence. */
  problem: string;
}

export interface Inventory {
  packages: Package[];
  /** Libraries that are part of a distribution's package. They are not scanned: that package is. */
  owned?: (Package & { listed: ListedComponent })[];
  os?: OperatingSystem;
  subject?: InventorySubject;
  unread: UnreadFile[];
  /** What was left out, merged or assumed in reading it. */
  warnings: Warning[];
}

/** A package's name and version exactly as they were sent. Clients join on these. */
export function echoOf({ listed }: Package): { slug: string; version: string } {
  return { slug: listed.slug ?? listed.product, version: listed.version ?? "" };
}

/** All of a component that its verdicts rest on, in a fixed order: not where a copy of it was found. */
export function withoutPlaces(listed: Component): Component {
  return {
    vendor: listed.vendor,
    product: listed.product,
    version: listed.version,
    slug: listed.slug,
    distro: listed.distro,
    purl: listed.purl,
    purls: listed.purls,
    cpe: listed.cpe,
    cpes: listed.cpes,
    source: listed.source,
    source_version: listed.source_version,
    module: listed.module,
    supplier: listed.supplier,
  } satisfies Record<Exclude<keyof Component, keyof Places>, unknown>;
}

/** The package of a component that has no places, as it is with these. */
export function withPlaces(unplaced: Package, places: Places): Package {
  const { bom_refs: bomRefs = unplaced.bomRefs, locations = unplaced.locations, hosts = unplaced.hosts } = places;
  return {
    ...unplaced,
    bomRefs,
    locations,
    hosts,
    listed: Object.assign(withoutPlaces(unplaced.listed), places),
    unplaced,
  };
}
