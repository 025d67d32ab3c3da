/** What changed between two snapshots. Both payloads are read once, side by side and a batch of rows at a time. */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { RedoubtError } from "../base/mod.ts";
import { type Manifest, type SourceEntry, type TableName, TABLES } from "../model/mod.ts";
import { Payload, type PublicKey, refusalOf, type Row, SnapshotFile } from "../snapshot/mod.ts";
import { type Change, DESCRIBERS, DIFF_SECTIONS, type DiffSection } from "./diff_changes.ts";

export { type Change, DIFF_SECTIONS, type DiffSection };

type Side = Pick<Manifest, "name" | "sequence" | "built_at" | "content_digest">;

export interface SourceChange {
  id: string;
  /** Null on the side that lacks the source. */
  from: SourceEntry | null;
  to: SourceEntry | null;
}

export interface DiffSummary {
  from: Side;
  to: Side;
  signatures_checked: boolean;
  same_content: boolean;
  counts: Record<DiffSection, number>;
  /** How many rows of each table differ, those with no section of their own included. */
  tables: Record<string, { added: number; removed: number; changed: number }>;
  sources: SourceChange[];
}

export interface DiffOptions {
  /** Takes each change. A section's changes come in the order of their keys. */
  onChange(section: DiffSection, change: Change): void;
  /** If given, each file must be signed by one of these. Hashes are always checked. */
  trusted?: PublicKey[];
  /** For the two databases. The caller removes it. */
  workDir: string;
}

/** Compares two snapshot files. `to` may be a delta on `from`. */
export async function diffSnapshots(from: string, to: string, options: DiffOptions): Promise<DiffSummary> {
  const { trusted, workDir, onChange } = options;
  const before = await unpack(from, join(workDir, "from.db"), { trusted });
  const after = await unpack(to, join(workDir, "to.db"), { trusted, base: before });
  using old = new Payload(before.database);
  using current = new Payload(after.database);
  const counts = Object.fromEntries(DIFF_SECTIONS.map((section) => [section, 0])) as DiffSummary["counts"];
  const emit = (section: DiffSection, change: Change): void => {
    counts[section]++;
    onChange(section, change);
  };
  const tables = Object.fromEntries(TABLES.map((table) => [table, diffTable(table, [old, current], emit)]));
  return {
    from: sideOf(before.manifest),
    to: sideOf(after.manifest),
    signatures_checked: trusted !== undefined,
    same_content: before.manifest.content_digest === after.manifest.content_digest,
    counts,
    tables,
    sources: sourceChanges(before.manifest.sources, after.manifest.sources),
  };
}

/** Whether a table's changes are listed one by one. Those of the others are only counted. */
export function hasSections(table: string): boolean {
  return table in DESCRIBERS;
}

interface Unpacked {
  manifest: Manifest;
  database: string;
}

async function unpack(
  file: string,
  database: string,
  { trusted, base }: { trusted?: PublicKey[]; base?: Unpacked },
): Promise<Unpacked> {
  try {
    await using snapshot = await (trusted ? SnapshotFile.open(file, trusted) : SnapshotFile.open(file, "unverified"));
    const { manifest } = snapshot;
    if (base && manifest.base && manifest.base.content_digest !== base.manifest.content_digest) {
      const why = `it is a delta on sequence ${manifest.base.sequence}. Give that snapshot first, or two full ones.`;
      throw new RedoubtError("wrong_base", why);
    }
    await snapshot.unpack(database, base?.database);
    return { manifest, database };
  } catch (error) {
    throw refusalOf(error, "read", file);
  }
}

function diffTable(
  table: TableName,
  [old, current]: [Payload, Payload],
  emit: DiffOptions["onChange"],
): DiffSummary["tables"][string] {
  const tally = { added: 0, removed: 0, changed: 0 };
  for (const { key, from, to } of differingRows(old.rows(table), current.rows(table))) {
    const kind = from === undefined ? "added" : to === undefined ? "removed" : "changed";
    tally[kind]++;
    DESCRIBERS[table]?.({ key, kind, from: from && JSON.parse(from), to: to && JSON.parse(to) }, emit);
  }
  return tally;
}

/** Merges two runs of rows that are in the order of their keys' UTF-8 bytes. */
export function* differingRows(
  before: Iterator<Row, undefined>,
  after: Iterable<Row>,
): Generator<{ key: string; from?: string; to?: string }> {
  let old = before.next().value;
  for (const [key, to] of after) {
    while (old && old[0] !== key && Buffer.compare(Buffer.from(old[0]), Buffer.from(key)) < 0) {
      yield { key: old[0], from: old[1] };
      old = before.next().value;
    }
    const from = old?.[0] === key ? old[1] : undefined;
    if (from !== undefined) old = before.next().value;
    if (from !== to) yield { key, from, to };
  }
  for (; old; old = before.next().value) yield { key: old[0], from: old[1] };
}

function sideOf({ name, sequence, built_at, content_digest }: Manifest): Side {
  return { name, sequence, built_at, content_digest };
}

/** Lost sources come first, then new ones. */
function sourceChanges(before: SourceEntry[], after: SourceEntry[]): SourceChange[] {
  const find = (sources: SourceEntry[], id: string): SourceEntry | null => sources.find((one) => one.id === id) ?? null;
  const rank = ({ from, to }: SourceChange): number => to === null ? 0 : from === null ? 1 : 2;
  return [...new Set([...before, ...after].map(({ id }) => id))].sort()
    .map((id) => ({ id, from: find(before, id), to: find(after, id) }))
    .filter(({ from, to }) => JSON.stringify(from) !== JSON.stringify(to))
    .sort((a, b) => rank(a) - rank(b));
}
