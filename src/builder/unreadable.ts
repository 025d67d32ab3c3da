import type { SnapshotCoverage, Statement } from "../model/mod.ts";
import { ENRICHMENT_SOURCES } from "../sources/mod.ts";

export type Unreadable = SnapshotCoverage["unreadable"];

interface FileOnDisk {
  /** The source of its first record that names a product. */
  source?: string;
  spaces: Set<string>;
  /** By the source that each was taken for, or `""`. */
  lost: Map<string, number>;
}

/** Counts records that could not be read. What such a record was about is guessed from the others in its file. */
export class UnreadableRecords {
  readonly #files = new Map<string, FileOnDisk>();

  noteRead(diskPath: string, source: string, data: unknown): void {
    const statements = (data as { statements?: Statement[] } | null)?.statements ?? [];
    if (statements.length === 0) return;
    const file = this.#fileAt(diskPath);
    file.source ??= source;
    for (const { space } of statements) file.spaces.add(space);
  }

  /** With no `source` it is a file of no known format, which counts only in an archive of advisories. */
  add(diskPath: string, source = ""): void {
    // A lost rule or link to an exploit hides no vulnerability.
    if (source in ENRICHMENT_SOURCES) return;
    const { lost } = this.#fileAt(diskPath);
    lost.set(source, (lost.get(source) ?? 0) + 1);
  }

  list(): Unreadable {
    return [...this.#files.values()].flatMap((file) =>
      [...file.lost].map(([source, records]) => ({ source: file.source ?? source, records, spaces: [...file.spaces] }))
    ).filter(({ source }) => source !== "");
  }

  #fileAt(diskPath: string): FileOnDisk {
    if (!this.#files.has(diskPath)) this.#files.set(diskPath, { spaces: new Set(), lost: new Map() });
    return this.#files.get(diskPath)!;
  }
}

/** One entry for each source and set of name spaces, in an order that does not depend on that of the files. */
export function mergeUnreadable(entries: Unreadable): Unreadable {
  const merged = new Map<string, Unreadable[number]>();
  for (const { source, records, spaces } of entries) {
    const key = [source, ...spaces.sort()].join("|");
    merged.set(key, { source, records: records + (merged.get(key)?.records ?? 0), spaces });
  }
  return [...merged.keys()].sort().map((key) => merged.get(key)!);
}
