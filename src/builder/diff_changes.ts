/** Says what a differing row means to a reader. */
import {
  blockOfKey,
  formatBlock,
  type Severity,
  type StoredAdvisory,
  type StoredCve,
  type StoredSighting,
  type TableName,
} from "../model/mod.ts";

/** The lists that a diff gives, the most urgent first. */
export const DIFF_SECTIONS = [
  "kev_added",
  "kev_removed",
  "cves_added",
  "cves_removed",
  "cves_changed",
  "advisories_added",
  "advisories_removed",
  "advisories_changed",
  "addresses_added",
  "addresses_removed",
  "addresses_changed",
  "epss_changed",
] as const;
export type DiffSection = typeof DIFF_SECTIONS[number];

export interface Change {
  /** A CVE's or an advisory's id, or an address or range. */
  id: string;
  severity?: Severity;
  vendor?: string;
  description?: string;
  /** The lists that hold an address. */
  sources?: string[];
  /** Of a record that is on both sides, or a score: each field that differs. Null stands for no value. */
  fields?: Record<string, { from: unknown; to: unknown }>;
}

interface Difference<T> {
  key: string;
  kind: "added" | "removed" | "changed";
  from?: T;
  to?: T;
}

type Emit = (section: DiffSection, change: Change) => void;

/** The stored members whose own names would mean nothing to a reader of the API. */
const FIELD_NAMES: Record<string, string> = { published: "publish_date", ranges_digest: "match_ranges" };

/** The rows of any other table are only counted. */
export const DESCRIBERS: Partial<Record<TableName, (difference: Difference<never>, emit: Emit) => void>> = {
  cve({ key: id, kind, from, to }: Difference<StoredCve>, emit): void {
    const { severity, vendor, description } = (to ?? from)!;
    const summary = { id, severity, vendor, description };
    if (Boolean(from?.cisa_kev) !== Boolean(to?.cisa_kev)) emit(to?.cisa_kev ? "kev_added" : "kev_removed", summary);
    emit(`cves_${kind}`, from && to ? { id, severity, vendor, fields: fieldChanges(from, to) } : summary);
  },
  advisory({ key: id, kind, from, to }: Difference<StoredAdvisory>, emit): void {
    const { severity, summary: description } = (to ?? from)!;
    emit(`advisories_${kind}`, { id, severity, ...from && to ? { fields: fieldChanges(from, to) } : { description } });
  },
  ip({ key, kind, from, to }: Difference<StoredSighting[]>, emit): void {
    const id = formatBlock(blockOfKey(key));
    const sources = sourcesOf((to ?? from)!);
    const fields = from && to &&
      fieldChanges({ sources: sourcesOf(from), sightings: from }, { sources, sightings: to });
    emit(`addresses_${kind}`, { id, sources, fields });
  },
  epss({ key: id, from, to }: Difference<number>, emit): void {
    emit("epss_changed", { id, fields: fieldChanges({ epss: from }, { epss: to }) });
  },
};

function sourcesOf(sightings: StoredSighting[]): string[] {
  return [...new Set(sightings.map(({ list }) => list.replace(/#\d+$/, "")))];
}

function fieldChanges<T extends object>(before: T, after: T): Change["fields"] {
  const fields: Change["fields"] = {};
  for (const name of Object.keys({ ...before, ...after }) as (keyof T & string)[]) {
    const [from, to] = [before[name] ?? null, after[name] ?? null];
    if (JSON.stringify(from) !== JSON.stringify(to)) fields[FIELD_NAMES[name] ?? name] = { from, to };
  }
  return fields;
}
