/** What `q=` and `product=` find a record under. */
import { type StoredCve, vendorKey } from "../../model/mod.ts";

/** Longer words are cut, in records and queries alike. */
const MAX_WORD_LENGTH = 40;
const LEAST_STEM_LENGTH = 3;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/uy;

/** Takes a term as a part of a text, since making a string of each word would take most of an import's time. */
export type TermVisitor = (text: string, start: number, end: number) => void;

const isLetter = (code: number): boolean => code >= 0x61 && code <= 0x7a;
const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;

/** Where the run of letters and digits from `start` on ends, in a text in lower case. */
function endOfWord(text: string, start: number): number {
  let at = start;
  while (at < text.length) {
    const code = text.charCodeAt(at);
    if (isLetter(code) || isDigit(code)) at++;
    else if (code < 0x80) break;
    else {
      LETTER_OR_DIGIT.lastIndex = at;
      if (!LETTER_OR_DIGIT.test(text)) break;
      at = LETTER_OR_DIGIT.lastIndex;
    }
  }
  return at;
}

function eachWord(text: string, visit: TermVisitor): void {
  const lower = text.toLowerCase();
  for (let start = 0; start < lower.length;) {
    const end = endOfWord(lower, start);
    if (end > start) visit(lower, start, Math.min(end, start + MAX_WORD_LENGTH));
    start = end + 1;
  }
}

/** Runs of letters and digits, in lower case. */
export function wordsOf(text: string): string[] {
  const words: string[] = [];
  eachWord(text, (lower, start, end) => words.push(lower.slice(start, end)));
  return words;
}

export function productTerm(name: string): string {
  return `product:${vendorKey(name)}`;
}

export function idTerm(id: string): string {
  return `id:${vendorKey(id)}`;
}

/** With repeats. */
export function eachTerm(record: StoredCve, visit: TermVisitor): void {
  const { description, vendor, vendors, products = [], aliases = [], advisory_ids = [] } = record;
  eachWord([description, vendor, ...vendors, ...products].join(" "), (text, start, end) => {
    visit(text, start, end);
    // "Log4j2" and "Struts2" are also found without their number, of one or two digits.
    if (end - start <= LEAST_STEM_LENGTH || !isDigit(text.charCodeAt(end - 1))) return;
    const stemEnd = end - (isDigit(text.charCodeAt(end - 2)) ? 2 : 1);
    if (stemEnd - start >= LEAST_STEM_LENGTH && isLetter(text.charCodeAt(stemEnd - 1))) visit(text, start, stemEnd);
  });
  const visitWhole = (term: string): void => visit(term, 0, term.length);
  for (const product of products) {
    visitWhole(productTerm(product));
    // A Maven artifact is also found without its group.
    const artifact = /^[\w.-]+:([\w.-]+)$/.exec(product)?.[1];
    if (artifact) visitWhole(productTerm(artifact));
  }
  for (const id of [...aliases, ...advisory_ids]) visitWhole(idTerm(id));
}
