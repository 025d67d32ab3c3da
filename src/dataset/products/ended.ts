/** Finds the releases that a distribution's advisories have stopped covering, by the ages of the CVEs that they name. */

/** The distribution's newest flaws are this share of all that it names. */
const NEWEST_SHARE = 0.05;
/** With fewer of them, a release's silence may be chance. */
const LEAST_NEWEST = 50;
/** A release has ended if it names less than this share of what a later one does of them. */
const LEAST_SHARE = 0.02;
/** Alpine supports its four newest releases, and sells no extension. */
const SUPPORTED_IN_ALPINE = 4;
/** Ids are given out roughly in order, so a year and the thousands of a number make a rough date. */
const CVE = /CVE-(\d{4})-(\d+)\d{3}\b/g;
const STEPS_IN_YEAR = 100;

type Counts = Map<number, number>;

export class EndedReleases {
  readonly #spaces = new Map<string, Counts>();

  /** Counts the CVEs that `text` names for a release. */
  add(space: string, text: string): void {
    const counts = this.#spaces.get(space) ?? this.#spaces.set(space, new Map()).get(space)!;
    for (const [, year, thousands] of text.matchAll(CVE)) {
      const step = Number(year) * STEPS_IN_YEAR + Math.min(Number(thousands), STEPS_IN_YEAR - 1);
      counts.set(step, (counts.get(step) ?? 0) + 1);
    }
  }

  /** For each release that has ended, the year of its last flaws. */
  lastYears(): Record<string, number> {
    const years: Record<string, number> = {};
    const spaces = [...this.#spaces].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    for (const [at, [space, own]] of spaces.entries()) {
      const later = spaces.slice(at + 1).filter(([other]) => other.split(":")[0] === space.split(":")[0]);
      const isRetired = space.startsWith("Alpine:") &&
        later.filter(([other]) => /\d$/.test(other)).length >= SUPPORTED_IN_ALPINE;
      const hasEnded = isRetired || later.some(([, counts]) => {
        const since = startOfNewest(counts);
        const newest = countSince(counts, since);
        return newest >= LEAST_NEWEST && countSince(own, since) < LEAST_SHARE * newest;
      });
      if (hasEnded) years[space] = Math.floor(startOfNewest(own) / STEPS_IN_YEAR);
    }
    return years;
  }
}

function countSince(counts: Counts, since: number): number {
  let sum = 0;
  for (const [step, count] of counts) if (step >= since) sum += count;
  return sum;
}

function startOfNewest(counts: Counts): number {
  let left = NEWEST_SHARE * countSince(counts, 0);
  return [...counts.keys()].sort((a, b) => b - a).find((step) => (left -= counts.get(step)!) <= 0) ?? 0;
}
