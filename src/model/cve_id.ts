const CVE_ID = /^CVE-(\d{4})-(\d{4,11})$/i;
const CANONICAL = /^CVE-\d{4}-(\d{4}|[1-9]\d{4,10})$/;
const YEAR_FACTOR = 1e11;

/** The canonical spelling of a CVE id written in any letter case, or undefined if it is not one. */
export function parseCveId(text: string): string | undefined {
  // Nearly all are canonical already. `join` makes a copy, so that an id does not keep alive the file it was cut from.
  if (CANONICAL.test(text)) return ["CVE", text.slice(4)].join("-");
  const rank = cveRank(text.trim());
  return rank === undefined ? undefined : cveIdOfRank(rank);
}

export function isCveId(id: string): boolean {
  return CVE_ID.test(id);
}

/** One exact number for an id, which orders ids by year and then number. */
export function cveRank(id: string): number | undefined {
  const parts = CVE_ID.exec(id);
  return parts ? Number(parts[1]) * YEAR_FACTOR + Number(parts[2]) : undefined;
}

/** The year in a CVE's id. */
export function cveYear(id: string): number | undefined {
  return CVE_ID.test(id) ? Number(id.slice(4, 8)) : undefined;
}

/** The inverse of {@link cveRank}. */
export function cveIdOfRank(rank: number): string {
  const year = String(Math.floor(rank / YEAR_FACTOR)).padStart(4, "0");
  return `CVE-${year}-${String(rank % YEAR_FACTOR).padStart(4, "0")}`;
}
