/** Changed copies of a product's rows. The index's own are shared, and never change. */
import type { ProductRows } from "../dataset/mod.ts";
import type { Claim } from "../model/mod.ts";

/** Leaves out the claims for which `change` gives undefined. With no change it gives `rows`, whose rules are cached. */
export function mapClaims(rows: ProductRows, change: (claim: Claim, id: string) => Claim | undefined): ProductRows {
  let isChanged = false;
  const changed = rows.flatMap(([id, claims]): ProductRows => {
    const kept = claims.flatMap((claim) => {
      const other = change(claim, id);
      isChanged ||= other !== claim;
      return other ?? [];
    });
    return kept.length > 0 ? [[id, kept]] : [];
  });
  return isChanged ? changed : rows;
}

/** The ids of the CVEs, or of the advisories that have none. */
export function flawsIn(rows: ProductRows): Set<string> {
  return new Set(rows.flatMap(([id, claims]) => claims.flatMap(({ cves }) => cves ?? id)));
}

/** Keeps what is said of the flaws that pass `test`. */
export function onlyFlaws(rows: ProductRows, test: (flaw: string) => boolean): ProductRows {
  return mapClaims(rows, (claim, id) => {
    const flaws = (claim.cves ?? [id]).filter(test);
    return flaws.length === 0 ? undefined : claim.cves ? { ...claim, cves: flaws } : claim;
  });
}

/** The year in an id such as `CVE-2024-1234` or `GO-2024-1234`, or 0. */
export function yearOf(id: string): number {
  return Number(/^[A-Z]+-((?:19|20)\d\d)-/.exec(id)?.[1] ?? 0);
}
