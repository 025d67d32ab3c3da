import type { Listing } from "./listing.ts";
import type { TargetFile } from "./tree/target_file.ts";

export type { TargetFile };

/** What one file lists. A component with no `locations` gets the file's path. */
export interface Extracted extends Pick<Listing, "components" | "unread" | "warnings"> {
  /** From a package database: the files that the distribution's own packages installed, as paths in the target. */
  ownedFiles?(): Iterable<{ path: string; owner: string }>;
}

/** Reads one format, wherever its files lie: in a folder, an archive or an image. */
export interface Extractor {
  /** Asked of every file in a target, so it goes by `path` or `name` and reads nothing. */
  wants(file: TargetFile): boolean;
  /** If it throws, the file is listed as unread with the error's message, which should be a whole sentence. */
  extract(file: TargetFile): Extracted | Promise<Extracted>;
}
