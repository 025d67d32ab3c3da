/** What a CSAF advisory says of one flaw, for each product. */
import { CSAF, type Statement, type VersionRange } from "../../model/mod.ts";
import type { CsafRemark, CsafStatus, CsafVulnerability } from "./document.ts";
import type { Listing } from "./listing.ts";
import type { Remedies } from "./remediations.ts";
import { readVersions, type Versions, withFixes } from "./versions.ts";

export interface AdvisoryContext {
  id: string;
  /** By product id. */
  listings: Map<string, Listing>;
  remedies: Remedies;
}

const AFFECTED: [CsafStatus, (versions: string) => Versions][] = [
  ["known_affected", readVersions],
  ["first_affected", (versions) => readVersions(versions.replace(/^(?=\w)(?!vers:)/, ">="))],
  ["last_affected", (versions) => readVersions(versions.replace(/^(?=\w)(?!vers:)/, "<="))],
  ["under_investigation", () => ({ words: ["under investigation"] })],
];

export function statementsOf(
  vulnerability: CsafVulnerability,
  { id, listings, remedies }: AdvisoryContext,
): Statement[] {
  const { status, remediations } = vulnerability;
  const remarksOf = remarksByProduct(remediations);
  const versionsWith = (...statuses: CsafStatus[]): Map<string, Versions[]> => {
    const byProduct = new Map<string, Versions[]>();
    for (const listing of statuses.flatMap((name) => status[name]).flatMap((each) => listings.get(each) ?? [])) {
      const key = keyOf(listing);
      byProduct.set(key, [...byProduct.get(key) ?? [], readVersions(listing.versions)]);
    }
    return byProduct;
  };
  const fixed = versionsWith("fixed", "first_fixed");
  const unaffected = versionsWith("fixed", "first_fixed", "known_not_affected");
  const lasts = versionsWith("last_affected");
  const firsts = versionsWith("first_affected");

  // Many advisories list each affected version as a product of its own.
  const statements = new Map<string, Statement>();
  for (const [name, read] of AFFECTED) {
    for (const productId of status[name]) {
      const listing = listings.get(productId);
      if (!listing) continue;
      const key = keyOf(listing);
      const remedy = remedies.of(listing.name.replace(listing.vendor, ""), remarksOf(productId));
      const stated = (fixed.get(key) ?? []).flatMap((
        { versions = [], ranges = [] },
      ) => [...versions, ...ranges.flatMap(({ from }) => from ?? [])]);
      // A first and a last affected version are the two ends of one range.
      if (name === "last_affected" && firsts.has(key)) continue;
      const last = name === "first_affected" ? lasts.get(key)?.at(-1)?.versions?.[0] : undefined;
      const found = withFixes(
        read(last ? `${listing.versions}|<=${last}` : listing.versions),
        remedy.fixes.length > 0 ? remedy.fixes : stated,
      );
      const group = [key, remedy.text, found.note, name].join("\n");
      const statement = statements.get(group) ?? {
        source: "csaf",
        space: CSAF,
        vendor: listing.vendor,
        product: listing.name,
        advisory: id,
        remediation: remedy.text || undefined,
        note: found.note,
        except: holesOf(unaffected.get(key)),
      };
      statements.set(group, statement);
      if (found.ranges) statement.ranges = [...statement.ranges ?? [], ...found.ranges];
      if (found.versions) statement.versions = [...statement.versions ?? [], ...found.versions];
      // Some of CISA's versions have been through a spreadsheet, which turns 2.10 into 2.1.
      for (const version of (found.versions ?? []).filter((each) => /^\d+\.[1-9]$/.test(each))) {
        statement.unsure = [...statement.unsure ?? [], { from: `${version}0`, through: `${version}0` }];
      }
      if (found.words) statement.words = [...statement.words ?? [], ...found.words];
    }
  }
  return [...statements.values()];
}

function keyOf({ vendor, name }: Listing): string {
  return `${vendor}\n${name}`;
}

function remarksByProduct(remarks: CsafRemark[]): (productId: string) => CsafRemark[] {
  const listed = remarks.map(({ productIds }) => new Set(productIds));
  return (productId) => remarks.filter((_, at) => listed[at]!.size === 0 || listed[at]!.has(productId));
}

function holesOf(unaffected: Versions[] = []): VersionRange[] | undefined {
  const holes = unaffected.filter(({ words, note }) => !words && !note)
    .flatMap(({ ranges = [], versions = [] }) => [...ranges, ...versions.map((from) => ({ from, through: from }))]);
  return holes.length > 0 ? holes : undefined;
}
