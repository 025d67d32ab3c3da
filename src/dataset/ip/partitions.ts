import { Buffer } from "node:buffer";
import { closeSync, fstatSync, openSync, writeSync } from "node:fs";
import { FileReader } from "../../io/mod.ts";
import { type IpLayout, MAX_CONFIDENCE, partitionOf, SELECTION_COUNT } from "./layout.ts";

const LEVELS = MAX_CONFIDENCE + 1;
const BUCKET_BUFFER_SIZE = 32 << 10;
const RECORDS_PER_READ = 4096;

export interface Files {
  /** Each entry's record, in the entries' order. */
  unsorted: string;
  /** The partitions are added to this. */
  rows: string;
}

/** The entries, and where each one's record ends in the unsorted file. */
export type Unsorted = Omit<IpLayout["entries"], "slot"> & { ends: Float64Array };

/** The records of one confidence in one partition. */
class Bucket {
  count = 0;
  bytes = 0;
  /** Where its next record goes. */
  slot = 0;
  offset = 0;
  #buffer: Buffer | undefined;
  #buffered = 0;

  constructor(readonly fd: number) {}

  add(record: Uint8Array): void {
    if (this.#buffered + record.length > (this.#buffer?.length ?? 0)) {
      this.flush();
      if (record.length > (this.#buffer?.length ?? 0)) {
        this.#buffer = Buffer.allocUnsafeSlow(Math.max(BUCKET_BUFFER_SIZE, record.length));
      }
    }
    this.#buffer!.set(record, this.#buffered);
    this.#buffered += record.length;
    this.offset += record.length;
    this.slot++;
  }

  flush(): void {
    for (let done = 0; done < this.#buffered;) {
      const left = this.#buffered - done;
      done += writeSync(this.fd, this.#buffer!, done, left, this.offset - left);
    }
    this.#buffered = 0;
  }
}

/** Sorts the records into the partitions, by a counting sort from file to file, so that none is held in memory for long. */
export function writePartitions(
  { ends, ...entries }: Unsorted,
  files: Files,
): Pick<IpLayout, "entries" | "slots" | "partitionStarts"> {
  const fd = openSync(files.rows, "r+");
  try {
    const buckets = Array.from({ length: SELECTION_COUNT * 2 * LEVELS }, () => new Bucket(fd));
    const eachBucket = (entry: number, visit: (bucket: Bucket, selection: number) => void): void => {
      for (let selection = 0, bits = entries.selections[entry]!; bits !== 0; selection++, bits >>= 1) {
        const partition = partitionOf(selection, entries.hostBits[entry]! > 0);
        if (bits & 1) visit(buckets[partition * LEVELS + MAX_CONFIDENCE - entries.confidence[entry]!]!, selection);
      }
    };
    ends.forEach((end, entry) =>
      eachBucket(entry, (bucket) => {
        bucket.count++;
        bucket.bytes += end - (ends[entry - 1] ?? 0);
      })
    );
    const next = { slot: 0, offset: fstatSync(fd).size };
    for (const bucket of buckets) {
      Object.assign(bucket, next);
      next.slot += bucket.count;
      next.offset += bucket.bytes;
    }
    const partitionStarts = [...buckets.filter((_, index) => index % LEVELS === 0), next].map(({ slot }) => slot);
    const slots = { entry: new Uint32Array(next.slot), offsets: new Float64Array(next.slot + 1).fill(next.offset) };
    const slot = new Uint32Array(ends.length);
    eachRecord(files.unsorted, ends, (record, entry) =>
      eachBucket(entry, (bucket, selection) => {
        if (selection === 0) slot[entry] = bucket.slot;
        slots.entry[bucket.slot] = entry;
        slots.offsets[bucket.slot] = bucket.offset;
        bucket.add(record);
      }));
    for (const bucket of buckets) bucket.flush();
    return { entries: { ...entries, slot }, slots, partitionStarts };
  } finally {
    closeSync(fd);
  }
}

/** A record is good only until `visit` returns. */
function eachRecord(file: string, ends: Float64Array, visit: (record: Uint8Array, entry: number) => void): void {
  const reader = new FileReader(file);
  try {
    let bytes = new Uint8Array(0);
    for (let from = 0; from < ends.length; from += RECORDS_PER_READ) {
      const batch = ends.subarray(from, from + RECORDS_PER_READ);
      const start = ends[from - 1] ?? 0, end = batch.at(-1)!;
      if (bytes.length < end - start) bytes = new Uint8Array(end - start);
      reader.readInto(bytes, 0, start, end);
      batch.forEach((to, index) =>
        visit(bytes.subarray((batch[index - 1] ?? start) - start, to - start), from + index)
      );
    }
  } finally {
    reader.close();
  }
}
