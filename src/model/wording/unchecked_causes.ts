import { quote } from "../../base/mod.ts";
import { undecidedWords } from "./coded.ts";

/** By the reason that the API gives. */
export const UNCHECKED_CAUSES = {
  unknown_product: {
    product: ({ vendor, product, suggestions }: { vendor: string; product: string; suggestions: string[] }) =>
      `No record names ${quote(product)} of ${quote(vendor)}.` +
      (suggestions.length > 0 ? ` If it is ${suggestions.join(" or ")}, send that name or add an alias.` : ""),
    library: ({ ecosystem, name }: { ecosystem: string; name: string }) =>
      `No ${ecosystem} advisory names ${quote(name)}.` +
      (ecosystem === "Maven" && !name.includes(":") ? ` Write it as "group:artifact".` : ""),
    distro_package: ({ distro, name, needsSource }: { distro: string; name: string; needsSource: boolean }) =>
      `No ${distro} advisory names the package ${quote(name)}.` +
      (needsSource ? ' They name only source packages, so send "source".' : ""),
    other_builder: ({ distro, name }: { distro: string; name: string }) =>
      `${quote(name)} is not part of ${distro} itself, and no record names a product of that name.`,
    plugin: ({ name }: { name: string }) => `No record names the WordPress plugin or theme ${quote(name)}.`,
    long_name: ({ limit }: { limit: number }) => `No source has a name of more than ${limit} characters.`,
  },
  version_missing: {
    version: () => "It has no version. Send the installed one.",
  },
  version_not_comparable: {
    unreadable: ({ version }: { version: string }) =>
      `The version ${quote(version)} can't be compared with those in the advisories. Send a plain release number.`,
    long_version: () => "The version is too long to be one. Send a plain release number.",
    source_version: ({ source }: { source: string }) =>
      `It is built from ${quote(source)}, which has version numbers of its own. Send "source" and "source_version".`,
    windows_revision: ({ version }: { version: string }) =>
      `The version ${
        quote(version)
      } does not show which updates Windows has. Send all four numbers, as "ver" prints them.`,
    framework_version: () =>
      "The version of .NET Framework's setup stays the same through updates. Send the file version of its mscorlib.dll.",
    sdk_version: () => 'A .NET SDK has other version numbers than its runtime. Send those of "dotnet --list-runtimes".',
    mostly_undecided: undecidedWords,
  },
  no_data: {
    windows_build: ({ build }: { build: number }) =>
      `The snapshot has no security updates for Windows build ${build}. Add Microsoft's to the build.`,
    few_records: ({ name, flaws, larger }: { name: string; flaws: number; larger: string }) =>
      `Only ${flaws === 1 ? "1 record names" : `${flaws} records name`} ${name}, and many more name ${larger}. ` +
      `If it is that product, send that name or add an alias. If not, send its CPE.`,
    products: () => "The snapshot holds no affected products. Import one built with NVD or OSV data.",
    ecosystem: ({ ecosystem }: { ecosystem: string }) =>
      `The snapshot has no ${ecosystem} advisories. Add its OSV export to the build.`,
    thin_ecosystem: ({ ecosystem }: { ecosystem: string }) =>
      `The snapshot has few ${ecosystem} advisories, and none names the package. Add its OSV export to the build.`,
    package_type: ({ type }: { type: string }) => `The snapshot has no advisories for packages of ${quote(type)}.`,
    release: ({ release }: { release: string }) =>
      `The snapshot has no advisories for ${release}. Add them to the build.`,
    distro: ({ distro }: { distro: string }) => `The snapshot has no advisories for the distribution ${quote(distro)}.`,
    partly_covered: ({ release }: { release: string }) =>
      `No advisory for ${release}, which is covered only in part, names the package.`,
    ended_release: ({ release }: { release: string }) =>
      `The advisories for ${release} have ended, and none names the package. Move to a supported release.`,
    other_builder: ({ distro }: { distro: string }) =>
      `It is not part of ${distro} itself, whose advisories may not fit it, and no other source names it.`,
    ubuntu_fips: () => "Ubuntu's FIPS builds have fixes of their own, which Redoubt does not read.",
  },
  unreadable_file: {
    file: ({ problem }: { problem: string }) => `The file could not be read. ${problem}`,
  },
};
