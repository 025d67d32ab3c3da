/** OSV joins the aliases of advisories that cite each other, so one may list a CVE that it is not about. */
import type { ProductRows } from "../dataset/mod.ts";
import type { Claim } from "../model/mod.ts";
import { mapClaims } from "./rows.ts";

const separated = new WeakMap<ProductRows, ProductRows>();

/** An advisory of several CVEs loses one that has an advisory of its own with other fixes. It always keeps some. */
export function withOwnCves(rows: ProductRows): ProductRows {
  return separated.get(rows) ?? separated.set(rows, separate(rows)).get(rows)!;
}

function separate(rows: ProductRows): ProductRows {
  const fixesByCve = new Map<string, string[]>();
  for (const claim of rows.flatMap(([, claims]) => claims)) {
    const [cve, other] = claim.source === "osv" ? claim.cves ?? [] : [];
    if (cve && !other) fixesByCve.set(cve, [...fixesByCve.get(cve) ?? [], ...fixesOf(claim)]);
  }
  return mapClaims(rows, (claim, id) => {
    if (claim.source !== "osv" || (claim.cves?.length ?? 0) < 2) return claim;
    const fixes = rows.find(([each]) => each === id)![1].flatMap(fixesOf);
    const cves = claim.cves!.filter((cve) => {
      const own = fixesByCve.get(cve) ?? [];
      return own.length === 0 || own.some((fix) => fixes.includes(fix));
    });
    return cves.length === 0 || cves.length === claim.cves!.length ? claim : { ...claim, cves };
  });
}

function fixesOf({ ranges = [] }: Claim): string[] {
  return ranges.flatMap(({ fixed }) => fixed ?? []);
}
