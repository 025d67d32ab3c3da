import { type AffectedProduct, oneLine, type UpstreamCve, vendorKey } from "../../model/mod.ts";
import type { Profiles } from "./profiles.ts";

/** Vendors that records of other vendors' flaws name because they ship the flawed part. */
const DISTRIBUTORS = new Set(
  `debian canonical ubuntu redhat fedora opensuse suse novell gentoo netapp oracle slackware mandrakesoft conectiva
  trustix`.split(/\s+/),
);
const PLACEHOLDER = /^(|[-*]|n\/?a|none|unknown|unspecified|not ?found|not available|\[unknown\])$/i;
const MAX_NAME_LENGTH = 100;

export interface VendorChoice {
  /** As its source spells it, or `""`. */
  spelling: string;
  /** Whether it comes from outside NVD and the CVE list. */
  isBorrowed: boolean;
}

export function isName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && !PLACEHOLDER.test(text.trim());
}

/** Whether its `vendor` is a real vendor, and not an ecosystem, a release or a placeholder. */
export function hasVendor({ source, vendor }: AffectedProduct): boolean {
  return (source === "cpe" || source === "cna") && isName(vendor);
}

/**
 * The vendor whose flaw it is: the one that the description names first; else the first that is no mere distributor;
 * else KEV's. With no vendor anywhere, the project stands for it.
 */
export function chooseVendor(
  products: AffectedProduct[],
  { description, kevVendor, profiles }: { description: string; kevVendor: string; profiles: Profiles },
): VendorChoice {
  const withVendor = products.filter(hasVendor);
  const keyOf = ({ vendor }: AffectedProduct): string => profiles.of(vendor).key;
  const own = withVendor.filter((product) => !DISTRIBUTORS.has(keyOf(product)));
  const choiceOf = ({ vendor }: AffectedProduct): VendorChoice => ({ spelling: vendor, isBorrowed: false });
  const firstKey = withVendor[0] && keyOf(withVendor[0]);
  if (own[0] && withVendor.every((product) => keyOf(product) === firstKey)) return choiceOf(own[0]);

  const named = firstNamed([...own, ...withVendor], description, { byVendor: true }) ?? own[0];
  if (named) return choiceOf(named);
  const sameAsKev = withVendor.find((product) => keyOf(product) === profiles.of(kevVendor).key);
  if (isName(kevVendor)) return sameAsKev ? choiceOf(sameAsKev) : { spelling: kevVendor, isBorrowed: true };
  const projects = products.filter((product) => !hasVendor(product) && isName(product.product));
  const project = firstNamed(projects, description, { byVendor: false }) ?? (withVendor[0] ? undefined : projects[0]);
  if (project) return { spelling: projectOwner(project.product, profiles), isBorrowed: project.source !== "cna" };
  return withVendor[0] ? choiceOf(withVendor[0]) : { spelling: "", isBorrowed: false };
}

const LINUX_KERNEL_CNA = "416baaa9-dc9f-4396-8d5f-8c081fb06d67";
const PRODUCT_SECURITY_MAILBOX = /psirt|sirt$|^secure$|^product-?(security|cert)$/;

/**
 * For a record that lists no product, as is usual until NVD analyses it: a vendor that its CNA names, else the CNA
 * itself. Vendors' research teams publish others' flaws, so that takes its product security team or its name in the text.
 */
export function vendorFromCna(
  { id, vendors }: NonNullable<UpstreamCve["cna"]>,
  { description, profiles }: { description: string; profiles: Profiles },
): VendorChoice {
  const isMaker = (name: string): boolean => isName(name) && !DISTRIBUTORS.has(profiles.of(name).key);
  const named = vendors.find(isMaker);
  if (named) return { spelling: named, isBorrowed: false };
  const [mailbox = "", domain = ""] = id.toLowerCase().split("@");
  const { name = "" } = profiles.of(id === LINUX_KERNEL_CNA ? "linux" : domain.split(".").at(-2) ?? "");
  const isOwn = isMaker(name) && (PRODUCT_SECURITY_MAILBOX.test(mailbox) || words(description).includes(words(name)));
  return { spelling: isOwn ? name : "", isBorrowed: true };
}

/** The known vendor in a Maven name such as `org.apache.struts:core`, else the project itself. */
function projectOwner(project: string, profiles: Profiles): string {
  const owner = /^(?:com|org)\.(?!git(?:hub|lab)\.)([a-z0-9]+)[\w.-]*:/.exec(project)?.[1];
  return owner && profiles.of(owner).name ? owner : project;
}

function words(text: string): string {
  // A single space is not matched, since replacing each would take most of the time.
  return ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]{2,}|[^\p{L}\p{N} ]/gu, " ").trim()} `;
}

/** The product that the description names earliest. Of two at one place, the longer name is the one meant. */
export function firstNamed(
  products: AffectedProduct[],
  description: string,
  { byVendor }: { byVendor: boolean },
): AffectedProduct | undefined {
  if (products.length === 0) return undefined;
  const text = words(description);
  const seen = new Set<string>();
  let best: { product?: AffectedProduct; at: number; length: number } = { at: Infinity, length: 0 };
  for (const product of products) {
    for (const name of byVendor ? [product.product, product.vendor] : [product.product]) {
      if (seen.has(name)) continue;
      seen.add(name);
      const phrase = words(name);
      const at = phrase.length > 3 ? text.indexOf(phrase) : -1;
      const isBetter = at < best.at || (at === best.at && phrase.length > best.length);
      if (at >= 0 && isBetter) best = { product, at, length: phrase.length };
    }
  }
  return best.product;
}

/** The profile's name; else a CNA's spelling, which has its capitals; else CPE's, made into words. */
export function readableName(spelling: string, products: AffectedProduct[], profiles: Profiles): string {
  const profile = profiles.of(spelling);
  if (profile.name) return profile.name;
  const same = products.filter((product) => hasVendor(product) && profiles.of(product.vendor) === profile);
  const written = same.find(({ source, vendor }) => source === "cna" && vendor !== vendor.toLowerCase());
  if (written || !same.some(({ source }) => source === "cpe")) return oneLine(written?.vendor ?? spelling);
  return oneLine(spelling.replaceAll("_", " ")).replace(/(?<=^| )\p{Ll}/gu, (letter) => letter.toUpperCase());
}

/** Each name that `vendor=` should find a record under, less those that it already takes for `shown`. */
export function otherNames(shown: string, spellings: string[], profiles: Profiles): string[] {
  const names = new Map([[vendorKey(shown), shown]]);
  for (const spelling of new Set(spellings)) {
    const { name, cpeName } = profiles.of(spelling);
    for (const each of [oneLine(spelling), name, cpeName]) {
      const key = vendorKey(each ?? "");
      if (each && !names.has(key)) names.set(key, each);
    }
  }
  return [...names.values()].slice(1).sort();
}
