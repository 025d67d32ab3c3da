import type { DiskFile, IpDeclarations } from "../sources/mod.ts";
import type { Progress } from "./context.ts";
import type { WorkerPool } from "./worker_pool.ts";
import { EpssScores } from "./epss_scores.ts";
import { FactFiles } from "./fact_files.ts";
import { FactStore } from "./fact_store.ts";
import type { BatchResult } from "./intake.ts";
import { SourceTally } from "./report.ts";
import { SpaceDates } from "./space_dates.ts";
import { mergeUnreadable, type Unreadable } from "./unreadable.ts";

/** Each batch leaves a file of facts, and merging keeps them all open. */
const BATCHES = 64;

export function sizeOf(files: DiskFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

/** Has the workers read the files, in batches of about one size. */
export async function gather(
  files: DiskFile[],
  { declarations, pool, gathered, progress }: {
    declarations: IpDeclarations;
    pool: WorkerPool;
    gathered: Gathered;
    progress: Progress;
  },
): Promise<void> {
  const total = sizeOf(files);
  const batches: DiskFile[][] = [];
  let room = 0;
  for (const file of files) {
    if (room <= 0) {
      batches.push([]);
      room = (total + 1) / BATCHES;
    }
    batches.at(-1)!.push(file);
    room -= file.size;
  }
  const done = batches.map(() => 0);
  const advance = (batch: number, bytes: number): void => {
    done[batch] = bytes;
    progress("Reading sources", done.reduce((sum, each) => sum + each), total);
  };
  progress("Reading sources", 0, total);
  const jobs = await Promise.all(
    batches.map((files, at) => pool.start("readFiles", { files, declarations }, (bytes) => advance(at, bytes))),
  );
  for (const [at, result] of jobs.entries()) {
    gathered.add(await result());
    advance(at, sizeOf(batches[at]!));
  }
}

/** What all the inputs held. Batches are added in the order of their files, so the report is the same on every run. */
export class Gathered implements Disposable {
  readonly facts = new FactStore(new FactFiles([]));
  readonly epss = new EpssScores();
  readonly spaces = new SpaceDates();
  readonly ipFiles: string[] = [];
  readonly #tallies = new Map<string, SourceTally>();
  notData: string[] = [];
  notices: string[] = [];
  unknownFiles: string[] = [];
  unreadable: Unreadable = [];

  add(batch: BatchResult): void {
    for (const counts of batch.counts) {
      if (!this.#tallies.has(counts.info.id)) this.#tallies.set(counts.info.id, new SourceTally(counts.info));
      this.#tallies.get(counts.info.id)!.absorb(counts);
    }
    const file = this.facts.files.files.push(batch.factFile) - 1;
    let start = 0;
    for (const [kind, id, modified, cves, createsRecord, end, source, isCounted] of batch.facts) {
      const tally = isCounted ? this.#tallies.get(source)! : uncounted(source);
      this.facts.add({ kind, id, modified, cves, createsRecord, place: [file, start, end], tally });
      start = end;
    }
    for (const { source, date, ids, scores } of batch.epss) {
      const tally = this.#tallies.get(source)!;
      ids.forEach((id, at) => this.epss.add(id, { score: scores[at]!, date, tally }));
    }
    for (const tally of batch.spaces) this.spaces.add(tally);
    if (batch.ipFile) this.ipFiles.push(batch.ipFile);
    this.notData = this.notData.concat(batch.notData);
    this.notices = this.notices.concat(batch.notices);
    this.unknownFiles = this.unknownFiles.concat(batch.unknownFiles);
    this.unreadable = mergeUnreadable([...this.unreadable, ...batch.unreadable]);
  }

  /** In the order of the sources' ids. */
  get tallies(): SourceTally[] {
    return [...this.#tallies.keys()].sort().map((id) => this.#tallies.get(id)!);
  }

  [Symbol.dispose](): void {
    this.facts.files[Symbol.dispose]();
  }
}

/** A tally that no report shows. */
function uncounted(id: string): SourceTally {
  return new SourceTally({ id, title: id, licence: "", credit: "", max_age_days: null });
}
