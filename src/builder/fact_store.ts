import { compareValues } from "../base/mod.ts";
import type { Fact, FactData, FactKind } from "../model/mod.ts";
import type { FactFiles, Place } from "./fact_files.ts";
import type { SourceTally } from "./report.ts";

export interface Entry extends Omit<Fact, "data"> {
  place: Place;
  tally: SourceTally;
}

const byId = (a: Entry, b: Entry): number => compareValues(a.id, b.id);

/** The newest copy of every fact, whatever order they came in. */
export class FactStore {
  readonly #kinds = new Map<FactKind, Map<string, Entry>>();

  constructor(readonly files: FactFiles) {}

  add(entry: Entry): void {
    let entries = this.#kinds.get(entry.kind);
    if (!entries) this.#kinds.set(entry.kind, entries = new Map());
    const rival = entries.get(entry.id);
    const loses = rival &&
      (rival.modified === entry.modified
        ? this.#tieBreaker(rival) >= this.#tieBreaker(entry)
        : rival.modified > entry.modified);
    if (rival) (loses ? entry : rival).tally.superseded++;
    if (!loses) entries.set(entry.id, entry);
  }

  /** Drops the facts of a kind that `isGone` picks, and counts them as skipped for `reason`. */
  withdraw(kind: FactKind, reason: string, isGone: (fact: Omit<Fact, "data">) => boolean): void {
    const entries = this.#kinds.get(kind);
    for (const entry of entries?.values() ?? []) {
      if (!isGone(entry)) continue;
      entries!.delete(entry.id);
      entry.tally.discard(reason, entry.id);
    }
  }

  idsOf(kind: FactKind): Iterable<string> {
    return this.#kinds.get(kind)?.keys() ?? [];
  }

  /** In the order of their ids. */
  entries(kind: FactKind): Entry[] {
    return [...this.#kinds.get(kind)?.values() ?? []].sort(byId);
  }

  /** Every fact of a kind, in the order of their ids. */
  *all<K extends FactKind>(kind: K): Generator<Fact<K>> {
    for (const { id, modified, cves, createsRecord, place } of this.entries(kind)) {
      yield { kind, id, modified, cves, createsRecord, data: JSON.parse(this.files.json(place)) as FactData[K] };
    }
  }

  /**
   * Settles which CVEs get a record, counting the facts that are left with none. Call it once, after the last `add`.
   * The result gives the facts of each, in the order of their ids.
   */
  groupByCve(): { ids: string[]; has(id: string): boolean; entriesOf(id: string): Entry[] } {
    const entries = [...this.#kinds.keys()].sort().flatMap((kind) => [...this.#kinds.get(kind)!.values()]);
    const groups = new Map<string, Entry[]>();
    for (const entry of entries.filter(({ createsRecord }) => createsRecord)) {
      for (const id of entry.cves) {
        const group = groups.get(id);
        if (!group) groups.set(id, [entry]);
        else if (group.at(-1) !== entry) group.push(entry);
      }
    }
    for (const entry of entries.filter(({ createsRecord }) => !createsRecord)) {
      const own = entry.cves.flatMap((id) => groups.has(id) ? [groups.get(id)!] : []);
      for (const group of own) if (group.at(-1) !== entry) group.push(entry);
      if (own.length === 0 && entry.cves.length > 0) entry.tally.discard("its CVE has no record", entry.cves[0]);
    }
    return {
      ids: [...groups.keys()].sort(),
      has: (id) => groups.has(id),
      entriesOf: (id) => groups.get(id)!.sort(byId),
    };
  }

  /** Breaks a tie between copies with the same date: the longer wins, and then the one that sorts last. */
  #tieBreaker({ place, cves, tally }: Entry): string {
    const json = this.files.json(place);
    return `${String(json.length).padStart(10, "0")}${json}${cves}${tally.info.id}`;
  }
}
