import { compareValues, memoize } from "../../base/mod.ts";
import { CACHED_SIGHTINGS, type SightingDetail, type StoredList, type StoredSighting } from "../../model/mod.ts";

/**
 * A key for each list: its source's id, then `#2`, `#3` and so on where a source has lists that differ. Dates order
 * them only as a last resort, so that the keys are the same tomorrow. Lists that are alike share a key.
 */
export function listKeys(lists: StoredList[]): string[] {
  const described = lists.map((list) => ({ ...list, rest: JSON.stringify({ ...list, date: "" }) }));
  const keys = new Map<string, string>();
  const counts = new Map<string, number>();
  const ordered = [...described].sort((a, b) => compareValues(a.rest, b.rest) || compareValues(b.date, a.date));
  for (const { source, rest, date } of ordered) {
    if (keys.has(rest + date)) continue;
    const count = (counts.get(source) ?? 0) + 1;
    counts.set(source, count);
    keys.set(rest + date, count === 1 ? source : `${source}#${count}`);
  }
  return described.map(({ rest, date }) => keys.get(rest + date)!);
}

/** Makes the function from an address's sightings, as lines of `DETAIL TAB LIST`, to its row's JSON. */
export function sightingMerger(keys: string[]): (found: string) => string {
  const sightingOf = (line: string): StoredSighting => {
    const [detail, index] = line.split("\t");
    return { list: keys[Number(index)]!, ...detail ? JSON.parse(detail) as SightingDetail : {} };
  };
  return memoize((found) => JSON.stringify(merge(found.split("\n").map(sightingOf))), CACHED_SIGHTINGS);
}

/** Sightings of one list, type and weight become one, with the newest date. Their order does not matter. */
function merge(sightings: StoredSighting[]): StoredSighting[] {
  const alike = new Map<string, StoredSighting[]>();
  for (const sighting of sightings) {
    const key = [sighting.list, sighting.type, sighting.weight, sighting.seen ? "dated" : ""].join("\t");
    if (alike.has(key)) alike.get(key)!.push(sighting);
    else alike.set(key, [sighting]);
  }
  return [...alike.keys()].sort().map((key) => combine(alike.get(key)!));
}

function combine(sightings: StoredSighting[]): StoredSighting {
  const { list, type, weight } = sightings[0]!;
  const all = <T extends string | number>(pick: (sighting: StoredSighting) => T[] | undefined): T[] | undefined => {
    if (!sightings.some((sighting) => pick(sighting)?.length)) return undefined;
    return [...new Set(sightings.flatMap((sighting) => pick(sighting) ?? []))].sort(compareValues);
  };
  return {
    list,
    type,
    weight,
    seen: sightings.reduce((newest, { seen = "" }) => seen > newest ? seen : newest, "") || undefined,
    cves: all(({ cves }) => cves),
    families: all(({ families }) => families),
    ports: all(({ ports }) => ports),
  };
}
