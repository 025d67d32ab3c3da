/** The products that CSAF advisories name, by vendor. */
import type { ProductIndex } from "../../dataset/mod.ts";
import { firmwareNumbers, vendorNameKey, wordsOf } from "../../naming/mod.ts";
import { type Name, readName } from "./names.ts";

export interface Listed {
  key: string;
  /** As the advisory has it, without its model numbers. */
  title: string;
  name: Name;
  /** Where the name ends in a release, as `WinCC V17` does: the name without it, and that release. */
  release?: { name: Name; numbers: number[]; andEarlier: boolean };
}

const RELEASE = / \(?v(\d+(?:\.\d+)*)(?:\.x)?( and earlier(?: versions)?)?\)?(?= \(|$)/i;
/** `ICONICS, Mitsubishi Electric` is two vendors, and `CKS, a subsidiary of Johnson Controls` is sold under both names. */
const BETWEEN_VENDORS = /[,()]|\ban? (?:subsidiary|affiliate) of\b/;

const vendorTables = new WeakMap<object, { whole: Map<string, string[]>; opening: Map<string, string[]> }>();
const parsed = new WeakMap<object, Listed[]>();

/** The keys of a vendor's first word, of its first two, and so on. */
function openings(vendor: string): string[] {
  return wordsOf(vendor).slice(0, 4).map((_, at, words) => vendorNameKey(words.slice(0, at + 1).join(" ")));
}

/** The advisories' spellings of a vendor. `Rockwell` is `Rockwell Automation`, and `Siemens Energy` is `Siemens`. */
export function csafVendors(index: ProductIndex, vendor: string, keys: ReadonlySet<string>): string[] {
  const all = index.csafVendors();
  if (all.length === 0) return [];
  if (!vendorTables.has(all)) {
    const [whole, opening] = [new Map<string, string[]>(), new Map<string, string[]>()];
    for (const spelling of all) {
      for (const part of spelling.split(BETWEEN_VENDORS)) {
        const add = (table: Map<string, string[]>, key: string): unknown =>
          table.set(key, [...table.get(key) ?? [], spelling]);
        add(whole, vendorNameKey(part));
        for (const key of openings(part)) add(opening, key);
      }
    }
    vendorTables.set(all, { whole, opening });
  }
  const { whole, opening } = vendorTables.get(all)!;
  return [
    ...new Set([
      ...[...keys].flatMap((key) => opening.get(key) ?? []),
      ...[...keys, ...openings(vendor)].flatMap((key) => whole.get(key) ?? []),
    ]),
  ];
}

export function listedBy(index: ProductIndex, vendor: string): Listed[] {
  const keys = index.csafProducts(vendor);
  if (!parsed.has(keys)) {
    const vendorWords = new Set(wordsOf(vendor));
    parsed.set(
      keys,
      keys.map((key) => {
        const text = key.slice(key.lastIndexOf("|") + 1);
        const [, release, earlier] = RELEASE.exec(text) ?? [];
        const listed: Listed = { key, title: text.replace(/ \[.*\]$/, ""), name: readName(text, vendorWords) };
        if (release) {
          const name = readName(text.replace(RELEASE, ""), vendorWords);
          listed.release = { name, numbers: firmwareNumbers(release)!, andEarlier: earlier !== undefined };
        }
        return listed;
      }),
    );
  }
  return parsed.get(keys)!;
}

/** A name without a release at its end that the version gives anyway. */
export function withoutRelease(product: string, version: number[] | undefined): string {
  const release = firmwareNumbers(RELEASE.exec(product)?.[1] ?? "");
  return release && version && release[0] === version[0] ? product.replace(RELEASE, "") : product;
}
