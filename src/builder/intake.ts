/** The job that reads a batch of source files. */
import { dirname } from "node:path";
import { isoTime, messageOf } from "../base/mod.ts";
import { FileWriter } from "../io/mod.ts";
import type { Advisory, FactKind, SourceInfo } from "../model/mod.ts";
import {
  allFormats,
  type DiskFile,
  type InputFile,
  type IpDeclarations,
  ipFormats,
  refuseFailedDownload,
  type Sink,
  type SourceFormat,
  walkFile,
} from "../sources/mod.ts";
import type { JobContext } from "./context.ts";
import type { FactFile } from "./fact_files.ts";
import { IpCollector } from "./ip/collector.ts";
import { type Counts, SourceTally } from "./report.ts";
import { SpaceDates, type SpaceTally } from "./space_dates.ts";
import { type Unreadable, UnreadableRecords } from "./unreadable.ts";

const NOT_DATA = /(^|[-_.])(licen[cs]e|copying|notice|readme|changelog|terms)([-_.]|$)|\.(md|minisig|sha256|meta)$/i;
const NAMED_LIKE_AN_ADVISORY = /^[a-z]+-[\w:.-]+\.(json|ya?ml)$/i;
const UNKNOWN_FILES_NAMED = 3;

/** A fact without its data. The data lies in the batch's file, from the previous fact's `end` up to this one's. */
type FactHead = [
  kind: FactKind,
  id: string,
  modified: string,
  cves: string[],
  createsRecord: boolean,
  end: number,
  source: string,
  isCounted: boolean,
];

/** One day's scores from one source. */
interface EpssColumns {
  source: string;
  date: string;
  ids: string[];
  scores: number[];
}

/** What a batch of files held. */
export interface BatchResult {
  factFile: FactFile;
  facts: FactHead[];
  epss: EpssColumns[];
  /** The file of its addresses, if it had any. */
  ipFile?: string;
  counts: Counts[];
  notData: string[];
  /** Readers' warnings about whole files. */
  notices: string[];
  unknownFiles: string[];
  unreadable: Unreadable;
  spaces: SpaceTally[];
}

export async function readFiles(
  { files, declarations }: { files: DiskFile[]; declarations: IpDeclarations },
  { stem, progress }: JobContext,
): Promise<BatchResult> {
  const ip = ipFormats(declarations);
  const path = `${stem}.facts`;
  using factFile = new FileWriter(path);
  const intake = new Intake(allFormats(ip), factFile);
  let done = 0;
  for (const file of files) {
    await walkFile(file, {
      workDir: dirname(stem),
      progress: (position) => progress(done + position),
      visit: (found) => intake.read(found),
    });
    progress(done += file.size);
  }
  return {
    factFile: { path, size: factFile.size },
    facts: intake.facts,
    epss: intake.epss,
    ipFile: intake.ips.save(`${stem}.ips`),
    counts: Array.from(intake.tallies.values(), (tally) => tally.counts()),
    notData: intake.notData,
    notices: ip.warnings,
    unknownFiles: intake.unknownFiles(),
    unreadable: intake.unreadable.list(),
    spaces: intake.spaces.list(),
  };
}

/** Hands each file to the format that knows it, and gathers what they find. */
class Intake {
  readonly facts: FactHead[] = [];
  readonly epss: EpssColumns[] = [];
  readonly ips = new IpCollector();
  readonly tallies = new Map<string, SourceTally>();
  readonly notData: string[] = [];
  readonly unreadable = new UnreadableRecords();
  readonly spaces = new SpaceDates();
  /** By the file on disk, so that one repository's archive gives one warning. */
  readonly #unknown = new Map<string, { count: number; paths: string[] }>();
  #isStoring = false;

  constructor(readonly formats: SourceFormat[], readonly factFile: FileWriter) {}

  async read(file: InputFile): Promise<void> {
    const isInArchive = file.path.includes("!/");
    const format = this.formats.find((candidate) => candidate.detect(file));
    // The site's own proof of concept may be a web page on purpose.
    if (!isInArchive && format?.source.id !== "overlay") refuseFailedDownload(file);
    if (!format) return this.#passOver(file, isInArchive);
    const sink = this.#sink(format.source, file, new Set());
    try {
      await format.read(file, sink);
    } catch (error) {
      // A failed write is not a bad record: earlier facts may have been lost too, so the build must fail.
      if (!format.oneRecordPerFile || this.#isStoring) throw error;
      if (format.isDocument && !isInArchive && error instanceof SyntaxError) throw error;
      sink.unreadable("unreadable record", `${file.path}: ${messageOf(error)}`);
    }
  }

  unknownFiles(): string[] {
    return [...this.#unknown.values()].map(({ count, paths }) => {
      const more = count > paths.length ? ` and ${count - paths.length} more in that archive` : "";
      return `Not read, since no known format fits: ${paths.map((path) => `"${path}"`).join(", ")}${more}.`;
    });
  }

  #passOver(file: InputFile, isInArchive: boolean): void {
    if (NOT_DATA.test(file.name)) return void this.notData.push(file.path);
    if (!isInArchive && /\.(gz|xz|zst|bz2|tgz|zip|tar|json|csv)$/i.test(file.path) && file.head.trim() === "") {
      throw new Error("it is empty. Download it again");
    }
    if (!isInArchive && /\.(gz|xz|zst|bz2|tgz|zip|tar)$/i.test(file.name)) {
      throw new Error("it is not an archive. Download it again");
    }
    if (NAMED_LIKE_AN_ADVISORY.test(file.name)) this.unreadable.add(file.diskPath);
    const unknown = this.#unknown.get(file.diskPath) ?? { count: 0, paths: [] };
    this.#unknown.set(file.diskPath, unknown);
    if (++unknown.count <= UNKNOWN_FILES_NAMED) unknown.paths.push(file.path);
  }

  /** A source is added to the report when its sink is first used. */
  #sink(source: SourceInfo, file: InputFile, counted: Set<SourceTally>): Sink {
    let found: SourceTally | undefined;
    const tally = (): SourceTally => {
      if (found) return found;
      found = this.tallies.get(source.id) ?? new SourceTally(source);
      this.tallies.set(source.id, found);
      if (!counted.has(found)) found.addFile(file.origin);
      counted.add(found);
      return found;
    };
    const served = isoTime(file.origin?.last_modified);
    const take = (date: string): void => {
      tally().taken++;
      tally().dated(date);
    };
    return {
      add: ({ kind, id, modified, cves, createsRecord, isAboutFile, data }) => {
        const json = JSON.stringify(data);
        this.#isStoring = true;
        this.factFile.write(json);
        this.#isStoring = false;
        if (!isAboutFile) take(modified);
        this.unreadable.noteRead(file.diskPath, source.id, data);
        if (kind === "advisory") this.spaces.note(data as Advisory, { source: source.id, newest: modified, served });
        this.facts.push([kind, id, modified, cves, createsRecord, this.factFile.size, source.id, !isAboutFile]);
      },
      epss: (id, score, date) => {
        take(date);
        let day = this.epss.at(-1);
        if (day?.date !== date || day.source !== source.id) {
          this.epss.push(day = { source: source.id, date, ids: [], scores: [] });
        }
        day.ids.push(id);
        day.scores.push(score);
      },
      ip: (fact) => {
        take("");
        this.ips.add(fact, source.id);
      },
      skip: (reason, example) => tally().skip(reason, example),
      unreadable: (reason, example) => {
        tally().skip(reason, example);
        this.unreadable.add(file.diskPath, source.id);
      },
      dated: (time) => tally().dated(time),
      from: (other) => this.#sink(other, file, counted),
    };
  }
}
