/** Judges one version against one claim. */
import { type Assumption, type Claim, isKnownClaim, type VersionRange } from "../model/mod.ts";
import { type Scheme, withCpeUpdate } from "../versions/mod.ts";

/** Above any number in a real version, so that `5.4.*` ends after every 5.4. */
const TOP = "999999999";
const WHOLE_BRANCH = /^(v?\d+(?:\.\d+)*)(?:\.[x*])+$/i;
/** What CPE names keep in their `update` field: `7.7p1`, `1.7.0_10`, `7.0 SP1`. */
const UPDATE = /(?<=\d)(?:[ ._-]?(?:p|patch|sp|u|update|hf|hotfix|fp|cu)[ ._-]?\d+|_\d+)$/i;

/** A parsed bound: null where the range is open, undefined where the bound can't be read. */
type Bound = unknown;

interface Span {
  range: VersionRange;
  low: Bound;
  high: Bound;
}

/** A claim with its versions parsed. */
export interface Rule {
  claim: Claim;
  scheme: Scheme;
  spans: Span[];
  except: Span[];
  unsure: Span[];
  /** Its single versions, in order. */
  singles: unknown[];
  /** False if it has a source or a member that this release does not know. */
  isUnderstood: boolean;
}

export interface Installed {
  text: string;
  /** Undefined if the scheme can't read it. */
  value: unknown;
  /** The release that it is an update of, in a scheme where sources leave updates out. */
  base?: { text: string; value: unknown };
}

/** Keeps "can't tell" apart from "no". */
export type ClaimVerdict = "clear" | "undecided" | Hit;

export interface Hit {
  /** Absent for a single version. */
  range?: VersionRange;
  assumption?: Assumption;
}

export type Parse = (text: string) => unknown;

const NONE: never[] = [];

export function installedVersion(text: string, scheme: Scheme): Installed {
  // Maven's order has a place for any word, below every number, which would put `latest` in every range.
  const isWord = (scheme.name === "maven" || scheme.name === "rpm") && !/^v?\d/i.test(text.trim());
  const installed: Installed = { text, value: isWord ? undefined : scheme.parse(text) };
  if (scheme.name === "generic" && installed.value !== undefined && UPDATE.test(text)) {
    const base = text.replace(UPDATE, "");
    const value = scheme.parse(base);
    if (value !== undefined) installed.base = { text: base, value };
  }
  return installed;
}

export function compileClaim(claim: Claim, scheme: Scheme, parse: Parse): Rule {
  const spansOf = (ranges: VersionRange[] | undefined): Span[] =>
    ranges?.length ? ranges.map((range) => spanOf(range, scheme, parse)) : NONE;
  const branches: VersionRange[] = [];
  const singles: unknown[] = [];
  for (const version of claim.versions ?? NONE) {
    const value = parse(scheme.name === "generic" ? joinUpdate(version) : version);
    const branch = value === undefined ? WHOLE_BRANCH.exec(version)?.[1] : undefined;
    if (value !== undefined) singles.push(value);
    else if (branch) branches.push({ from: branch, through: `${branch}.*` });
  }
  return {
    claim,
    scheme,
    spans: spansOf(branches.length > 0 ? [...claim.ranges ?? NONE, ...branches] : claim.ranges),
    except: spansOf(claim.except),
    unsure: spansOf(claim.unsure),
    singles: singles.length > 0 ? singles.sort(scheme.compare) : NONE,
    isUnderstood: isKnownClaim(claim),
  };
}

function joinUpdate(version: string): string {
  const colon = version.indexOf(":");
  return colon < 0 ? version : withCpeUpdate(version.slice(0, colon), version.slice(colon + 1));
}

function spanOf(range: VersionRange, scheme: Scheme, parse: Parse): Span {
  const bound = (text: string | undefined, wildcard: string): Bound => {
    if (text === undefined) return null;
    const branch = WHOLE_BRANCH.exec(text)?.[1];
    return parse(branch === undefined ? text : branch + wildcard);
  };
  const low = range.from === undefined ? bound(range.after, `.${TOP}`) : bound(range.from, "");
  const high = range.through === undefined ? bound(range.fixed, "") : bound(range.through, `.${TOP}`);
  // A range that ends before it starts was meant to hold something, and what that was is lost.
  const isBackwards = (low ?? null) !== null && (high ?? null) !== null && scheme.compare(low, high) > 0;
  return isBackwards ? { range, low: undefined, high: undefined } : { range, low, high };
}

/** Undefined if a bound that matters can't be read. */
function holds({ range, low, high }: Span, value: unknown, scheme: Scheme): boolean | undefined {
  if (high !== null && high !== undefined && scheme.compare(value, high) > (range.through === undefined ? -1 : 0)) {
    return false;
  }
  if (low !== null && low !== undefined && scheme.compare(value, low) < (range.from === undefined ? 1 : 0)) {
    return false;
  }
  return low === undefined || high === undefined ? undefined : true;
}

function isListed({ singles, scheme }: Rule, value: unknown): boolean {
  for (let low = 0, high = singles.length; low < high;) {
    const middle = (low + high) >>> 1;
    const order = scheme.compare(singles[middle], value);
    if (order === 0) return true;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return false;
}

export function judgeClaim(rule: Rule, installed: Installed): ClaimVerdict {
  const { claim, scheme } = rule;
  const { value } = installed;
  if (!rule.isUnderstood) return "undecided";
  if (value === undefined) return judgeByText(claim, installed.text);
  if (isListed(rule, value)) return {};

  let isUndecided = claim.words !== undefined;
  for (const span of rule.spans) {
    const isHeld = holds(span, value, scheme);
    if (isHeld && scheme.name === "generic" && isOtherNumbering(span, installed)) isUndecided = true;
    else if (isHeld && !isCarvedOut(rule, span, value)) return { range: span.range };
    isUndecided ||= isHeld === undefined;
  }
  const update = installed.base && judgeAsUpdate(rule, installed.base);
  if (update) return update;
  if (rule.unsure.some((span) => holds(span, value, scheme) !== false)) {
    return rule.except.some((span) => holds(span, value, scheme)) ? "clear" : "undecided";
  }
  if (claim.by_default) return judgeByDefault(rule, value);
  const hasOnlyLabels = claim.versions !== undefined && rule.singles.length + rule.spans.length === 0;
  return isUndecided || hasOnlyLabels ? "undecided" : "clear";
}

/** A version with no place in the order, such as `r28`, can still be listed by name. */
function judgeByText(claim: Claim, text: string): ClaimVerdict {
  const wanted = text.trim().toLowerCase();
  if (claim.versions?.some((version) => version.toLowerCase().replace(/:-$/, "") === wanted)) return {};
  return claim.ranges ?? claim.versions ?? claim.words ?? claim.unsure ?? claim.by_default ? "undecided" : "clear";
}

/** Apple's "macOS before 2022" is about a security update, and says nothing of macOS 14. */
function isOtherNumbering({ range, low }: Span, { text }: Installed): boolean {
  return low === null && /^20[0-3]\d(?:-\d+)?$/.test(range.fixed ?? "") && /^\d{1,2}\./.test(text);
}

/** An unaffected range makes a hole in an affected one, unless it is the wider of the two. */
function isCarvedOut({ except, scheme }: Rule, span: Span, value: unknown): boolean {
  return except.some((hole) => {
    if (!holds(hole, value, scheme)) return false;
    const startsLater = hole.low !== null && (span.low === null || scheme.compare(hole.low, span.low) > 0);
    return startsLater || (hole.high !== null && (span.high === null || scheme.compare(hole.high, span.high) < 0));
  });
}

/** "Through 7.7" takes in 7.7p1, and so does a plain 7.7, unless the source tells that release's updates apart. */
function judgeAsUpdate(rule: Rule, base: NonNullable<Installed["base"]>): Hit | undefined {
  const { claim, scheme } = rule;
  const hit: Hit = { assumption: { code: "includes_updates", version: base.text } };
  const span = rule.spans.find(({ range, high }) => range.through && high && scheme.compare(high, base.value) === 0);
  if (span) return rule.except.length === 0 ? { ...hit, range: span.range } : undefined;
  if (!isListed(rule, base.value)) return undefined;
  const namesUpdates = claim.versions!.some((version) => {
    const release = version.replace(/:.*/, "").replace(UPDATE, "");
    const value = release === version ? undefined : scheme.parse(release);
    return value !== undefined && scheme.compare(value, base.value) === 0;
  });
  return namesUpdates ? undefined : hit;
}

function judgeByDefault({ except, scheme }: Rule, value: unknown): ClaimVerdict {
  let next: Span | undefined;
  let isUndecided = false;
  for (const span of except) {
    const isHeld = holds(span, value, scheme);
    if (isHeld) return "clear";
    isUndecided ||= isHeld === undefined;
    if (!span.low || span.range.from === undefined || scheme.compare(span.low, value) <= 0) continue;
    if (!next || scheme.compare(span.low, next.low) < 0) next = span;
  }
  if (isUndecided) return "undecided";
  if (next) return { range: { fixed: next.range.from } };
  return { range: {}, assumption: { code: "affected_by_default" } };
}

export function isUnbounded({ from, after, fixed, through }: VersionRange): boolean {
  return (from ?? after ?? fixed ?? through) === undefined;
}
