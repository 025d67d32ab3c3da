import type { Fact, FactKind } from "../model/mod.ts";
import type { RowWriter } from "./rows.ts";

/** Told how far a step has come. */
export type Progress = (step: string, done: number, total: number) => void;

/** What a job is given besides its input. */
export interface JobContext {
  /** The start of the path of every file that it writes. */
  stem: string;
  progress(done: number): void;
}

/** What the last step of the merge reads from and writes to, once every CVE has its record. */
export interface BuildContext {
  /** The newest copy of every fact of a kind, in the order of their ids. */
  facts<K extends FactKind>(kind: K): Iterable<Fact<K>>;
  /** Whether the snapshot will hold a record of this CVE. */
  hasRecord(cveId: string): boolean;
  rows: RowWriter;
  /** Adds a line to the build's warnings. */
  warn(message: string): void;
}
