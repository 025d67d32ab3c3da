/** The versions of controllers and their software, which advisories and nameplates write in many ways. */

/** A word before a dotted number, as in `MX-V4.7` and `BIOS V1.0`, or one that only means "version". */
const PREFIX = /^(?:(?:[a-z]{1,4}\d+ |[a-z][a-z .-]*?)(?=\d+\.\d)|(?:firmware|fw|version|ver|rev|sv|v|r)[ .]*(?=\d))/;
const PARTS = /^(\d+(?:[.-]\d+)*)([a-z](?![a-z\d]))?(.*)$/;
const QUALIFIER = /^[ .-]*([a-z]+(?: (?:pack|patch))?)[ .-]*(\d+)/;

/** Siemens writes V7.5 SP2 Update 13 also as V7.5.2.13, so each kind of qualifier has its place among the numbers. */
const PLACES: [words: RegExp, place: number][] = [
  [/^r$/, 1],
  [/^(?:sp|sr|fp|mp|cu|cfr|service pack|feature pack)$/, 2],
  [/^(?:update|upd|u|uc|tcu|patch|p|security patch)$/, 3],
  [/^(?:hotfix|hotfixrev|hf)$/, 4],
  [/^(?:build|release)$/, 5],
];

/** A version as numbers to compare in turn, with missing ones as 0. Undefined for what has no such order. */
export function firmwareNumbers(version: string): number[] | undefined {
  const text = version.toLowerCase().replace(/\([^()]*\)/g, " ").replace(/[\s_"]+/g, " ").trim().replace(/\.$/, "");
  const [, digits, letter, qualifiers = ""] = PARTS.exec(text.replace(PREFIX, "").replace(/^v(?=\d)/, "")) ?? [];
  if (digits === undefined) return undefined;
  const numbers = digits.split(/[.-]/).map(Number);
  const shift = Math.max(0, numbers.length - 2);
  if (letter) numbers.push(letter.charCodeAt(0) - "a".charCodeAt(0) + 1);
  for (let rest = qualifiers; rest !== "";) {
    const [whole = "", word = "", number] = QUALIFIER.exec(rest) ?? [];
    const place = PLACES.find(([words]) => words.test(word))?.[1];
    if (place === undefined) return undefined;
    numbers[Math.max(place + shift, numbers.length)] = Number(number);
    rest = rest.slice(whole.length);
  }
  return Array.from(numbers, (number) => number ?? 0);
}

export function compareNumbers(a: number[], b: number[]): number {
  for (let at = 0; at < Math.max(a.length, b.length); at++) {
    if ((a[at] ?? 0) !== (b[at] ?? 0)) return Math.sign((a[at] ?? 0) - (b[at] ?? 0));
  }
  return 0;
}
