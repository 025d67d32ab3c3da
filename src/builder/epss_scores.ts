import type { SourceTally } from "./report.ts";

/** The newest EPSS score of each CVE. A file with no date loses to any that has one. */
export class EpssScores {
  readonly #scores = new Map<string, { score: number; date: string; tally: SourceTally }>();

  add(id: string, entry: { score: number; date: string; tally: SourceTally }): void {
    const rival = this.#scores.get(id);
    const wins = !rival || entry.date > rival.date || (entry.date === rival.date && entry.score > rival.score);
    if (rival) (wins ? rival : entry).tally.superseded++;
    if (wins) this.#scores.set(id, entry);
  }

  /** Hands over the scores of the CVEs that have a record, and forgets all. The others are counted as skipped. */
  take(hasRecord: (id: string) => boolean): Map<string, number> {
    const taken = new Map<string, number>();
    for (const [id, { score, tally }] of this.#scores) {
      if (hasRecord(id)) taken.set(id, score);
      else tally.discard("its CVE has no record", id);
    }
    this.#scores.clear();
    return taken;
  }
}
