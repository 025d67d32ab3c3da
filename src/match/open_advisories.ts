/** An advisory that names no end is often just one that nobody finished, while another source knows the fix. */
import { groupBy } from "../base/mod.ts";
import type { ProductIndex, ProductRows } from "../dataset/mod.ts";
import { type Claim, rankOfSource, type VersionRange } from "../model/mod.ts";
import { squash } from "../naming/mod.ts";
import type { Scheme } from "../versions/mod.ts";
import { mapClaims } from "./rows.ts";

const closed = new WeakMap<ProductRows, ProductRows>();

/**
 * Ends each open range where another database's advisory, or a product of the package's name, has the same CVE fixed.
 * Only the end is taken: what the advisory calls affected below the fix stays so.
 */
export function withOthersFixes(
  index: ProductIndex,
  { rows, name, scheme }: { rows: ProductRows; name: string; scheme: Scheme },
): ProductRows {
  let result = closed.get(rows);
  if (result) return result;
  let byCve: Map<string, { id: string; claim: Claim }[]> | undefined;
  result = mapClaims(rows, (claim, id) => {
    const open = claim.ranges?.find(({ fixed, through }) => !fixed && !through);
    if (claim.source !== "osv" || !open || claim.cves?.length !== 1) return claim;
    const cve = claim.cves[0]!;
    const isOtherDatabase = (other: string): boolean => other.split("-")[0] !== id.split("-")[0];
    byCve ??= groupBy(
      rows.flatMap(([id, claims]) => claims.flatMap((claim) => (claim.cves ?? []).map((cve) => ({ cve, id, claim })))),
      ({ cve }) => cve,
    );
    const advisories = byCve.get(cve)!.filter(({ id }) => isOtherDatabase(id)).map(({ claim }) => claim);
    const others = advisories.length > 0 ? advisories : claimsOfSameName(index, name, cve);
    const ends = endsOf(open, others, scheme);
    if (ends.length === 0) return claim;
    const note = `The advisory names no fix; this one is from ${advisories.length > 0 ? "another" : others[0]!.source}`;
    return { ...claim, ranges: [...claim.ranges!.filter((range) => range !== open), ...ends], note };
  });
  closed.set(rows, result);
  return result;
}

/** What the highest source says of the CVE, for the products that have the last part of the package's name. */
function claimsOfSameName(index: ProductIndex, name: string, cve: string): Claim[] {
  const last = name.replace(/\/v\d+$/, "").split(/[:/]/).at(-1)!;
  const claims = index.named(squash(last)).flatMap(({ key }) => index.rows(key)?.find(([id]) => id === cve)?.[1] ?? []);
  const best = Math.min(...claims.map(({ source }) => rankOfSource(source)));
  return claims.filter(({ source }) => rankOfSource(source) === best);
}

/** None unless all that the others say is fixed. A last affected version is only the last that somebody tried. */
function endsOf(open: VersionRange, others: Claim[], scheme: Scheme): VersionRange[] {
  const isFixed = ({ from, fixed }: VersionRange): boolean =>
    fixed !== undefined && [from ?? fixed, fixed].every((bound) => scheme.parse(bound) !== undefined);
  if (!others.every(({ ranges, versions, by_default }) => ranges?.every(isFixed) && !versions && !by_default)) {
    return [];
  }
  const order = (a: string, b: string): number => scheme.compare(scheme.parse(a), scheme.parse(b));
  const { from } = open;
  if (from !== undefined && scheme.parse(from) === undefined) return [];
  const [first, ...later] = others.flatMap(({ ranges }) => ranges!)
    .filter(({ fixed }) => from === undefined || order(fixed!, from) > 0).sort((a, b) => order(a.fixed!, b.fixed!));
  const within = (range: VersionRange): VersionRange =>
    range.from && (from === undefined || order(range.from, from) > 0) ? range : { ...open, fixed: range.fixed };
  return first ? [{ ...open, fixed: first.fixed }, ...later.map(within)] : [];
}
