import type { Scheme } from "./scheme.ts";
import { isNumber, isZero, keyedScheme, numberKey, numbersAndWords, wordKey } from "./sort_key.ts";

/** Words that mark a version before its release, oldest stage first. */
const STAGES = [
  ["dev", "devel", "snapshot", "nightly", "canary", "next"],
  ["alpha"],
  ["beta"],
  ["milestone"],
  ["pre", "preview", "prerelease", "test", "eap"],
  ["rc", "cr"],
];
const STAGE_OF = new Map(STAGES.flatMap((words, stage) => words.map((word) => [word, stage])));
const SAME_AS_RELEASE = new Set(["final", "ga", "release", "stable", "gold", "rtm", "lts", "esr"]);
const SPELLINGS = new Map(Object.entries({ patch: "p", pl: "p", hotfix: "hf", fixpack: "fp", servicepack: "sp" }));
const SHORT_STAGES: Record<string, string> = { a: "alpha", b: "beta", m: "milestone" };

/** A version starts with a number. One with a prefix (`r28`, `QCA6335`) has no place in an order with those. */
const SHAPE = /^v?\.?(\d[0-9a-z._()~-]*)(?:\+[0-9a-z._-]+)?$/;
/** `1.x` is a wildcard, but Drupal's `8.x-1.2` is a version. */
const WILDCARD = /\.x+(?![0-9a-z]|-\d)/;
/** A space belongs to a version only around a qualifier, as in `7.0 SP1` or `8 Update 202`. All else is prose. */
const SPACED_QUALIFIER =
  / \(?(alpha|beta|rc|milestone|preview|build|update|patch|hot ?fix|service pack|fix pack|errata|eap|[sfu]p|[cs]u|[ms]r|hf|pl|rev|lts|esr|ga|rtm|final|[bpru](?=\d))(?![a-z])(?: (?=\d))?/gi;

const CUMULATIVE_UPDATE = /cumulative[ _]update/i;

const RANK = { prerelease: "1", end: "2", word: "3", number: "4" };

const unspaced = keyedScheme("generic", (text) => {
  const version = SHAPE.exec(text.toLowerCase())?.[1];
  return version === undefined || WILDCARD.test(version) ? undefined : tokensKey(numbersAndWords(normalise(version)));
});

/**
 * The versions in CPE names and CVE records, which follow no one standard. Numbers compare as numbers, and zeros at the
 * end count for nothing. A pre-release (`2.0-beta9`, `2.0b1`, `9.0.0.M1`) comes before its release; any other word
 * (`1.0.1g`, `9.7p1`, `15.5(1)SY9`) comes after it and before the next number.
 */
export const generic: Scheme<string> = {
  ...unspaced,
  parse: (text) => unspaced.parse(withoutSpaces(text)),
};

/** The numbers and words of a version that {@link generic} reads, each in one spelling. Zeros at the end are kept. */
export function genericParts(text: string): string[] {
  const version = SHAPE.exec(withoutSpaces(text).trim().toLowerCase())?.[1] ?? "";
  return numbersAndWords(normalise(version)).filter((token) => !SAME_AS_RELEASE.has(token))
    .map((token) => isNumber(token) ? token.replace(/^0+(?=\d)/, "") : SPELLINGS.get(token) ?? token);
}

/** The parsed version that has these parts. */
export function genericOfParts(parts: string[]): string {
  return tokensKey(parts);
}

/** Releases (`14.1`), years (`2019`) and builds or dates (`17763`) are told apart by the length of the first number. */
export function numberingOf(value: string): string {
  const digits = value[0] === RANK.number ? value.charCodeAt(1) - 0x30 : 0;
  return digits < 4 ? "release" : digits === 4 ? "year" : "build";
}

function withoutSpaces(text: string): string {
  return text.replaceAll("\\", "").replace(CUMULATIVE_UPDATE, "cu")
    .replace(SPACED_QUALIFIER, (_, word: string) => spacedQualifier(word));
}

/** Joins a CPE name's `version` and `update` fields into one version. An update of `*` or `-` adds nothing. */
export function withCpeUpdate(version: string, update: string): string {
  return ["", "*", "-"].includes(update) ? version : `${version}_${update}`;
}

/** Firmware's `1.2.0 B8` is a build, while `1.2.0b8` is a beta. */
function spacedQualifier(word: string): string {
  return `_${word.replace(/^b$/i, "build").replace(" ", "")}`;
}

function normalise(version: string): string {
  const spelled = version
    .replace(/(fix|service)[_-]pack/, "$1pack")
    // Java's update is a fourth number, however many come before it, and the build after it changes nothing.
    .replace(/^(\d+)(\.\d+)?(\.\d+)?[._-]?(?:update|u)[._-]?(?=\d)/, (_, a, b = ".0", c = ".0") => `${a}${b}${c}_`)
    .replace(/^(\d+\.\d+\.0_\d+)[_-]b\d+$/, "$1");
  // In Cisco's `15.2(4)M3` the letter names a release train.
  if (/\(\d/.test(spelled)) return spelled;
  return spelled.replace(/(?<![a-z])[abm](?=\d)/g, (letter) => SHORT_STAGES[letter] ?? letter);
}

function tokensKey(tokens: string[]): string {
  let key = "";
  let zeros = "";
  for (const token of tokens) {
    if (SAME_AS_RELEASE.has(token)) continue;
    if (isZero(token)) zeros += RANK.number + numberKey(token);
    else {
      key += isNumber(token) ? zeros + RANK.number + numberKey(token) : qualifierKey(token);
      zeros = "";
    }
  }
  return key + RANK.end;
}

function qualifierKey(word: string): string {
  const stage = STAGE_OF.get(word);
  return stage === undefined ? RANK.word + wordKey(SPELLINGS.get(word) ?? word) : RANK.prerelease + stage;
}
