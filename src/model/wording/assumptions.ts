import { quote } from "../../base/mod.ts";
import { PUBLISHER_ASSUMPTIONS } from "./publishers.ts";

/** Each completes "This rests on a guess: ...". */
export const ASSUMPTIONS = {
  ...PUBLISHER_ASSUMPTIONS,

  // Which product it is
  same_name_as_product: ({ ecosystem }: { ecosystem: string }) =>
    `no ${ecosystem} advisory names the package, so it was matched to a product of the same name`,
  same_flaws_as_package: () => "the product is taken to be the package of its name, since the two have CVEs in common",
  release_of_product: ({ product }: { product: string }) =>
    `${quote(product)} is taken to be a release of this product`,
  linked_name: () => "the record uses another name, which other records give the same versions as this product",
  other_vendor: ({ name }: { name: string }) => `the vendor makes no such product, so it is taken to be ${name}`,
  group: ({ name }: { name: string }) => `it is taken to be ${name}, since its group is missing or looks guessed`,
  no_vendor_in_record: () => "the record names no vendor",
  plugin_title: () => "the plugin was matched by its title, since no record gives this slug",

  // Which version it is
  version_in_name: ({ version }: { version: string }) => `the version is taken to be ${version}, as the name says`,
  vague_version: ({ version }: { version: string }) =>
    `${version} does not say which patches it has, so it is taken to have none`,
  other_version: ({ version }: { version: string }) => `the version is ${version}, as its purl or CPE says`,
  backports: () =>
    "the version is a distribution's, which may have fixed the flaw without changing the upstream version",

  // Which distribution it is from
  distro: ({ distro }: { distro: string }) => `the distribution is unknown, and is taken to be ${distro}`,
  release_of_others: ({ release }: { release: string }) =>
    `the release is unknown, and is taken to be ${release}, like the others'`,
  release_of_version: ({ release }: { release: string }) =>
    `the release is unknown, and the version is likeliest to be of ${release}`,
  other_builder: ({ distro }: { distro: string }) => `the version is not of ${distro}'s own build`,
  source_package: ({ binary, source }: { binary: string; source: string }) =>
    `${binary} is taken to be built from ${source}`,
  upstream_range: ({ distro }: { distro: string }) =>
    `${distro} lists no fix, so upstream's range is used; its build may be patched or unaffected`,
  module_stream: () => "the fix may be for another module stream",
  epoch: () => "the version has no epoch, and is taken to have the fix's",

  // What the record means
  includes_updates: ({ version }: { version: string }) =>
    `the source names ${version}, which is taken to include its updates`,
  between_range_and_update: () => "the record lists the versions before this release, and its first update",
  affected_by_default: () => "the record calls every version that it does not list affected",
  no_bounds: () => "the source gives a range with no bounds",
  platforms: ({ platforms }: { platforms: string[] }) => `it applies only on or with ${platforms.join(", ")}`,
  edition: ({ edition }: { edition: string }) => `it applies to the ${edition} edition`,
};
