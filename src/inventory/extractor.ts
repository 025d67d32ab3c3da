import type { Buffer } from "node:buffer";
import type { Listing } from "./listing.ts";
import type { TargetFile } from "./tree/target_file.ts";

export type { TargetFile };

/** A file that one of the distribution's own packages installed. */
export interface OwnedFile {
  /** From the target's root. */
  path: string;
  owner: string;
  /** Of the content that was installed, where the database keeps it. */
  digest?: { algorithm: string; hex: string };
}

/** What one file lists. A component with no `locations` gets the file's path. */
export interface Extracted extends Pick<Listing, "components" | "os" | "unread" | "warnings"> {
  /** Only a system's package database has this. */
  ownedFiles?(): Iterable<OwnedFile>;
}

/** Reads one format, wherever its files lie: in a folder, an archive or an image. */
export interface Extractor {
  /** Asked of every file in a target, so it goes by `path` or `name` and reads nothing. */
  wants(file: TargetFile): boolean;
  /** For a file that came alone, under any name: whether its first bytes are of this format. */
  recognises?(start: Buffer): boolean;
  /** If it throws, the file is listed as unread with the error's message, which should be a whole sentence. */
  extract(file: TargetFile): Extracted | Promise<Extracted>;
}
