/** Compares the name of a device or program with an advisory's. Neither has a CPE, and no two spell a name alike. */
import { squash } from "../../naming/mod.ts";

interface Word {
  text: string;
  /** It stands in brackets or after a comma, and may be left out. */
  isAside: boolean;
  /** The letter of `Series D`, which is a revision of the hardware. */
  isSeries: boolean;
}

type Runs = Map<string, [start: number, end: number]>;

export interface Name {
  words: Word[];
  /** Each run of words, joined, so that `S7 1500` meets `S7-1500`. */
  runs: Runs;
  /** `ADS/ADX/OAS` is any of the three. */
  alternatives: Runs;
  /** With `*` for any characters. */
  models: string[];
  isFamily: boolean;
}

/** How an advisory's product relates to the one that was sent. */
export type Likeness =
  | "same"
  /** The same, but for a brand before it that was not sent. */
  | "longer"
  /** One model or variant of it. */
  | "variant"
  | "family"
  /** Another product whose name holds all of this one's, as `CP 1542SP-1 IRC` holds `CP 1542SP-1`. */
  | "related";

const LONGEST_RUN = 4;
const FAMILY = /^(?:family|series)$/;
const KIND =
  /^(?:family|series|firmware|controllers?|processors?|cpus?|plcs?|modules?|devices?|products?|and|all|the)$/;
/** More words than this before a name make it another product's. */
const LONGEST_BRAND = 3;
const hasDigit = ({ text }: Word): boolean => /\d/.test(text);
/** Such as a catalogue number. */
const isCode = (word: Word): boolean => hasDigit(word) && /[a-z]/.test(word.text) && word.text.length >= 5;

/** `vendorWords` are left out where the name opens with them, unless they are all of it. */
export function readName(text: string, vendorWords: ReadonlySet<string>): Name {
  const [, written = "", models] = /^(.*?)(?: \[([^[\]]*)\])?$/s.exec(text)!;
  const words: Word[] = [];
  const alternatives: Runs = new Map();
  let [depth, isPastComma, isFamily] = [0, false, false];
  for (const token of written.replace(/\((?:r|tm)\)| software$/gi, "").match(/[(),]|[^\s(),_]+/g) ?? []) {
    if (token === "(" || token === ")") depth = Math.max(0, depth + (token === "(" ? 1 : -1));
    isPastComma ||= token === "," && depth === 0;
    const [word, isAside] = [squash(token), depth > 0 || isPastComma];
    isFamily ||= FAMILY.test(word) && !isAside;
    if (word === "" || KIND.test(word) || (words.length === 0 && vendorWords.has(word))) continue;
    // "MELSEC iQ-F series FX5U" is one model of the series.
    const isSeries = isFamily && /^[a-z]$/.test(word);
    isFamily &&= isAside;
    const at = words.push({ text: word, isAside, isSeries }) - 1;
    if (token.includes("/")) { for (const each of token.split("/")) alternatives.set(squash(each), [at, at]); }
  }
  if (words.length === 0 && vendorWords.size > 0) return readName(text, new Set());
  const runs: Runs = new Map();
  for (let start = 0; start < words.length; start++) {
    for (let end = start, run = ""; end < Math.min(words.length, start + LONGEST_RUN); end++) {
      runs.set(run += words[end]!.text, [start, end]);
    }
  }
  const patterns = models?.split(", ").map((model) => model.split("*").map(squash).join("*"));
  return { words, runs, alternatives, models: patterns ?? [], isFamily };
}

const MIN_LITERAL = 4;

/** The run of words in `sent` that is one of the advisory's model numbers. */
export function modelIn(sent: Name, { models }: Name): string | undefined {
  for (const model of models) {
    const [start = "", ...rest] = model.split("*");
    if (start.length < MIN_LITERAL) continue;
    const found = rest.length === 0
      ? sent.runs.has(model) && model
      : [...sent.runs.keys()].find((run) => fits(run, start, rest));
    if (found) return found;
  }
  return undefined;
}

function fits(run: string, start: string, rest: string[]): boolean {
  let at = run.startsWith(start) ? start.length : -1;
  for (const part of rest) if (at >= 0) at = run.includes(part, at) ? run.indexOf(part, at) + part.length : -1;
  return at >= 0 && run.endsWith(rest.at(-1)!);
}

/** Undefined for another product. */
export function likeness(sent: Name, listed: Name): Likeness | undefined {
  const [inSent, inListed] = sharedWords(sent, listed);
  if (inListed.size === 0) return undefined;
  const onlySent = sent.words.filter((word, at) => !inSent.has(at) && (!word.isAside || hasDigit(word)));
  const shared = listed.words.filter((_, at) => inListed.has(at));
  const unshared = listed.words.filter((_, at) => !inListed.has(at));
  const related = onlySent.length === 0 ? "related" : undefined;
  const main = shared.filter(({ isAside }) => !isAside);
  if (main.length === 0) {
    // What stands in brackets may be the name's short form, or its model.
    return related && (shared.some(isCode) || !unshared.some(({ isAside }) => isAside)) ? "same" : related;
  }

  const placeOf = (word: Word): number => listed.words.indexOf(word);
  const before = unshared.filter((word) => !word.isAside && placeOf(word) < placeOf(main[0]!));
  // Words before a model's number only describe it: `MELSEC iQ-R Safety R08SFCPU`.
  const isNumbered = hasDigit(main.at(-1)!);
  const end = placeOf(isNumbered ? main.at(-1)! : main[0]!);
  const isPast = (word: Word): boolean =>
    !word.isAside && !word.isSeries && (placeOf(word) > end || word.text === "for");
  if (unshared.some(isPast)) return related;
  const isVariant = listed.models.some((model) => !model.includes("*")) ||
    unshared.some((word) => word.isSeries || (word.isAside && hasDigit(word)));
  if (onlySent.length === 0) {
    const hasCode = shared.some(isCode);
    if (!hasCode && before.length > (shared.length === 1 ? 1 : LONGEST_BRAND)) return related;
    if (listed.isFamily && !sent.isFamily) return "family";
    return isVariant ? "variant" : before.length > 0 && !hasCode ? "longer" : "same";
  }

  // What was sent says more than the advisory's name, which must then be of a family or a model that holds it.
  if (listed.models.length > 0 || unshared.some((word) => !word.isAside && isCode(word))) return undefined;
  if (listed.isFamily) return shared.some(hasDigit) || shared.length > 1 || before.length === 0 ? "family" : undefined;
  if (isVariant || !isNumbered) return undefined;
  return onlySent.every(isCode) ? "same" : onlySent.some(hasDigit) ? "family" : undefined;
}

/** The places, in each name, of the words that the other has too. */
function sharedWords(sent: Name, listed: Name): [Set<number>, Set<number>] {
  const [inSent, inListed] = [new Set<number>(), new Set<number>()];
  const mark = (places: Set<number>, [start, end]: [number, number]): void => {
    for (let at = start; at <= end; at++) places.add(at);
  };
  for (const [run, place] of sent.runs) {
    const other = listed.runs.get(run) ?? listed.alternatives.get(run);
    if (!other) continue;
    mark(inSent, place);
    mark(inListed, other);
  }
  return [inSent, inListed];
}
