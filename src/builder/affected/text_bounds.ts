/** What a record's description and solutions say of versions, where its structured part says less. */
import { type Statement, VENDOR_SPACE, type VersionRange } from "../../model/mod.ts";
import { wordsOf } from "../../naming/mod.ts";

const MAX_TEXT_LENGTH = 10_000;
const VERSION = String.raw`v?(\d+(?:\.\d+)+[a-z]?\d*)`;
/** The bound must end the clause: in "before 1.2 and 2.x before 2.1" it is only one branch's. */
const ENDS_CLAUSE = String.raw`(?![\w-]|\.\w|,? (?:and |or )?v?\d| (?:build|update|patch|beta|rc|sp)\b)`;
const BEFORE = new RegExp(
  String.raw`((?:\S+ ){1,2}?)(?:versions? )?(?:(before|prior to|through) (?:version )?${VERSION}${ENDS_CLAUSE}|` +
    String.raw`${VERSION} and earlier(?!,? (?:and |or )?v?\d))`,
  "gi",
);
const ADD_ON = new RegExp(
  String.raw`\b(?:extension|plug-?in|add-?on|module|component|theme) (?:before|through) ${VERSION} for ([^,.]{1,60})`,
  "i",
);
const ADVICE = /\b(?:upgrad|updat|fixed in|patched in|resolved in)[^\n]{0,200}/gi;

export function withTextBounds(statements: Statement[], texts: string[]): Statement[] {
  if (!statements.some(({ ranges }) => ranges)) return statements;
  const text = texts.join("\n").slice(0, MAX_TEXT_LENGTH);
  const addOn = ADD_ON.exec(text);
  let advised: Set<string> | undefined;
  return statements.flatMap((statement) => {
    const { ranges, source, product } = statement;
    if (!ranges) return statement;
    if (addOn && isHostWithBoundOf(statement, addOn)) return [];
    if (ranges.length === 1 && Object.keys(ranges[0]!).length === 0) {
      return { ...statement, ranges: [boundIn(text, product) ?? {}] };
    }
    if (source !== "cna" || !ranges.some(({ through }) => through)) return statement;
    advised ??= new Set(text.match(ADVICE)?.flatMap((sentence) => sentence.match(/\d+(?:\.\d+)+/g) ?? []));
    return { ...statement, ranges: ranges.map((range) => withAdvisedFix(range, advised!)) };
  });
}

/** "The MATLAB extension before 2.0.1 for Visual Studio Code" is sometimes filed as the editor before 2.0.1. */
function isHostWithBoundOf({ space, product, ranges }: Statement, [, version, host]: RegExpExecArray): boolean {
  return space === VENDOR_SPACE && `${wordsOf(host!).join(" ")} `.startsWith(`${wordsOf(product).join(" ")} `) &&
    ranges!.every(({ fixed, through }) => (fixed ?? through) === version);
}

/** The one bound that directly follows the product's name, as in "Opera before 10.10". */
function boundIn(text: string, product: string): VersionRange | undefined {
  const name = wordsOf(product);
  const [found, ...others] = [...text.matchAll(BEFORE)];
  if (!found || others.some((other) => other[0] !== found[0])) return undefined;
  const [, subject, word, version, through] = found;
  const last = wordsOf(subject!).at(-1);
  if (last === undefined || (last !== name.at(-1) && last !== name[0])) return undefined;
  return through || word!.toLowerCase() === "through" ? { through: through ?? version } : { fixed: version };
}

/** "Through 7.0.13" and "upgrade to 7.0.14" are one range, and the second names its fix. */
function withAdvisedFix(range: VersionRange, advised: Set<string>): VersionRange {
  const { through, ...start } = range;
  if (!through || !/^\d+(?:\.\d+)+$/.test(through)) return range;
  const next = through.replace(/\d+$/, (last) => String(Number(last) + 1));
  const fixed = [`${through}.1`, next].find((version) => advised.has(version));
  return fixed ? { ...start, fixed } : range;
}
