import { quote } from "../../base/mod.ts";
import { type NamedFlaw, some, someFlaws, type UndecidedFlaws, undecidedWords } from "./coded.ts";

interface Named {
  slug: string;
  version: string;
}

interface Flawed extends Named {
  flaws: NamedFlaw[];
}

function eachWithFlaws(packages: Flawed[], shown: number): string {
  return some(packages.map(({ slug, version, flaws }) => `${quote(slug)} ${version} (${someFlaws(flaws, 3)})`), shown);
}

const GIVE_DISTRO = 'To be sure, give --distro (such as debian-12) or send "distro".';

export const SCAN_WARNINGS = {
  no_components: () => "No components were sent, so nothing was checked.",
  more_warnings: ({ count }: { count: number }) =>
    `${count} more warnings were left out. Scan fewer components at a time to see them.`,
  snapshot_changed: () =>
    "The server changed snapshots between two batches. Scan again for an answer from one snapshot.",

  only_cpe_data: ({ ecosystem }: { ecosystem: string }) =>
    `The snapshot has no ${ecosystem} advisories, so only CPE data was used.`,
  thin_ecosystem: ({ ecosystem, records }: { ecosystem: string; records: number }) =>
    `The snapshot has ${records > 0 ? "few" : "no"} ${ecosystem} advisories, so flaws may be missing. ` +
    "Add its OSV export to the build.",
  thin_release: ({ release }: { release: string }) =>
    `The snapshot covers ${release} only in part, so flaws may be missing, above all those that it never fixed.`,
  ended_release: ({ release }: { release: string }) =>
    `The advisories for ${release} have ended, so newer flaws are not reported. Move to a supported release.`,
  only_fixes: ({ distro }: { distro: string }) =>
    `The snapshot's ${distro} advisories list only flaws that have a fix, so unfixed ones may be missing.`,

  distro_guessed: ({ distro }: { distro: string }) =>
    `The distribution of some packages is unknown, and is taken to be ${distro}. ${GIVE_DISTRO}`,
  release_guessed: ({ release }: { release: string }) =>
    `The system is taken to be ${release}, going by its packages' versions. ${GIVE_DISTRO}`,
  releases_guessed: ({ distro }: { distro: string }) =>
    `The release of some ${distro} packages was guessed from their versions. ${GIVE_DISTRO}`,
  source_guessed: ({ distro }: { distro: string }) =>
    `The source of some ${distro} packages was guessed. Send "source" to be sure.`,

  judged_as_upstream: ({ slug, distro }: { slug: string; distro: string }) =>
    `${quote(slug)} is not part of ${distro} itself, so it was judged by upstream's ranges.`,
  group_guessed: ({ slug, name }: { slug: string; name: string }) =>
    `${quote(slug)} is taken to be ${name}. Send "group:artifact" to be sure.`,
  vendor_guessed: ({ slug, vendor, name }: { slug: string; vendor: string; name: string }) =>
    `${quote(slug)} of ${quote(vendor)} is taken to be ${name}. Send that vendor, or add an alias.`,
  invalid_name: ({ text }: { slug: string; text: string }) =>
    `${quote(text)} is no valid purl or CPE name, and was ignored.`,
  versions_disagree: ({ slug, version, others }: Named & { others: string[] }) =>
    `${quote(slug)} is listed at version ${quote(version)}, but its purl or CPE says ${
      others.map(quote).join(" and ")
    }. Both were judged. Correct the inventory.`,
  upgrade_beyond: ({ slug, version, flaw, last }: Named & { flaw: string; last: string }) =>
    `${quote(slug)} ${quote(version)}: install a release later than ${last}, up to which ${flaw} is exploited. ` +
    "The snapshot names no such release.",
  partly_judged: (values: Named & UndecidedFlaws) =>
    `${quote(values.slug)} ${quote(values.version)}: ${undecidedWords(values)}`,
  unconfirmed_flaws: ({ slug, version, flaws }: Flawed) =>
    `${quote(slug)} ${quote(version)} may have flaws that its ecosystem's advisories don't name, going by the CPE ` +
    `data of a product of its name: ${someFlaws(flaws)}.`,
  clear_by_date: ({ slug, version, flaws }: Flawed) =>
    `${quote(slug)} ${quote(version)} is taken to be clear of exploited flaws that the snapshot has no versions for, ` +
    `because it came out long after them: ${someFlaws(flaws)}. Confirm that with the vendor.`,
  many_clear_by_date: ({ packages }: { packages: Flawed[] }) =>
    `${packages.length} components are taken to be clear of exploited flaws that the snapshot has no versions for, ` +
    `because they came out long after them: ${eachWithFlaws(packages, 100)}. Confirm that with their vendors.`,
  many_partly_judged: ({ packages }: { packages: Flawed[] }) =>
    `${packages.length} components have flaws that could not be judged, and are listed as undecided: ${
      eachWithFlaws(packages, 5)
    }.`,
  many_unconfirmed: ({ packages }: { packages: Flawed[] }) =>
    `${packages.length} components may have flaws that their ecosystems' advisories don't name, going by the CPE ` +
    `data of products of their names: ${eachWithFlaws(packages, 100)}.`,
};
