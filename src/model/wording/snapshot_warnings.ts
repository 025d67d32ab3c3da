/** A warning with `spaces` is given only in scans of packages that are looked up in one of them. */
interface Scoped {
  spaces: string[];
}

interface OldAdvisories extends Scoped {
  source: string;
  age_days: number;
}

function ageInWords({ spaces, source, age_days }: OldAdvisories): string {
  return `The newest advisory on ${spaces.join().replace(":", " ")} from the source "${source}" is ` +
    `${Math.floor(age_days)} days old, so later flaws may be missing.`;
}

/** As in "2017, 2022 to 2026". */
export function yearsInWords(years: number[]): string {
  const firsts = years.filter((year) => !years.includes(year - 1));
  const lasts = years.filter((year) => !years.includes(year + 1));
  return firsts.map((first, at) => first === lasts[at] ? first : `${first} to ${lasts[at]}`).join(", ");
}

export const SNAPSHOT_WARNINGS = {
  demo_data: () => "This is demo data: a few sample records. Do not take its answers as real.",
  untrusted_signer: ({ snapshot, key }: { snapshot: string; key: string }) =>
    `Snapshot ${snapshot} is signed by key ${key}, which is no longer trusted. Import one signed by a current key.`,
  missing_downloads: ({ files }: { files: string[] }) =>
    `The snapshot lacks what its builder could not download: ${files.join("; ")}. ` +
    "Import one built after a whole fetch.",
  nvd_years_missing: ({ years }: { years: number[] } & Scoped) =>
    `The snapshot lacks much or all of NVD for ${yearsInWords(years)}, so flaws in vendors' products may be missing. ` +
    "Import one built with NVD's files for those years.",
  unreadable_advisories: ({ source, records }: { source: string; records: number } & Scoped) =>
    `The snapshot's builder could not read ${records} ${records === 1 ? "record" : "records"} of the source ` +
    `"${source}", so flaws may be missing. The build's report says why.`,
  expired: ({ at }: { at: string }) => `The data is stale: the snapshot expired at ${at}. Import a newer one.`,
  stale_sources: ({ sources }: { sources: { id: string; age_days: number | null }[] }) =>
    `These sources are stale: ${
      sources.map(({ id, age_days }) => age_days === null ? id : `${id} (${Math.floor(age_days)} days old)`).join(", ")
    }. Import a snapshot built from fresh downloads.`,
  stale_ecosystem: (old: OldAdvisories) => `${ageInWords(old)} Import a snapshot built from a fresh download.`,
  quiet_space: (old: OldAdvisories) => `${ageInWords(old)} Its download is frozen, or its advisories have ended.`,
  clock_behind: ({ now, builtAt }: { now: string; builtAt: string }) =>
    `This machine's clock (${now}) is behind the snapshot's build time (${builtAt}), so stale data may go unflagged. ` +
    "Set the clock.",
  /** What the data directory recorded of a failure or a fall-back, in the words of that moment. */
  data_directory: ({ notice }: { notice: string }) => notice,
};
