/** The versions that a branch of a product tree names. CSAF asks for `vers:` ranges, and most are free text. */
import type { Claim, VersionRange } from "../../model/mod.ts";
import { compareNumbers, firmwareNumbers } from "../../naming/mod.ts";

export type Versions = Pick<Claim, "ranges" | "versions" | "words" | "note">;

const MAX_LENGTH = 1000;
const CONDITION =
  /\([^()]*\)|\b(?:with|without|only|installed|except|when|if|in|including|utilizes|using|packaged)\b.*/gi;
const OPERATOR = /^(<=|>=|<|>|=)?\s*(.*)$/;
const DASH = /\s+-\s*|\s*-\s+|\s*[–—]\s*|\s+(?:to|through)\s+/;
const WILDCARD = /^(\d+(?:\.\d+)*)[.-][x*](?:\.[x*])*$/i;
const ALL: Versions = { ranges: [{}] };

/** What can't be read is given as `words`, which leaves the flaw undecided. */
export function readVersions(branch: string): Versions {
  const written = branch.slice(0, MAX_LENGTH).replace(/vers:[\w.-]*\//g, "").replace(/[\s_]+/g, " ").trim();
  const spelled = inOperators(written);
  const text = spelled.replace(CONDITION, " ").replaceAll('"', "").trim();
  const note = text === spelled.replaceAll('"', "") ? {} : { note: `Affected: ${written}` };
  if (written === "" || /^(?:\*|all(?: versions?)?)$/i.test(text)) return { ...ALL, ...note };
  const found = readList(text.split(/[|,]|(?<![<>=])(?=[<>])/).map((part) => part.trim()).filter(Boolean));
  return found ? { ...found, ...note } : { versions: /[<>]/.test(text) ? undefined : [written], words: [written] };
}

function inOperators(text: string): string {
  return text.replace(/=</g, "<=").replace(/\bup to(?: and including)?/i, "<=")
    .replace(/^(?:all )?(?:versions? )?(?:prior to|before|earlier than)\b/i, "<").replace(
      /^all versions? (?=[<>])/i,
      "",
    )
    .replace(/^([^<>|]+) (?:and|or) (?:prior|earlier|before|below|older)(?: versions?)?$/i, "<= $1")
    .replace(/^([^<>|]+) (?:and|or) (?:later|above|newer)(?: versions?)?$/i, ">= $1");
}

/** A bar means "and" between two bounds, and "or" between versions. */
function readList(parts: string[]): Versions | undefined {
  const ranges: VersionRange[] = [];
  const versions: string[] = [];
  let open: VersionRange | undefined;
  for (const [at, part] of parts.entries()) {
    const [, written = "", rest = ""] = OPERATOR.exec(part)!;
    const bounds = boundsIn(rest, written);
    if (!bounds) return undefined;
    const [first = "", last] = bounds;
    // A bound that has lost its operator: `5.011 | < 8.011` and `>= 2.0.0 | 2.6.2`.
    const operator = written || (open ? "<=" : parts.length === 2 && parts[at + 1]?.startsWith("<") ? ">=" : "=");
    if (operator.startsWith(">")) {
      ranges.push(open = operator === ">" ? { after: first } : { from: withoutWildcard(first) });
    } else if (operator.startsWith("<")) {
      if (open) ranges.pop();
      if (operator === "<") ranges.push(...rangesBefore(bounds.map(withoutWildcard), open));
      else ranges.push({ ...open, through: first });
      open = undefined;
    } else if (last !== undefined) ranges.push({ from: withoutWildcard(first), through: wholeBranch(last) });
    else if (wholeBranch(first).endsWith("*")) {
      ranges.push({ from: withoutWildcard(first), through: wholeBranch(first) });
    } else versions.push(first);
  }
  if (parts.length === 0) return undefined;
  return { ...ranges.length > 0 && { ranges }, ...versions.length > 0 && { versions } };
}

/** One version, the two ends of a dashed range, or after `<` a fix for each of several branches. */
function boundsIn(text: string, operator: string): string[] | undefined {
  const texts = operator === "<" ? text.split(/(?<=\.\d+) (?=v\d+\.)/i) : operator ? [text] : text.split(DASH);
  const bounds = texts.map((each) => each.replace(/^v\.? ?(?=\d)/i, "").replace(/ -$/, "").replace(WILDCARD, "$1.*"));
  const isReadable = (bound: string): boolean => !/\dx$/i.test(bound) && !!firmwareNumbers(withoutWildcard(bound));
  return bounds.every(isReadable) && (operator === "<" || bounds.length <= 2) ? bounds : undefined;
}

function withoutWildcard(bound: string): string {
  return bound.replace(/\.\*$/, "");
}

/** A bare `11` stands for every 11.x. */
function wholeBranch(bound: string): string {
  return /^\d+$/.test(bound) ? `${bound}.*` : bound;
}

function numbersOf(bound: string): number[] {
  return firmwareNumbers(bound.replace(/\*$/, "999999999")) ?? [];
}

function compare(a: string, b: string): number {
  return compareNumbers(numbersOf(a), numbersOf(b));
}

/** From `start` to the first fix, and from the start of each later fix's major version to that fix. */
function rangesBefore(fixes: string[], start: VersionRange = {}): VersionRange[] {
  return fixes.toSorted(compare).flatMap((fixed, at, sorted): VersionRange[] => {
    if (at === 0) return [{ ...start, fixed }];
    const [major] = numbersOf(fixed);
    const isNewBranch = major !== numbersOf(sorted[at - 1]!)[0] && compare(String(major), fixed) < 0;
    return isNewBranch ? [{ from: String(major), fixed }] : [];
  });
}

/**
 * Most advisories name the fix only in a remediation. It ends a range that has no end, and the versions between a
 * listed one and its fix are affected too. "All versions" stays as it is: its fix is mostly another product.
 */
export function withFixes(found: Versions, fixes: string[]): Versions {
  if (found.words || fixes.length === 0) return found;
  const above = (version: string): string[] => {
    const [major = 0] = numbersOf(version);
    // A number far above the product's own is a year, or another product's version.
    return fixes.filter((fix) =>
      compare(fix, version) > 0 && numbersOf(fix)[0]! <= Math.min(2 * major + 2, major + 10)
    );
  };
  const ranges = (found.ranges ?? []).flatMap((range) => {
    const { through, fixed, ...start } = range;
    const low = start.from ?? start.after;
    const isBranch = through !== undefined && through === `${low}.*`;
    const last = isBranch ? low : through ?? low;
    const later = fixed === undefined && last !== undefined ? above(last) : [];
    return later.length > 0 ? rangesBefore(later, start) : [range];
  });
  const versions = (found.versions ?? []).filter((version) => above(version).length === 0);
  for (const from of found.versions ?? []) ranges.push(...rangesBefore(above(from), { from }));
  return {
    ...found,
    ranges: ranges.length > 0 ? ranges : undefined,
    versions: versions.length > 0 ? versions : undefined,
  };
}
