/** What a record says beyond the contract's fields: KEV's dates, and its other ids, products and references. */
import {
  type AffectedProduct,
  type CveDetails,
  type CveFacts,
  type Description,
  oneLine,
  parseCveId,
  type StoredCve,
  vendorKey,
} from "../../model/mod.ts";
import { productName } from "./affected_version.ts";
import { mainLinks } from "./links.ts";
import type { ProductGroups } from "./products.ts";
import { isName } from "./vendor.ts";

/** Call it after the overlay, which may take a CVE out of KEV. */
export function setDetails(
  record: StoredCve,
  { facts, groups, descriptions, vendorKey }: {
    facts: CveFacts;
    groups: ProductGroups;
    descriptions: Description[];
    vendorKey: string;
  },
): void {
  const kev = record.cisa_kev ? facts.kev?.[0] : undefined;
  const details: CveDetails = {
    kev_date_added: kev?.added.slice(0, 10) ?? "",
    kev_due_date: kev?.due.slice(0, 10) ?? "",
    kev_ransomware: kev?.ransomware ?? false,
    ...otherIds(facts),
    products: productNames(groups, kev?.product.replace(/^Multiple .*/i, "") ?? ""),
    references: mainLinks(descriptions, vendorKey),
  };
  for (const [field, value] of Object.entries(details)) {
    if (Array.isArray(value) ? value.length > 0 : value) Reflect.set(record, field, value);
  }
}

/** An advisory about this one flaw is an alias. An erratum or a vendor's bulletin may cover many, and only names it. */
function otherIds({ advisory: advisories = [] }: CveFacts): Pick<CveDetails, "aliases" | "advisory_ids"> {
  const [aliases, others] = [new Set<string>(), new Set<string>()];
  for (const { id, description, details, statements } of advisories) {
    const isAlias = description !== undefined && statements.every(({ source }) => source === "osv");
    for (const each of [id, ...details?.aliases ?? []]) (isAlias ? aliases : others).add(each);
    for (const { advisory, kb } of statements) for (const each of [advisory, kb]) if (each) others.add(each);
  }
  const sorted = (ids: Set<string>): string[] => [...ids].filter((id) => !parseCveId(id)).sort();
  return { aliases: sorted(aliases), advisory_ids: sorted(others).filter((id) => !aliases.has(id)) };
}

/** The flawed product first, and those that only contain it last. */
function productNames({ own, foreign }: ProductGroups, kevProduct: string): string[] {
  const isPackaged = ({ source }: AffectedProduct): boolean => source === "distro";
  const [upstream, packaged] = [own.flat().filter((each) => !isPackaged(each)), own.flat().filter(isPackaged)];
  const nameOf = (product: AffectedProduct): string =>
    product.source === "cpe" ? productName(product) : product.product;
  const names = new Map<string, string>();
  for (const name of [...upstream.map(nameOf), kevProduct, ...[...packaged, ...foreign.flat()].map(nameOf)]) {
    const key = vendorKey(name);
    if (!names.has(key) && isName(name)) names.set(key, oneLine(name));
  }
  return [...names.values()];
}
