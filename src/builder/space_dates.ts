import { type Advisory, isMalwareReport, type SnapshotCoverage } from "../model/mod.ts";
import { latestBelievable } from "./report.ts";

/** A source with less of an ecosystem's advisories than this has only strays, whose age says nothing. */
const LEAST_SHARE = 0.1;

export interface SpaceTally {
  space: string;
  source: string;
  advisories: number;
  newest: string;
  /** The date that the server gave for the file, which stands in where no advisory has one. */
  served: string;
}

/** Dates each source's part of each ecosystem and release, since these are downloaded, and so freeze, one by one. */
export class SpaceDates {
  readonly #tallies = new Map<string, SpaceTally>();
  readonly #latestBelievable = latestBelievable();

  note({ id, statements }: Advisory, { source, newest, served }: Omit<SpaceTally, "space" | "advisories">): void {
    if (isMalwareReport(id) || newest > this.#latestBelievable) return;
    const spaces = [...new Set(statements.map(({ space }) => space))];
    // An advisory on several ecosystems is in the download of each, so it does not show which of them is fresh.
    if (new Set(spaces.map((space) => space.split(":")[0])).size > 1) return;
    for (const space of spaces) this.add({ space, source, advisories: 1, newest, served });
  }

  add(tally: SpaceTally): void {
    const key = `${tally.space}|${tally.source}`;
    const known = this.#tallies.get(key);
    if (!known) return void this.#tallies.set(key, tally);
    known.advisories += tally.advisories;
    if (tally.newest > known.newest) known.newest = tally.newest;
    if (tally.served > known.served) known.served = tally.served;
  }

  list(): SpaceTally[] {
    return [...this.#tallies.keys()].sort().map((key) => this.#tallies.get(key)!);
  }

  dates(): NonNullable<SnapshotCoverage["dates"]> {
    const totals = new Map<string, number>();
    for (const { space, advisories } of this.list()) totals.set(space, (totals.get(space) ?? 0) + advisories);
    return this.list()
      .filter(({ space, advisories }) => advisories >= totals.get(space)! * LEAST_SHARE)
      .map(({ space, source, newest, served }) => ({ space, source, date: newest || served }))
      .filter(({ date }) => date !== "");
  }
}
