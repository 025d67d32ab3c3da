/** What each row of an answer says of its package. */
import { groupBy } from "../base/mod.ts";
import { echoOf, type Package, type RowIdentity } from "../model/mod.ts";
import { describePackageKey, packageId } from "../naming/mod.ts";

export interface Identities {
  /** The same object for each of a package's rows. */
  identify(pkg: Package): Readonly<RowIdentity>;
  /** The packages that share their slug and version with another. */
  repeated: Set<Package>;
}

/** The member `package` tells apart different packages to which the inventory gives one slug and version. */
export function identitiesOf(packages: Package[]): Identities {
  const repeated = new Set<Package>(), ambiguous = new Set<Package>();
  for (const sameSlug of groupBy(packages, (pkg) => echoOf(pkg).slug).values()) {
    if (sameSlug.length === 1) continue;
    for (const copies of groupBy(sameSlug, (pkg) => echoOf(pkg).version).values()) {
      if (copies.length === 1) continue;
      const kinds = new Set(copies.map(({ key, distro }) => packageId(key) + distro));
      for (const pkg of copies) repeated.add(pkg);
      for (const pkg of kinds.size > 1 ? copies : []) ambiguous.add(pkg);
    }
  }
  const known = new Map<Package, RowIdentity>();
  const identify = (pkg: Package): RowIdentity => {
    let identity = known.get(pkg);
    if (identity) return identity;
    known.set(pkg, identity = echoOf(pkg));
    if (ambiguous.has(pkg)) identity.package = describePackageKey(pkg.key) + (pkg.distro ? ` (${pkg.distro})` : "");
    if (pkg.hosts.length > 0) identity.hosts = pkg.hosts;
    if (pkg.locations.length > 0) identity.locations = pkg.locations;
    return identity;
  };
  return { identify, repeated };
}

/** Gives a row all but the slug and version. Spreading the identity into it would take longer than writing the row. */
export function withIdentity<Row extends Partial<RowIdentity>>(row: Row, identity: RowIdentity): Row {
  if (identity.package) row.package = identity.package;
  if (identity.hosts) row.hosts = identity.hosts;
  if (identity.locations) row.locations = identity.locations;
  return row;
}

/** What makes one row, with the places of all its items. */
export type Group<Item> = [identity: RowIdentity, items: Item[]];

/** A request may list one package several times, in different words. Items that have the same key make one row. */
export function grouped<Item extends { package: Package }>(
  items: Item[],
  { identify, repeated }: Identities,
  keyOf: (identity: RowIdentity, item: Item) => string,
): Group<Item>[] {
  const groups: Group<Item>[] = [];
  const byKey = new Map<string, Group<Item>>();
  for (const item of items) {
    const identity = identify(item.package);
    const key = repeated.has(item.package) ? keyOf(identity, item) : undefined;
    const earlier = key && byKey.get(key);
    if (earlier) {
      earlier[0] = withPlacesOfBoth(earlier[0], identity);
      earlier[1].push(item);
    } else {
      groups.push([identity, [item]]);
      if (key) byKey.set(key, groups.at(-1)!);
    }
  }
  return groups;
}

function withPlacesOfBoth(first: RowIdentity, other: RowIdentity): RowIdentity {
  const row = { ...first };
  for (const member of ["hosts", "locations"] as const) {
    if (other[member]) row[member] = [...new Set([...row[member] ?? [], ...other[member]])];
  }
  return row;
}
