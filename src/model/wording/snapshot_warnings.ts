export const SNAPSHOT_WARNINGS = {
  demo_data: () => "This is demo data: a few sample records. Do not take its answers as real.",
  untrusted_signer: ({ snapshot, key }: { snapshot: string; key: string }) =>
    `Snapshot ${snapshot} is signed by key ${key}, which is no longer trusted. Import one signed by a current key.`,
  missing_downloads: ({ files }: { files: string[] }) =>
    `The snapshot lacks what its builder could not download: ${files.join("; ")}. ` +
    "Import one built after a whole fetch.",
  expired: ({ at }: { at: string }) => `The data is stale: the snapshot expired at ${at}. Import a newer one.`,
  stale_sources: ({ sources }: { sources: { id: string; age_days: number | null }[] }) =>
    `These sources are stale: ${
      sources.map(({ id, age_days }) => age_days === null ? id : `${id} (${Math.floor(age_days)} days old)`).join(", ")
    }. Import a snapshot built from fresh downloads.`,
  clock_behind: ({ now, builtAt }: { now: string; builtAt: string }) =>
    `This machine's clock (${now}) is behind the snapshot's build time (${builtAt}), so stale data may go unflagged. ` +
    "Set the clock.",
  /** What the data directory recorded of a failure or a fall-back, in the words of that moment. */
  data_directory: ({ notice }: { notice: string }) => notice,
};
