/** What Microsoft says of one flaw, for each product. */
import { MICROSOFT, NO_UPDATE, type Statement } from "../../model/mod.ts";
import { serverCore } from "../../naming/mod.ts";
import { kbOf, type Updates } from "./builds.ts";
import type { CvrfVulnerability, VendorFix } from "./cvrf.ts";
import { EXTENDED_STABLE, type Product, SERVER_CORE } from "./products.ts";
import { extendedStable, unfixedBuilds } from "./ranges.ts";

/** What one document says of all its flaws. */
export interface Month {
  /** Such as `2025-03`. */
  released: string;
  products: Map<string, Product[]>;
  updates: Updates;
}

interface Listing {
  product: Product;
  fixes: VendorFix[];
}

/** The other products whose builds keep to one numbering, so that a later month's fix shows an earlier one. */
const CUMULATIVE = /^(?:SharePoint|\.NET Framework) | 201[36]$/;

/** Where a product is listed for each platform, one that is on all three is on any. */
const PLATFORMS_OF_DOTNET = 3;

export function statementsOf({ affected, fixes }: CvrfVulnerability, month: Month): Statement[] {
  const listings = [...new Set([...affected, ...fixes.flatMap(({ productIds }) => productIds)])].flatMap((id) =>
    (month.products.get(id) ?? []).map((product) => ({
      product,
      fixes: fixes.filter(({ productIds }) => productIds.includes(id)),
    }))
  );
  for (const { product, fixes } of listings) {
    for (const fix of fixes) {
      const owner = month.updates.rightfulOwner(fix, product);
      if (owner && !listings.some(({ product }) => product.name === owner.name)) {
        listings.push({ product: owner, fixes: [fix] });
      }
    }
  }
  return [...new Set(listings.map(({ product }) => product.name))].flatMap((name) => {
    const all = listings.filter(({ product }) => product.name === name);
    const core = all.filter(({ product }) => product.variant === SERVER_CORE);
    return [...about(name, all, month), ...core.length > 0 ? about(serverCore(name), core, month) : []];
  });
}

function about(name: string, listings: Listing[], { released, updates }: Month): Statement[] {
  const { product } = listings[0]!;
  const updatesOf = (some: Listing[]): ReturnType<Updates["of"]> =>
    some.flatMap(({ fixes }) => fixes.flatMap((fix) => updates.of(fix, product)));
  const extended = listings.filter(({ product }) => product.variant === EXTENDED_STABLE);
  const stable = updatesOf(listings.filter((listing) => !extended.includes(listing)));
  const found = stable.length > 0 ? stable : updatesOf(extended);
  const statement: Statement = {
    source: "msrc",
    space: MICROSOFT,
    vendor: "Microsoft",
    product: name,
    platforms: platformsOf(listings),
  };
  if (found.length === 0) {
    const fixes = listings.flatMap((listing) => listing.fixes);
    // With no update, the fix for Windows is a setting, which no build shows.
    if (fixes.length === 0 && product.family === "windows") return [{ ...statement, words: [NO_UPDATE] }];
    const kb = fixes.map(kbOf).find(Boolean);
    const isCumulative = product.family !== "other" || CUMULATIVE.test(name);
    return [{ ...statement, words: [kb ?? "no build"], kb, released: isCumulative ? released : undefined }];
  }
  return unfixedBuilds(product, found, updates.buildsOf(product)).map((unfixed) => ({
    ...statement,
    ...unfixed,
    ...stable.length > 0 && extended.length > 0 && { except: extendedStable(updatesOf(extended)) },
    released,
  }));
}

/** Undefined unless the flaw is listed only for some architectures or systems. */
function platformsOf(listings: Listing[]): string[] | undefined {
  const variants = new Set(listings.map(({ product }) => product.variant));
  const isAnywhere = [undefined, SERVER_CORE, EXTENDED_STABLE].some((variant) => variants.has(variant));
  return isAnywhere || variants.size >= PLATFORMS_OF_DOTNET ? undefined : [...variants] as string[];
}
