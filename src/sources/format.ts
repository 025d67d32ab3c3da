import type { Fact, FactKind, IpFact, Origin, SourceInfo } from "../model/mod.ts";

/** A file to read, on disk or inside an archive, with gzip already undone. */
export interface InputFile {
  /** For messages: the path as given, then `!/` and the entry's name for each archive around it. */
  readonly path: string;
  /** The last part of the path, without `.gz`. */
  readonly name: string;
  /** The absolute path of the file on disk, or of the outermost archive. */
  readonly diskPath: string;
  /** Where and when `snapshot fetch` got it. */
  readonly origin?: Origin;
  /** Up to the first 64 KiB as text, without a byte-order mark. */
  readonly head: string;
  /** Whether `head` is all of it. */
  readonly isWhole: boolean;
  /** The content, piece by piece. A large file can be read only once, by this or by `text` or `json`. */
  chunks(): AsyncIterable<Uint8Array>;
  /** All of the content, without a byte-order mark. Refused past 256 MiB: stream such a file. */
  text(): Promise<string>;
  json(): Promise<unknown>;
}

/** Takes what a reader finds in one file, and counts it under the file's source. */
export interface Sink {
  add<K extends FactKind>(fact: Fact<K>): void;
  epss(cveId: string, score: number, date: string): void;
  ip(fact: IpFact): void;
  /** Reports one record that was left out on purpose. `reason` is a short, fixed phrase; `example` says which record. */
  skip(reason: string, example?: string): void;
  /** As `skip`, for a record that should have been read. Scans that might have needed it are told. */
  unreadable(reason: string, example?: string): void;
  /** States the date of the data, UTC ISO 8601. A source's date is the newest of these and of its facts' dates. */
  dated(time: string): void;
  /** A sink that counts under another source, for a format that several sources share. */
  from(source: SourceInfo): Sink;
}

/** One upstream format. */
export interface SourceFormat {
  readonly source: SourceInfo;
  /** Whether the file is of this format, by its content. Called for every file, so keep it cheap. */
  detect(file: InputFile): boolean;
  /**
   * Reads the file, reporting each bad record through `sink.unreadable`. Throwing says that the file itself is damaged, which
   * fails the build, unless the format is `oneRecordPerFile`.
   */
  read(file: InputFile, sink: Sink): Promise<void>;
  /** A file is a single record, so one that can't be read is reported and skipped. */
  readonly oneRecordPerFile?: boolean;
  /** Its record may hold hundreds of flaws. Outside an archive, one that does not parse is a damaged download. */
  readonly isDocument?: boolean;
}
