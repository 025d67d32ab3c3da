/** Judges one version against one claim. */
import { type Assumption, type Claim, isKnownClaim, type VersionRange } from "../model/mod.ts";
import { isVendorScheme, type Scheme, withCpeUpdate } from "../versions/mod.ts";
import { type Installed, UPDATE } from "./installed.ts";
import { belowSingleEnds, isFromRecord, mendedRanges, recordSpans } from "./record_reading.ts";
import {
  isAfterListedFix,
  judgeRanges,
  judgeUnlisted,
  positionAmong,
  type RecordRule,
  type Version,
} from "./record_verdict.ts";
import { holds, isHoleIn, type Parse, type Span, spanOf, WHOLE_BRANCH } from "./spans.ts";

export { isUnbounded } from "./spans.ts";

/** A claim with its versions parsed. */
export interface Rule {
  /** Of the row that it came from: a CVE's, or an advisory's. */
  id: string;
  claim: Claim;
  scheme: Scheme;
  spans: Span[];
  except: Span[];
  unsure: Span[];
  /** Its single versions, in order. `isExact` marks a CPE name that says "no update". */
  singles: { value: unknown; text: string; isExact: boolean }[];
  /** False if it has a source or a member that this release does not know. */
  isUnderstood: boolean;
  /** It is a {@link RecordRule}. */
  isRecord: boolean;
}

/** Keeps "can't tell" apart from "no". */
export type ClaimVerdict = "clear" | "undecided" | Hit;

export interface Hit {
  /** Absent for a single version. */
  range?: VersionRange;
  assumption?: Assumption;
}

const NONE: never[] = [];

export function compileClaim(claim: Claim, { id, scheme, parse }: { id: string; scheme: Scheme; parse: Parse }): Rule {
  const spansOf = (ranges: VersionRange[] | undefined): Span[] =>
    ranges?.length ? ranges.map((range) => spanOf(range, scheme, parse)) : NONE;
  const branches: VersionRange[] = [];
  const singles: Rule["singles"] = [];
  for (const version of claim.versions ?? NONE) {
    const text = scheme.name === "generic" ? joinUpdate(version) : version;
    const value = parse(text);
    const branch = value === undefined ? WHOLE_BRANCH.exec(version)?.[1] : undefined;
    if (value !== undefined) singles.push({ value, text, isExact: version.endsWith(":-") });
    else if (branch) branches.push({ from: branch, through: `${branch}.*` });
  }
  const isRecord = isVendorScheme(scheme) && isFromRecord(claim);
  const { ranges, except } = isRecord ? mendedRanges(claim, scheme) : claim;
  const spans = spansOf(branches.length > 0 ? [...ranges ?? NONE, ...branches] : ranges);
  return {
    id,
    claim,
    scheme,
    spans: isRecord ? recordSpans(spans, claim, scheme) : spans,
    except: spansOf(except),
    unsure: spansOf(claim.unsure ?? (isRecord ? belowSingleEnds(claim) : undefined)),
    singles: singles.length > 0 ? singles.sort((a, b) => scheme.compare(a.value, b.value)) : NONE,
    isUnderstood: isKnownClaim(claim),
    isRecord,
  };
}

function joinUpdate(version: string): string {
  const colon = version.indexOf(":");
  return colon < 0 ? version : withCpeUpdate(version.slice(0, colon), version.slice(colon + 1));
}

function isListed({ singles, scheme }: Rule, value: unknown): boolean {
  const single = singles.length > 0 ? singles[positionAmong(singles, value, scheme)] : undefined;
  return single !== undefined && scheme.compare(single.value, value) === 0;
}

export function judgeClaim(rule: Rule, installed: Installed): ClaimVerdict {
  const { claim, scheme } = rule;
  const { value } = installed;
  if (!rule.isUnderstood) return "undecided";
  if (value === undefined) return judgeByText(claim, installed.text);
  if (isListed(rule, value)) return {};

  const inRanges = rule.isRecord ? judgeRanges(rule as RecordRule, installed as Version) : judgeSpans(rule, value);
  if (typeof inRanges !== "string") return inRanges;
  const update = installed.base && judgeAsUpdate(rule, installed.base);
  if (update) return update;
  if (rule.unsure.some((span) => holds(span, value, scheme) !== false)) {
    return rule.except.some((span) => holds(span, value, scheme)) ? "clear" : "undecided";
  }
  if (claim.by_default) return judgeByDefault(rule, installed);
  const hasOnlyLabels = claim.versions !== undefined && rule.singles.length + rule.spans.length === 0;
  if (inRanges === "undecided" || claim.words !== undefined || hasOnlyLabels) return "undecided";
  if (!rule.isRecord || rule.except.some((span) => holds(span, value, scheme))) return "clear";
  return judgeUnlisted(rule as RecordRule, installed as Version);
}

function judgeSpans({ spans, except, scheme }: Rule, value: unknown): ClaimVerdict {
  let verdict: ClaimVerdict = "clear";
  for (const span of spans) {
    const isHeld = holds(span, value, scheme);
    if (isHeld === undefined) verdict = "undecided";
    else if (isHeld && !except.some((hole) => holds(hole, value, scheme) && isHoleIn(span, hole, scheme))) {
      return { range: span.range };
    }
  }
  return verdict;
}

/** A version with no place in the order, such as `r28`, can still be listed by name. */
function judgeByText(claim: Claim, text: string): ClaimVerdict {
  const wanted = text.trim().toLowerCase();
  if (claim.versions?.some((version) => version.toLowerCase().replace(/:-$/, "") === wanted)) return {};
  return claim.ranges ?? claim.versions ?? claim.words ?? claim.unsure ?? claim.by_default ? "undecided" : "clear";
}

/** "Through 7.7" takes in 7.7p1, and so does a plain 7.7, unless the source tells that release's updates apart. */
function judgeAsUpdate(rule: Rule, base: NonNullable<Installed["base"]>): Hit | undefined {
  const { claim, scheme } = rule;
  const span = rule.spans.find(({ range, high }) => range.through && high && scheme.compare(high, base.value) === 0);
  if (span ? rule.except.length > 0 : !isListed(rule, base.value)) return undefined;
  const namesUpdates = claim.versions?.some((version) => {
    const release = version.replace(/:.*/, "").replace(UPDATE, "");
    const value = release === version ? undefined : scheme.parse(release);
    return value !== undefined && scheme.compare(value, base.value) === 0;
  });
  return namesUpdates
    ? undefined
    : { range: span?.range, assumption: { code: "includes_updates", version: base.text } };
}

function judgeByDefault(rule: Rule, installed: Installed): ClaimVerdict {
  const { except, scheme } = rule;
  const { value } = installed;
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
  if (rule.isRecord && isAfterListedFix(rule as RecordRule, installed as Version, next?.range.from)) return "clear";
  if (next) return { range: { fixed: next.range.from } };
  return { range: {}, assumption: { code: "affected_by_default" } };
}
