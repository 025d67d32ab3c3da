import { productKey, type Statement } from "../../model/mod.ts";
import { type Cpe, parseCpe, productNameKeys, vendorNameKey } from "../../naming/mod.ts";

/** What a CNA says of a product, repeated under each CPE name that it gives for it. */
export function underCpeNames(statement: Statement, names: string[]): Statement[] {
  const products = new Map<string, Cpe[]>();
  for (const cpe of names.flatMap((name) => parseCpe(name) ?? [])) {
    const key = productKey({ ...statement, vendor: cpe.vendor, product: cpe.product });
    products.get(key)?.push(cpe) ?? products.set(key, [cpe]);
  }
  const isOne = products.size === 1;
  return [...products.values()].flatMap((cpes): Statement[] => {
    const { vendor, product } = cpes[0]!;
    const copy = { ...statement, vendor, product, restates: isOne ? productKey(statement) : "" };
    const versions = cpes.filter(({ version }) => /^\d/.test(version) && version !== "0")
      .map(({ version, update }) => update === "*" ? version : `${version}:${update}`);
    // Beside a range that ends in a fix, some CNAs' CPE names give that fix, so the range takes priority.
    const hasFix = statement.timelines ?? statement.by_default ?? statement.ranges?.some(({ fixed }) => fixed);
    const isNew = !isSameName(statement, copy);
    if (versions.length === 0 || hasFix) return isNew ? [copy] : [];
    if (!isOne) return [{ source: copy.source, space: copy.space, vendor, product, versions, restates: "" }];
    if (statement.ranges ?? statement.versions) return isNew ? [copy] : [];
    return statement.words ? [{ ...copy, versions }] : isNew ? [copy] : [];
  });
}

function isSameName(a: Statement, b: Statement): boolean {
  if (a.vendor === b.vendor && a.product === b.product) return true;
  return vendorNameKey(a.vendor) === vendorNameKey(b.vendor) &&
    productNameKeys(a.vendor, a.product).includes(productNameKeys(b.vendor, b.product)[0]!);
}
