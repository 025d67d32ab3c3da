/** A missing bound is open. `after` and `fixed` are exclusive, `from` and `through` inclusive. */
export interface VersionRange {
  from?: string;
  after?: string;
  fixed?: string;
  /** May end in `.*`, which takes in a whole branch. */
  through?: string;
}

/** What a source of claims is. Its licence, credit and age limit are in the `SourceInfo` of each reader that uses it. */
interface ClaimSourceInfo {
  /** How it names products, for a record's readable fields. Without one, it adds no product to them. */
  kind?: AffectedProduct["source"];
}

/** Who may speak of a product, the highest rank first. The key is the label that `matched_by` shows. */
export const CLAIM_SOURCES = {
  /** The site's overlay. */
  site: {},
  /** Alpine's list of fixes. */
  secdb: { kind: "distro" },
  /** Debian's tracker itself, of which its OSV records are a later and shorter copy. */
  debian: { kind: "distro" },
  /** A distribution's record of one CVE. */
  tracker: { kind: "distro" },
  erratum: { kind: "distro" },
  /** An ecosystem's advisory. */
  osv: { kind: "ecosystem" },
  /** Microsoft's security updates. */
  msrc: { kind: "cna" },
  /** A vendor's or a coordinator's CSAF advisory. */
  csaf: { kind: "cna" },
  anchore: { kind: "cpe" },
  nvd: { kind: "cpe" },
  cna: { kind: "cna" },
  adp: { kind: "cna" },
  /** It names no versions. Its claims take them from what other sources say under a similar name. */
  kev: {},
} satisfies Record<string, ClaimSourceInfo>;
export type ClaimSource = keyof typeof CLAIM_SOURCES;

const RANKS = new Map(Object.keys(CLAIM_SOURCES).map((source, rank) => [source, rank]));

/** 0 is the highest. A source that this release does not know comes last. */
export function rankOfSource(source: ClaimSource): number {
  return RANKS.get(source) ?? RANKS.size;
}

export function kindOfSource(source: ClaimSource): ClaimSourceInfo["kind"] {
  return (CLAIM_SOURCES[source] as ClaimSourceInfo | undefined)?.kind;
}

/** Which versions of one product a source holds to be affected by one flaw. One that lists nothing says "none". */
export interface Claim {
  source: ClaimSource;
  ranges?: VersionRange[];
  /** Single versions. A CPE name's update follows a colon, as in `1.7.0:update10` and `1.7.0:-`. */
  versions?: string[];
  /** Versions stated to be unaffected. */
  except?: VersionRange[];
  /** Versions of which the source says that it does not know. */
  unsure?: VersionRange[];
  /** Every version that is not listed is affected. */
  by_default?: true;
  /** The order of its versions, where a CNA's `versionType` names one. */
  scheme?: "rpm" | "dpkg" | "maven" | "pep440";
  /** The day on which KEV listed the flaw, unless it said that no fix would come. */
  added?: string;
  /** What the source wrote where a version should be. */
  words?: string[];
  /** The flaw shows only on, or together with, one of these. */
  platforms?: string[];
  edition?: string;
  /** The name under which a registry publishes the product, such as a WordPress slug. */
  package?: string;
  /** A remark of the source's own on how much the flaw matters. */
  note?: string;
  /** A distribution's own word for how severe the flaw is, and for why it has no fix. */
  rating?: string;
  fix_state?: string;
  /** The minor release, such as `9.2`, whose extended update stream it is about. */
  stream?: string;
  /** The module streams that it is about, such as `postgresql:13`. */
  modules?: string[];
  /** The CVEs of an advisory whose own id is not a CVE's. */
  cves?: string[];
  /** The id of the advisory that makes the claim, in a row that goes by the CVE's. */
  advisory?: string;
  /** The Microsoft update that installs the fix, such as `KB5053596`. */
  kb?: string;
  /** The month in which Microsoft published the fix, such as `2025-03`. */
  released?: string;
  /** What the advisory says to do. */
  remediation?: string;
}

const CLAIM_MEMBERS: Record<keyof Claim, true> = {
  source: true,
  ranges: true,
  versions: true,
  except: true,
  unsure: true,
  by_default: true,
  scheme: true,
  added: true,
  words: true,
  platforms: true,
  edition: true,
  package: true,
  note: true,
  rating: true,
  fix_state: true,
  stream: true,
  modules: true,
  cves: true,
  advisory: true,
  kb: true,
  released: true,
  remediation: true,
};
const RANGE_MEMBERS: Record<keyof VersionRange, true> = { from: true, after: true, fixed: true, through: true };

/** False for a claim from a newer builder, whose source or members this release can't interpret. */
export function isKnownClaim(claim: Claim): boolean {
  const areKnown = (ranges: VersionRange[] = []): boolean => ranges.every((range) => hasOnly(range, RANGE_MEMBERS));
  return RANKS.has(claim.source) && hasOnly(claim, CLAIM_MEMBERS) &&
    areKnown(claim.ranges) && areKnown(claim.except) && areKnown(claim.unsure);
}

function hasOnly(object: object, members: Record<string, true>): boolean {
  for (const member in object) if (members[member] !== true) return false;
  return true;
}

/** A version at which the status changes. Sources list these in any order. */
export type VersionEvent = [kind: "introduced" | "fixed" | "last_affected" | "limit", version: string];

/** What a source says of one product, as its reader gives it. */
export interface Statement extends Claim {
  /** The name space: an ecosystem (`npm`), a release (`Debian:12`), `maker`, or `maker:` and a host (`maker:npm`). */
  space: string;
  /** The vendor, in the vendor spaces; else `""`. */
  vendor: string;
  product: string;
  /** More ranges, which only a version scheme can put in order. */
  timelines?: VersionEvent[][];
  /** It repeats the record under a CPE name: of the product with this key, or `""` of several. Only scans use it. */
  restates?: string;
}

/** A vulnerable product, in the form that a record's readable fields are written from. */
export interface AffectedProduct {
  source: "cpe" | "cna" | "ecosystem" | "distro";
  /** The vendor as the source spells it, or the ecosystem or release (`npm`, `Debian:12`); `""` if it names none. */
  vendor: string;
  product: string;
  ranges: VersionRange[];
  /** Single versions, and the source's own words where they are no version. */
  versions: string[];
  /** It comes from the site's overlay. */
  site?: true;
}

/** The name space of vendors' products, as snapshots spell it. */
export const VENDOR_SPACE = "maker";
export const WORDPRESS = "maker:wordpress";

/** The name spaces of Microsoft's own updates and of CSAF advisories, which each have a matcher of their own. */
export const MICROSOFT = "Microsoft";
export const CSAF = "CSAF";

/** The `words` of Microsoft's claim on a flaw of Windows that a setting fixes. */
export const NO_UPDATE = "no update";

export function isVendorSpace(space: string): boolean {
  return space === VENDOR_SPACE || space.startsWith("maker:");
}

/** Whether a key is that of a vendor's product that is no plugin or library. */
export function isPlainProduct(key: string): boolean {
  return key.startsWith(`${VENDOR_SPACE}|`);
}

const PLAIN = /^[ -{]*$/;

/** Joins the parts of a row's key. A part loses the separator, and what a key can't hold. */
export function rowKey(...parts: string[]): string {
  return parts.map((part) => PLAIN.test(part) ? part : part.replace(/[|\p{Cc}\p{Cs}]/gu, " ")).join("|");
}

/** The start of the keys of a product's rows in the `affected` table. */
export function productKey({ space, vendor, product }: Pick<Statement, "space" | "vendor" | "product">): string {
  const isVendors = isVendorSpace(space) || space === CSAF;
  // A build asks this millions of times, and nearly every name is plain.
  if (PLAIN.test(space) && PLAIN.test(vendor) && PLAIN.test(product)) {
    return isVendors ? `${space}|${vendor.toLowerCase()}|${product.toLowerCase()}` : `${space}|${product}`;
  }
  return isVendors ? rowKey(space, vendor.toLowerCase(), product.toLowerCase()) : rowKey(space, product);
}
