/** What `q=` and `product=` find a record under. */
import { type StoredCve, vendorKey } from "../../model/mod.ts";

/** Longer words are cut, in records and queries alike. */
const MAX_WORD_LENGTH = 40;

/** Runs of letters and digits, in lower case. */
export function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.map((word) => word.length > MAX_WORD_LENGTH ? word.slice(0, MAX_WORD_LENGTH) : word);
}

export function productTerm(name: string): string {
  return `product:${vendorKey(name)}`;
}

export function idTerm(id: string): string {
  return `id:${vendorKey(id)}`;
}

/** With repeats. */
export function termsOf(record: StoredCve): string[] {
  const { description, vendor, vendors, products = [], aliases = [], advisory_ids = [] } = record;
  const terms = wordsOf([description, vendor, ...vendors, ...products].join(" "));
  // "Log4j2" and "Struts2" are also found without their number.
  for (let at = terms.length - 1; at >= 0; at--) {
    const word = terms[at]!;
    const stem = word.at(-1)! <= "9" && /^(.{2,}[a-z])\d{1,2}$/.exec(word)?.[1];
    if (stem) terms.push(stem);
  }
  for (const product of products) {
    terms.push(productTerm(product));
    // A Maven artifact is also found without its group.
    const artifact = /^[\w.-]+:([\w.-]+)$/.exec(product)?.[1];
    if (artifact) terms.push(productTerm(artifact));
  }
  for (const id of [...aliases, ...advisory_ids]) terms.push(idTerm(id));
  return terms;
}
