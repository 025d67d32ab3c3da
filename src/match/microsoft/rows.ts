/** Places the fixes for which Microsoft names no build, as it did not before the middle of 2021. */
import type { ProductRows } from "../../dataset/mod.ts";
import type { Claim, VersionRange } from "../../model/mod.ts";

const placed = new WeakMap<ProductRows, ProductRows>();

/**
 * Updates are cumulative, so a build that has the fixes of a later month has these too. Only older builds stay
 * undecided.
 */
export function withFixesPlaced(rows: ProductRows): ProductRows {
  if (!placed.has(rows)) {
    const months = unfixedByMonth(rows);
    const place = (claim: Claim): Claim => {
      const { released, words } = claim;
      const later = words && released ? months.find(([month]) => month > released) : undefined;
      return later ? { ...claim, words: undefined, unsure: later[1] } : claim;
    };
    placed.set(rows, rows.map(([id, claims]) => [id, claims.map(place)]));
  }
  return placed.get(rows)!;
}

/** Oldest first, the builds that lack each month's update. Most of a month's flaws share them. */
function unfixedByMonth(rows: ProductRows): [month: string, ranges: VersionRange[]][] {
  const tallies = new Map<string, number>();
  const usual = new Map<string, { ranges: VersionRange[]; count: number }>();
  for (const [, claims] of rows) {
    const ranges = claims.flatMap((claim) => claim.ranges ?? []);
    const month = claims[0]?.released;
    if (!month || ranges.length === 0) continue;
    const key = month + JSON.stringify(ranges);
    const count = tallies.set(key, (tallies.get(key) ?? 0) + 1).get(key)!;
    if (count > (usual.get(month)?.count ?? 0)) usual.set(month, { ranges, count });
  }
  return [...usual.keys()].sort().map((month) => [month, usual.get(month)!.ranges]);
}
