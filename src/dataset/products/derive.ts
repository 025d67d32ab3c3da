import { join } from "node:path";
import { type Coverage, CSAF, isVendorSpace } from "../../model/mod.ts";
import { nameKey, squash, vendorNameKey, wordsOf } from "../../naming/mod.ts";
import type { Payload } from "../../snapshot/mod.ts";
import { DictionaryWriter } from "./dictionary.ts";
import { EndedReleases } from "./ended.ts";
import { VendorNames } from "./vendor_names.ts";

export const FILE_STEM = "products";

export function aliasKey(vendor: string, product: string): string {
  // Every package of a scan is looked up here, and few names have what the slower way reads differently.
  const name = /[&+(]|version/i.test(product) ? nameKey(wordsOf(product)) : squash(product);
  return `alias|${vendorNameKey(vendor)}|${name}`;
}

/**
 * Writes the files, all named `products.*`, that the product index opens. The payload keeps the sources' spellings and
 * names are normalised here, so a newer appliance's rules apply to an older snapshot.
 */
export function deriveProducts(payload: Payload, dir: string): void {
  using out = new DictionaryWriter(join(dir, FILE_STEM));
  const lists = new Map<string, string[]>();
  const addToList = (key: string, json: string): void => void (lists.get(key)?.push(json) ?? lists.set(key, [json]));
  const coverage: Record<string, Coverage> = {};
  const packaged = new Set<string>();

  for (const [key, json] of payload.rows("naming")) {
    const [kind, first = "", second = ""] = key.split("|");
    if (kind === "alias") addToList(aliasKey(first, second), json.slice(1, -1));
    else if (kind === "coverage") coverage[first] = JSON.parse(json);
    else out.add(key, json);
    if (kind === "package") { for (const product of JSON.parse(json) as string[]) packaged.add(product); }
  }
  const canMatch = lists.size > 0;
  for (const [id, json] of payload.rows("advisory")) out.add(`advisory|${id}`, json);

  const ended = new EndedReleases();
  const names = new VendorNames();
  for (const [key, flaws] of copyClaims(payload, out, ended)) {
    const [space = "", vendor = ""] = key.split("|");
    if (isVendorSpace(space)) {
      names.add({ key, flaws, packaged: packaged.has(key) });
    } else if (space === "Maven") {
      const [group, artifact] = vendor.split(":");
      if (artifact) addToList(`groups|${artifact}`, JSON.stringify([group, flaws]));
    } else if (space === CSAF) {
      if (!lists.has(`csaf|${vendor}`)) addToList("csaf", JSON.stringify(vendor));
      addToList(`csaf|${vendor}`, JSON.stringify(key));
    } else if (space.includes(":")) {
      const [distro, release] = space.split(":");
      addToList(`releases|${distro}|${key.slice(space.length + 1)}`, JSON.stringify(release));
    }
  }
  for (const [key, item] of names.entries()) addToList(key, JSON.stringify(item));
  for (const [key, items] of lists) out.add(key, `[${items}]`);
  out.add("ended", JSON.stringify(ended.lastYears()));
  const lifecycles = Array.from(payload.rows("lifecycle"), ([name, json]) => `${JSON.stringify(name)}:${json}`);
  if (lifecycles.length > 0) out.add("lifecycles", `{${lifecycles}}`);
  // Aliases are written only beside something that a component could match.
  if (canMatch) out.add("coverage", JSON.stringify(coverage));
  out.finish();
}

/** Joins each product's rows, unparsed, into one entry. Yields its key and the number of its rows. */
function* copyClaims(payload: Payload, out: DictionaryWriter, ended: EndedReleases): Generator<[string, number]> {
  let [product, count] = ["", 0];
  for (const [key, json] of payload.rows("affected")) {
    const cut = key.lastIndexOf("|");
    const row = `[${JSON.stringify(key.slice(cut + 1))},${json}]`;
    const space = key.slice(0, key.indexOf("|"));
    if (space.includes(":") && !isVendorSpace(space)) ended.add(space, row);
    if (cut === product.length && key.startsWith(product)) {
      out.append(`,${row}`);
      count++;
      continue;
    }
    if (count > 0) {
      out.append("]");
      yield [product, count];
    }
    [product, count] = [key.slice(0, cut), 1];
    out.add(`claims|${product}`, `[${row}`);
  }
  if (count === 0) return;
  out.append("]");
  yield [product, count];
}
