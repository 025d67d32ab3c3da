/** The forms in which vendors' and products' names are compared, so that a display name meets a CPE name. */
import { memoize } from "../base/mod.ts";
import { squash } from "./ecosystems.ts";

/** Words that end a vendor's name and don't tell it from another's. The short ones count only as whole words. */
const SHORT_SUFFIX =
  /^(?:inc|corp|co|ltd|llc|llp|lp|plc|gmbh|kg|ag|ab|as|sa|se|sas|srl|spa|sro|bv|nv|oy|kk|pty|pvt|org|com|net|io|the|and|[a-z])$/;
const LONG_SUFFIX =
  /(?<=..)(?:incorporated|corporation|company|limited|foundation|software|systems|technologies|technology|project|team|community|contributors|authors|developers?|development|group|global|labs|networks|solutions|international|america|holdings)$/;
const ASIDE = /\([^()]*\)|<[^<>]*>|\[[^[\]]*\]|https?:\/\/\S+/g;
const KIND = /^(?:firmware|plugin|software|appliances?|devices?|routers?)$/;
/** Words that many of a vendor's products have. */
const COMMON_WORD =
  /^(?:and|for|of|the|server|client|service|manager|enterprise|edition|suite|system|series|products|multiple|\d+|.)$/;
const LIST_SEPARATOR = /\s*(?:,\s*and\s|,|\sand\s|\/)\s*(?![^(]*\))/i;
const ABBREVIATION = /\(([a-z][a-z0-9]{1,5})\)/i;
const MAX_VENDOR_WORDS = 4;
const CACHED_VENDORS = 5000;

/** The words of a name, each as {@link squash} gives it. */
export function wordsOf(name: string): string[] {
  return name.replace(/\((?:r|tm|c)\)/gi, " ").replaceAll("&", " and ").split(/[\s_\-/.,:]+/).map(squash).filter(
    Boolean,
  );
}

/** `The Apache Software Foundation` gives `apache`; `Palo Alto Networks, Inc.` and `paloaltonetworks` give `paloalto`. */
export const vendorNameKey: (vendor: string) => string = memoize(shortName, CACHED_VENDORS);

function shortName(vendor: string): string {
  const words = wordsOf(withoutAsides(vendor));
  if (words.length > 1 && words[0] === "the") words.shift();
  while (words.length > 1 && SHORT_SUFFIX.test(words.at(-1)!)) words.pop();
  let key = words.join("");
  while (LONG_SUFFIX.test(key)) key = key.replace(LONG_SUFFIX, "");
  return key || squash(vendor);
}

/** A name without what stands in brackets, such as `(x64)` and `(formerly XML Publisher)`. */
export function withoutAsides(name: string): string {
  return name.replace(ASIDE, " ");
}

/** `Windows 10 Version 1809` gives what `windows_10_1809` does, and `Notepad++` what `notepad-plus-plus` does. */
export function nameKey(words: string[]): string {
  return words.filter((word, index) => index === 0 || word !== "version").join("").replaceAll("+", "plus");
}

/** What is left of a product's name after the name of one of its vendors, if it opens with one. */
function afterVendor(words: string[], vendors: ReadonlySet<string>): string[] {
  for (let count = 1; count < words.length && count <= MAX_VENDOR_WORDS; count++) {
    if (vendors.has(vendorNameKey(words.slice(0, count).join(" ")))) return words.slice(count);
  }
  return [];
}

/**
 * The keys of a name as it is, and without its vendor before it or its kind after it: sources say `rt-ax55_firmware` and
 * `Cisco IOS XE Software` where others have only the thing's own name. The first is the whole name.
 */
export function nameKeys(spellings: string[][], vendors: ReadonlySet<string>): string[] {
  const keys = new Set<string>();
  for (const whole of spellings) {
    for (const words of KIND.test(whole.at(-1) ?? "") ? [whole, whole.slice(0, -1)] : [whole]) {
      keys.add(nameKey(words)).add(nameKey(afterVendor(words, vendors)));
    }
  }
  keys.delete("");
  return [...keys];
}

/** The keys under which a source's product is found. */
export function productNameKeys(vendor: string, product: string): string[] {
  return nameKeys([...new Set([product, withoutAsides(product)])].map(wordsOf), new Set([vendorNameKey(vendor)]));
}

/** Whether two products' names have a telling word in common, their vendor's name aside. */
export function shareWord(first: string, second: string, vendor: string): boolean {
  const own = wordsOf(vendor);
  const [a, b] = [first, second].map((name) =>
    wordsOf(name).filter((word) => !COMMON_WORD.test(word) && !KIND.test(word) && !own.includes(word))
      .map((word) => word.replace(/(?<=[a-z]{3})\d$/, ""))
  );
  return a!.some((word) => b!.includes(word));
}

/**
 * The products of a name that lists several, each with its readings: `NetScaler ADC and Gateway` names `NetScaler ADC`,
 * and `Gateway` or `NetScaler Gateway`. Empty for any other name.
 */
export function partsOfName(name: string): string[][] {
  const [first = "", ...others] = name.split(LIST_SEPARATOR).filter(Boolean);
  if (others.length === 0) return [];
  const family = /^\S+(?= )/.exec(first)?.[0];
  return [[first], ...others.map((part) => family && !part.startsWith(family) ? [part, `${family} ${part}`] : [part])];
}

/** `asa` for `Adaptive Security Appliance (ASA) Software`: letters in brackets that are taken from the words before. */
export function abbreviationIn(name: string): string | undefined {
  const found = ABBREVIATION.exec(name.toLowerCase());
  if (!found) return undefined;
  const letters = found[1]!;
  return new RegExp(`\\b${[...letters].join(".*?")}`).test(name.slice(0, Math.min(found.index, 80)).toLowerCase())
    ? letters
    : undefined;
}
