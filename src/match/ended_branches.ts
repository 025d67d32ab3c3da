/** A vendor assesses only the branches that it supports. Of an older one, its record says nothing. */
import type { VendorScheme } from "../versions/mod.ts";
import type { VersionOf } from "./decide.ts";
import { branchLength, isOnBranchOf } from "./installed.ts";
import type { RecordRule } from "./record_verdict.ts";
import type { RankedRule } from "./rules.ts";
import { endOf, holds } from "./spans.ts";
import { endsOf, type Timeline } from "./timeline.ts";

/** A branch that was fixed this shortly before a flaw was still assessed for it. */
const SUPPORTED_MS = 90 * 86_400_000;

/**
 * Whether a version that no range holds is below a list of whole branches, and had no support by then. Had it, or a
 * branch between it and the list, still been named in records, the vendor would have left it out on purpose.
 */
export function isOnEndedBranch(rules: RankedRule[], versionOf: VersionOf, timeline: Timeline): boolean {
  const lists = rules.filter((rule) => rule.isRecord && rule.spans.length > 1) as (RankedRule & RecordRule)[];
  if (lists.length === 0 || !rules.every(({ isRecord }) => isRecord)) return false;
  const [rule] = lists;
  const { scheme, spans: [lowest] } = rule!;
  const { value, place } = versionOf(rule!);
  if (!place || typeof lowest!.low !== "string" || scheme.compare(value as string, lowest!.low) >= 0) return false;
  const start = lowest!.low;
  const saysMore = ({ spans, singles, except, scheme: own }: RankedRule): boolean =>
    own !== scheme || except.some((span) => holds(span, value, scheme)) ||
    [...spans.map(({ low }) => low), singles[0]?.value]
      .some((low) => low === null || (typeof low === "string" && scheme.compare(low, value as string) <= 0));
  if (!isWholeBranch(lowest!, scheme) || rules.some(saysMore)) return false;
  const since = (timeline.publishedAt?.(rule!.id) ?? NaN) - SUPPORTED_MS;
  return !Number.isNaN(since) &&
    !endsOf(timeline, scheme).some((end) =>
      end.published >= since && scheme.compare(end.value, value as string) >= 0 && scheme.compare(end.value, start) < 0
    );
}

/** From `7.0.0` to `7.0.14`. One that starts at `7.0.3`, or ends on another branch, tells where the flaw came in. */
function isWholeBranch(span: RecordRule["spans"][number], scheme: VendorScheme): boolean {
  const [start, end] = [scheme.parts(span.range.from ?? ""), scheme.parts(endOf(span))];
  return start.length > 0 && end.length > 0 && isOnBranchOf(end, start) &&
    start.slice(branchLength(end)).every((part) => part === "0");
}
