/** The words for matching against Microsoft's updates and CSAF advisories. */
import { quote } from "../../base/mod.ts";
import { some } from "./coded.ts";

export const PUBLISHER_WARNINGS = {
  missing_months: ({ months }: { months: string[] }) =>
    `The snapshot lacks Microsoft's security updates of ${some(spansOf(months).reverse(), 8)}, ` +
    "so flaws that they fixed may be missing.",
  no_microsoft_updates: ({ product }: { product: string }) =>
    `The snapshot has none of Microsoft's security updates for ${product}, so only NVD and the CVE list were used.`,
  no_update: ({ ids }: { ids: string[] }) =>
    `No Windows update fixes ${
      some(ids, 8)
    }, but Microsoft's Security Update Guide says what to do, such as a setting ` +
    'to make, which no build shows. Do it, then record that with "redoubt decision add".',
  click_to_run: () =>
    "Microsoft's records name no builds of Click-to-Run Office, so its flaws can't be judged. Compare its build " +
    "with the latest of its channel, in Microsoft's release notes for Office security updates.",
  several_releases: ({ slug, build, releases }: { slug: string; build: number; releases: string[] }) =>
    `${quote(slug)} has build ${build}, which is ${releases.join(" or ")}. It was judged as each. ` +
    "Send its full name to be sure.",
  missing_advisories: ({ count }: { count: number }) =>
    `The snapshot lacks ${count} of the CSAF advisories that their publishers list, so flaws may be missing.`,
  family_only: ({ slug, names }: { slug: string; names: string[] }) =>
    `CSAF advisories name only the family of ${quote(slug)} (${some(names.map(quote), 3)}), so flaws of single ` +
    "models may be missing. Send its full name or its model number.",
};

export const PUBLISHER_ASSUMPTIONS = {
  windows_release: ({ release }: { release: string }) =>
    `the build is also another product's, and is taken to be ${release}`,
  red_hats_fix: () => "Rocky Linux's advisories lack the flaw, so Red Hat's fix for the same package is used",
  office_files: () => "the version is that of Office's files, since its installer's stays the same through updates",
  similar_product: () => "the advisory's name for the product is only similar to the one sent",
  product_family: () => "the product is taken to be one of this family",
  one_of_models: () => "the advisory names one model or variant of the product, and none was sent",
};

/** Runs of months, as `2021-04 to 2021-06`. */
function spansOf(months: string[]): string[] {
  const count = (month = ""): number => 12 * Number(month.slice(0, 4)) + Number(month.slice(5));
  const firsts = months.filter((month, at) => count(months[at - 1]) !== count(month) - 1);
  const lasts = months.filter((month, at) => count(months[at + 1]) !== count(month) + 1);
  return firsts.map((first, at) => first === lasts[at] ? first : `${first} to ${lasts[at]}`);
}
