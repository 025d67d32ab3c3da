import { type Claim, isVendorSpace, productKey, type Statement } from "../../model/mod.ts";
import { packageName } from "../../naming/mod.ts";

/** The rows that statements make, by product key. They don't depend on the order of anything. */
export function claimsByProduct(statements: Statement[]): Map<string, Claim[]> {
  const products = new Map<string, Claim[]>();
  for (const statement of statements) {
    const { space, vendor, product } = statement;
    const key = productKey(isVendorSpace(space) ? statement : { space, vendor, product: packageName(space, product) });
    const claims = products.get(key);
    if (claims) claims.push(claimOf(statement));
    else products.set(key, [claimOf(statement)]);
  }
  for (const [key, claims] of products) products.set(key, sortedSet(withoutNeedlessDashes(claims)));
  return products;
}

function claimOf(statement: Statement): Claim {
  const { source, ranges, versions, except, unsure, by_default, words, platforms, edition, note, cves } = statement;
  return {
    source,
    ranges: ranges && sortedSet(ranges),
    versions: versions && [...new Set(versions)].sort(),
    except: except && sortedSet(except),
    unsure: unsure && sortedSet(unsure),
    by_default,
    scheme: statement.scheme,
    added: statement.added,
    words: words && [...new Set(words)].sort().slice(0, 3),
    platforms: platforms?.toSorted(),
    edition,
    package: statement.package,
    note,
    rating: statement.rating,
    fix_state: statement.fix_state,
    stream: statement.stream,
    modules: statement.modules,
    cves,
    advisory: statement.advisory,
    kb: statement.kb,
    released: statement.released,
    remediation: statement.remediation,
  };
}

/** NVD often lists `-` beside a product's real versions, where it adds nothing. */
function withoutNeedlessDashes(claims: Claim[]): Claim[] {
  if (!claims.some(({ words }) => words)) return claims;
  const hasVersions = (source: string): boolean =>
    claims.some((claim) => claim.source === source && (claim.ranges ?? claim.versions));
  return claims.flatMap((claim) => {
    if (claim.words?.[0] !== "-" || claim.words.length > 1 || !hasVersions(claim.source)) return [claim];
    return claim.ranges ?? claim.versions ? [{ ...claim, words: undefined }] : [];
  });
}

function sortedSet<T>(items: T[]): T[] {
  if (items.length < 2) return items;
  const byText = new Map(items.map((item) => [JSON.stringify(item), item]));
  return [...byText.keys()].sort().map((text) => byText.get(text)!);
}
