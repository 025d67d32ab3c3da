import { type AffectedProduct, vendorKey } from "../../model/mod.ts";
import type { Profile, Profiles } from "./profiles.ts";
import { firstNamed, hasVendor } from "./vendor.ts";

/** From the closest to the flaw to the furthest. */
const SOURCES: AffectedProduct["source"][] = ["cpe", "cna", "ecosystem", "distro"];

/** Each group is from one source, since the sources repeat one another under other names. */
export interface ProductGroups {
  /** The site's products, the chosen vendor's, and then the packages. */
  own: AffectedProduct[][];
  /** Other vendors' products, which as a rule only contain the flawed one. */
  foreign: AffectedProduct[][];
}

/** In each group, the product that the description names leads. */
export function groupProducts(
  products: AffectedProduct[],
  { profile, description, profiles }: { profile: Profile; description: string; profiles: Profiles },
): ProductGroups {
  const { own, foreign }: ProductGroups = { own: [], foreign: [] };
  for (const product of products) {
    const isForeign = !product.site && hasVendor(product) && profiles.of(product.vendor).key !== profile.key;
    ((isForeign ? foreign : own)[product.site ? 0 : 1 + SOURCES.indexOf(product.source)] ??= []).push(product);
  }
  const namedFirst = (group: AffectedProduct[]): AffectedProduct[] => {
    const named = group.length > 1 ? firstNamed(group, description, { byVendor: false }) : undefined;
    return named ? [named, ...group.filter((product) => product !== named)] : group;
  };
  return {
    own: own.filter(Boolean).map(withoutRepeats).map(namedFirst),
    foreign: foreign.filter(Boolean).map(namedFirst),
  };
}

/** Joins the spellings of a product that say the same, and the releases of a distribution that do. */
function withoutRepeats(group: AffectedProduct[]): AffectedProduct[] {
  if (group.length < 2) return group;
  const distinct = new Map<string, AffectedProduct>();
  for (const product of group) {
    const [distribution, release] = product.source === "distro" ? product.vendor.split(/:(.*)/) : [];
    const key = JSON.stringify([distribution, vendorKey(product.product), product.ranges, product.versions]);
    const known = distinct.get(key);
    distinct.set(key, known && release ? { ...known, vendor: `${known.vendor}, ${release}` } : known ?? product);
  }
  return [...distinct.values()];
}
