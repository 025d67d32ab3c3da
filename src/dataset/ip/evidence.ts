import { compareValues, DAY_MS } from "../../base/mod.ts";
import { cveRank, type IpRecord, type StoredList, type StoredSighting, THREAT_TYPES } from "../../model/mod.ts";

const FRESH_DAYS = 7;
const HALF_LIFE_DAYS = 90;
const LEAST_FRESHNESS = 0.25;
const UNDATED_FRESHNESS = 0.75;

/** The fields of a record that follow from the lists that hold the address. */
export type Assessment = Omit<IpRecord, "ip" | "country_code" | "asn" | "org" | "is_vpn" | "network" | "withheld">;

/** The lists of a snapshot by their keys, and the date that ages count from. */
export interface Lists {
  byKey: Map<string, StoredList>;
  newestDate: string;
}

/** Weighs the sightings of an address, and of the ranges around it. */
export function assess(sightings: StoredSighting[], { byKey, newestDate }: Lists): Assessment {
  const all = sightings.map((sighting) => reportOf(sighting, byKey.get(sighting.list)!));
  const reports = all.filter(({ extract, source }) =>
    !extract || !all.some((other) => other.source === source && !other.extract)
  );
  const types = THREAT_TYPES.filter((type) => reports.some((report) => report.type === type));
  return {
    threat_type: types.length === 1 ? types[0]! : "mixed",
    threat_types: types.length > 1 ? types.filter((type) => type !== "mixed") : undefined,
    confidence: confidenceOf(reports, newestDate),
    sources: distinct(reports.map(({ source }) => source)),
    cve_ids: distinct(reports.flatMap(({ cves }) => cves)).sort((a, b) => cveRank(a)! - cveRank(b)!),
    malware_families: distinctNames(reports.flatMap(({ families }) => families)),
    ports: distinct(reports.flatMap(({ ports }) => ports)),
    is_tor: types.includes("tor"),
    last_seen: reports.reduce((newest, { date }) => date > newest ? date : newest, ""),
  };
}

/** A sighting, with all that its list says of it. */
type Report = StoredList & { ports: number[] };

function reportOf(sighting: StoredSighting, list: StoredList): Report {
  return {
    ...list,
    type: sighting.type ?? list.type,
    weight: sighting.weight ?? list.weight,
    date: sighting.seen ?? list.date,
    cves: [...list.cves, ...sighting.cves ?? []],
    families: [...list.families, ...sighting.families ?? []],
    ports: sighting.ports ?? [],
  };
}

/**
 * Each witness counts once, at its best, and removes that share of the doubt that the others leave. A list made of other
 * lists may repeat any of them, so it only sets a floor. The result is 0 only where every weight is.
 */
function confidenceOf(reports: Report[], newestDate: string): number {
  const byWitness = new Map<string, number>();
  let floor = 0;
  for (const { weight, date, derived, witness } of reports) {
    const score = weight * freshness(date, newestDate);
    if (derived) floor = Math.max(floor, score);
    else byWitness.set(witness, Math.max(byWitness.get(witness) ?? 0, score));
  }
  const doubt = [...byWitness.values()].reduce((left, score) => left * (1 - score / 100), 1);
  const confidence = Math.max(floor, 100 - 100 * doubt);
  return confidence > 0 ? Math.max(1, Math.round(confidence)) : 0;
}

function freshness(date: string, newestDate: string): number {
  const days = Math.floor((Date.parse(newestDate) - Date.parse(date)) / DAY_MS);
  if (Number.isNaN(days)) return UNDATED_FRESHNESS;
  return Math.max(LEAST_FRESHNESS, 0.5 ** (Math.max(0, days - FRESH_DAYS) / HALF_LIFE_DAYS));
}

function distinct<T extends string | number>(values: T[]): T[] {
  return values.length < 2 ? values : [...new Set(values)].sort(compareValues);
}

/** Sources spell a family in their own ways: `SectopRAT` and `Sectop RAT` are one. */
function distinctNames(names: string[]): string[] {
  return distinct([...new Map(distinct(names).map((name) => [name.toLowerCase().replaceAll(" ", ""), name])).values()]);
}
